"""From `origin` to a forge."""

import subprocess
import sys

import pytest

from alf_tui.errors import UsageError
from alf_tui.forges.choose import forge_name
from alf_tui.forges.origin import Origin, parse
from seats.repository import Repository
from tests.support.front import as_json
from tests.support.hosts import only


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("git@example.com:acme/shop.git", "https://example.com"),
        ("ssh://git@example.com:2222/acme/shop", "https://example.com"),
        ("https://me:secret@Example.com/acme/shop.git/", "https://example.com"),
        ("http://example.com:3000/code/acme/shop", "http://example.com:3000/code"),
    ],
)
def test_addresses(url, site):
    assert parse(url) == Origin("example.com", site, "acme/shop")


@pytest.mark.parametrize(
    "url", ["/srv/acme/shop.git", "../shop", "file:///acme/shop", "host:shop", "http://["]
)
def test_what_names_no_host(url):
    assert parse(url) is None


def test_the_forge_is_found_without_a_request(factory, home, monkeypatch):
    def found(url, configured=None):
        factory.git("config", "remote.origin.url", url)
        return forge_name(Repository(factory.repo, factory.repo / ".git"), configured)

    factory.git("config", "url.git@github.com:.insteadOf", "/hub/")
    for url in ("https://github.com/a/b", "ssh://git@ssh.github.com:443/a/b.git", "/hub/a/b"):
        assert (found(url), found(url, "local")) == ("github", "local")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "dummy")
    assert found("https://example.com/a/b") == "local"
    (home / ".config/gh").mkdir(parents=True)
    (home / ".config/gh/hosts.yml").write_text("example.com:\n    user: owner\n")
    assert found("https://example.com/a/b") == "github"


@only("gitea")
def test_the_token_goes_only_to_a_host_that_says_it_is_a_gitea(bench, monkeypatch):
    front = bench.site.front
    assert bench.forge.name == "gitea"
    assert [(each.name, each.headers.get("authorization")) for each in front.requests] == [
        ("GET version", None)
    ]
    front.serve(lambda request: as_json(404, {"error": "Not Found"}))
    assert forge_name(bench.repository, None) == "local"
    front.fail("offline")
    with pytest.raises(UsageError, match="Set `forge:`"):
        forge_name(bench.repository, None)
    monkeypatch.delenv("GITEA_TOKEN")
    with pytest.raises(UsageError, match="Set GITEA_TOKEN"):
        bench.restart(forge="gitea").access()


def test_init_pins_the_forge_and_doctor_tries_it(bench):
    factory, site = bench.factory, bench.site
    assert "owner may push to" in factory.alf("doctor", expect=None).stdout
    site.front.fail("signed out", "GET (?!version)", times=9)
    assert "does not accept the sign-in" in factory.alf("doctor", expect=2).stdout
    assert "does not accept the sign-in" in factory.alf("run", "#1", expect=2).stderr
    factory.project.config_file.unlink()
    factory.alf("init", expect=None)
    assert f"forge: {site.name}\n" in factory.project.config_file.read_text()


def test_a_hosted_forge_needs_an_origin(factory):
    assert "local forge has none" in factory.alf("ready", "#1", expect=2).stderr
    factory.configure(forge="github")
    assert "needs a remote `origin`" in factory.alf("run", "#1", expect=2).stderr


def test_local_use_loads_nothing_hosted():
    code = "import sys, alf_tui.engine.engine, alf_tui.workflows.line; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "alf_tui.forges.choose" in loaded and "forges.hosted" not in loaded
