"""No server outlives its walk or its engine."""

import signal

import pytest

from alf_tui.store import jobs
from seats.jobs.job import Job
from tests.support.factory import TARGET, eventually
from tests.support.shop import KEY, get


def test_a_killed_engines_preview_ends_by_itself_and_is_not_started_again(shop):
    with shop.line():
        shop.preview(1)
    eventually(lambda: not shop.servers())
    shop.run()
    assert shop.is_quiet() and shop.preview_ends() == ["stopped as the line quit"]


@pytest.mark.parametrize("by", ["its cap", "the next engine"])
def test_a_server_that_misses_its_engines_death_is_ended_all_the_same(shop, by):
    if by == "its cap":
        shop.configure(preview={"start": f"true {shop.mark}; sleep 600", "patience": "6s", "lasts": "0.1s"})
    with shop.line() as engine:
        with shop.command("preview", "1"):
            eventually(shop.servers)
            engine.kill()  # and not collected, so that its process id still answers
        if by == "the next engine":
            eventually(lambda: not shop.board().running)
            assert shop.servers()
            shop.run()
            assert shop.is_quiet()
        else:
            server = Job(shop.project.job(jobs.unended(shop.store)[0].id))
            assert eventually(server.exit).ending == "timeout" and not shop.servers()


@pytest.mark.parametrize("how", ["cancel", signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_verifiers_server_ends_with_its_walk(shop, how):
    shop.habits(until="go")
    with shop.command("verify", TARGET) as walk:
        shop.reached("go")
        assert get(shop.calls("verifier", "any")[0]["url"], "/order")[0] == 200
        shop.alf("cancel", KEY) if how == "cancel" else walk.send_signal(how)
        assert walk.wait() != 0
    if how == signal.SIGKILL:
        eventually(lambda: not shop.servers())
        # Its agent is left with nothing to walk, and what becomes of it must not count.
        shop.release("go")
        eventually(lambda: not any(Job(shop.project.job(job.id)).alive() for job in jobs.unended(shop.store)))
    else:
        assert shop.is_quiet()
    shop.habits()
    assert "Verified" in shop.alf("verify", TARGET).stdout and shop.is_quiet()


def test_the_verifiers_server_ends_when_its_agent_runs_out_of_time(shop):
    shop.habits(until="never")
    shop.role("verifier", timeout="1s")
    assert "cap on time" in shop.alf("verify", TARGET, expect=3).stderr
    assert shop.is_quiet()
