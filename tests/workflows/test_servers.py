"""Previews, and that no server of a preview or the Verifier outlives it, however it ends."""

import signal
import subprocess
from contextlib import contextmanager

import pytest

from alf_tui.store import history, jobs, previews
from seats.jobs.job import Job
from tests.support.factory import ALF, TARGET, eventually
from tests.support.shop import KEY, MENDED, Shop, get


@pytest.fixture
def shop(tmp_path):
    made = Shop(tmp_path, MENDED)
    made.run()
    yield made
    made.end_jobs()


@contextmanager
def line(shop):
    with shop.running("--watch") as engine:
        eventually(lambda: shop.board().running)
        yield engine


@contextmanager
def command(shop, *args):
    with subprocess.Popen([ALF, *args], cwd=shop.repo, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def preview(shop, ticket):
    return shop.alf("preview", ticket).stdout.strip()


def ends(shop):
    """How each preview has ended, oldest first."""
    keys = reversed(history.titles(shop.store, previews.NAME, 10))
    return [each.text for key in keys for each in history.latest(shop.store, key, "end", 1)]


def test_a_preview_serves_its_draft_until_it_is_replaced_stopped_or_merged(shop):
    with line(shop):
        first = preview(shop, 1)
        assert first.startswith("http://127.0.0.1:") and get(first, "/receipt")[0] == 404
        assert preview(shop, 1) == first and first in shop.alf("board").stdout
        before = shop.servers()
        assert get(preview(shop, 2), "/receipt") == (200, "Paid 100, saved 0")
        assert before and not set(before) & set(shop.servers())
        shop.alf("preview", 2, "--stop")
        assert shop.is_quiet()
        assert "has no preview" in shop.alf("preview", 2, "--stop", expect=2).stderr

        preview(shop, 1)
        shop.git("merge", "-q", "--no-edit", shop.rows()["1"].card.branch)
        eventually(lambda: len(ends(shop)) == 3)
        assert shop.is_quiet()
    assert ends(shop) == ["stopped for another preview", "stopped", "stopped, as its draft is no longer open"]
    assert "nothing to preview" in shop.alf("preview", 1, expect=2).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_preview_ends_when_its_line_quits(shop, how):
    with command(shop, "preview", "2") as alone:
        assert get(alone.stdout.readline(), "/receipt")[0] == 200
        alone.send_signal(how)
        alone.wait()
    assert shop.is_quiet() and ends(shop) == ["stopped as the line quit"] and not shop.board().live


def test_a_preview_ends_after_a_while(shop):
    shop.configure(preview={"start": shop.start, "lasts": "0.5s"})
    assert "its time was up" in shop.alf("preview", 1).stderr
    assert shop.is_quiet()


def test_a_killed_engines_preview_ends_by_itself_and_is_not_started_again(shop):
    with line(shop):
        preview(shop, 1)
    eventually(lambda: not shop.servers())
    shop.run()
    assert shop.is_quiet() and ends(shop) == ["stopped as the line quit"]


@pytest.mark.parametrize("by", ["its cap", "the next engine"])
def test_a_server_that_misses_its_engines_death_is_ended_all_the_same(shop, by):
    with line(shop) as engine:
        if by == "its cap":
            shop.configure(
                preview={"start": f"true {shop.mark}; sleep 600", "patience": "3s", "lasts": "0.1s"}
            )
        with command(shop, "preview", "1"):
            eventually(shop.servers)
            engine.kill()  # and not collected, so that its process id still answers
        if by == "the next engine":
            eventually(lambda: not shop.board().running)
            assert shop.servers()
            shop.run()
            assert shop.is_quiet()
        eventually(lambda: not shop.servers())


def test_a_preview_that_never_listens_is_parked_with_its_output_and_can_be_asked_for_again(shop):
    shop.configure(preview={"start": "echo no module named shop; exit 1"})
    assert "no module named shop" in shop.alf("preview", 1, expect=3).stderr
    shop.configure(preview={"start": shop.start})
    with line(shop):
        assert get(preview(shop, 1), "/order")[0] == 200


def test_a_deploy_shows_its_address_and_is_taken_down_on_stop_and_on_quit(shop, monkeypatch):
    site, address = shop.stage / "calls" / "site", "http://127.0.0.1/work-1"
    monkeypatch.setenv("DEPLOY_TOKEN", "dummy")
    shop.configure(
        preview={
            "deploy": f'test "$DEPLOY_TOKEN" && ls features >{site} && echo "At http://127.0.0.1/$ALF_PREVIEW."',
            "stop": f'test "$ALF_URL" = {address} && rm {site}',
            "credentials": ["DEPLOY_TOKEN"],
        }
    )
    with line(shop) as engine:
        assert preview(shop, 1) == address and site.read_text() == "coupons.py\n"
        shop.alf("preview", 1, "--stop")
        assert not site.exists()
        preview(shop, 1)
        engine.terminate()
        engine.wait()
    shop.run()  # a quit waits only so long for it
    assert not site.exists()
    with line(shop):
        preview(shop, 1)
    assert site.exists()
    shop.run()
    assert not site.exists() and shop.is_quiet()


@pytest.mark.parametrize("how", ["cancel", signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_verifiers_server_ends_with_its_walk(shop, how):
    shop.habits(until="go")
    with command(shop, "verify", TARGET) as walk:
        shop.reached("go")
        assert get(shop.calls("verifier", "any")[0]["url"], "/order")[0] == 200
        shop.alf("cancel", KEY) if how == "cancel" else walk.send_signal(how)
        assert walk.wait() != 0
    if how == signal.SIGKILL:
        eventually(lambda: not shop.servers())
    else:
        assert shop.is_quiet()
    if how == signal.SIGKILL:  # its agent is left with nothing to walk, and what it says must not count
        shop.release("go")
        eventually(lambda: not any(Job(shop.project.job(job.id)).alive() for job in jobs.unended(shop.store)))
    shop.habits()
    assert "Verified" in shop.alf("verify", TARGET).stdout and shop.is_quiet()


def test_the_verifiers_server_ends_when_its_agent_runs_out_of_time(shop):
    shop.habits(until="never")
    shop.role("verifier", timeout="1s")
    assert "cap on time" in shop.alf("verify", TARGET, expect=3).stderr
    assert shop.is_quiet()
