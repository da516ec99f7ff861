"""The complaints are real ones, from programs that the sandbox stopped."""

import sys
from dataclasses import replace

import pytest

from seats.sandbox.explain import explain
from tests.seats.sandbox.place import listen, plant
from tests.support.machine import system


def why(place, script):
    done = place.sh(script)
    assert done.returncode
    return explain(done.stdout, place.policy)


@pytest.mark.parametrize(
    "script",
    [
        "echo x > {}",
        "mkdir {}",
        "/usr/bin/touch {}",
        sys.executable + " -c \"open('{}', 'w')\"",
        pytest.param("node", marks=pytest.mark.real),
    ],
)
def test_a_write_names_the_path_and_the_setting_that_then_allows_it(place, home, script):
    if script == "node":
        script = system("node") + " -e \"fs.mkdirSync('{}')\""
    path = plant(home / ".tool/keep").with_name("new")
    message = why(place, script.format(path))
    assert f"write to {path}." in message
    assert "`writable:`" in message
    place.allow(writable=[path.parent])
    place.ok(script.format(path))


@pytest.mark.parametrize("name", [".aws/config", ".netrc"])
def test_a_read_names_the_path_and_the_setting_that_then_allows_it(place, home, name):
    path = plant(home / name)
    assert f"hides {path}. To let jobs read it, add it to `readable:`" in why(place, f"cat {path}")
    place.allow(readable=[path])
    place.ok(f"cat {path}")


def test_what_no_setting_allows(place):
    assert "No setting lets a job change your checkout" in why(place, "echo x > b; git add b")
    place.policy = replace(place.policy, writes=False)
    assert "only reads its seat" in why(place, 'touch "$PWD/c"')


def test_a_socket_and_a_registry(place, home, monkeypatch):
    with listen(home / "docker.sock"):
        said = f"Cannot connect to the Docker daemon at unix://{home}/docker.sock. Is it running?"
        assert f"socket {home}/docker.sock." in explain(said, place.policy)
    monkeypatch.setenv("NPM_TOKEN", "dummy")
    message = explain("WARN Failed to replace env in config: ${NPM_TOKEN}", place.policy)
    assert "NPM_TOKEN, name its variable under `setup_credentials:`" in message


@pytest.mark.parametrize(
    "script",
    ["cat /no/such/file", "no-such-program", '"$PWD/a.txt"', "/bin/sh -c ./a.txt", "echo FAILED /usr; false"],
)
def test_other_failures_are_not_blamed_on_the_sandbox(place, script):
    assert why(place, script) is None


def test_the_whole_home_folder_is_never_advised(place, home):
    message = explain(f"EROFS: read-only file system, mkdir '{home}/.scratch-47'", place.policy)
    assert "`HOME=$TMPDIR`" in message and "its folder" not in message
    place.ok("HOME=$TMPDIR sh -c 'mkdir ~/.scratch-$$'")
