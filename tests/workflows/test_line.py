"""The line as a whole: readiness, order, allowances, plans, edits and the person's commands."""

import json
import signal

import pytest

from alf_tui.branches.desk import Desk
from alf_tui.store import commands, jobs, signals
from tests.support.factory import TARGET, eventually

PLAN = """# A plan

## Task 1: One

**What to build:** The first.

**Blocked by:** None

- [ ] It is there

## Task 2: Two

**What to build:** The second.

**Blocked by:** 1

- [ ] It is there too
"""


def test_a_refused_ticket_parks_its_dependants_wait_and_the_rest_run(factory):
    vague = factory.ticket(1, what="TBD")
    factory.ticket(2, 1), factory.ticket(3)
    rows = factory.run(expect=3)
    assert factory.flags() == {"1": "PARK", "2": "WAIT", "3": "DONE"} and rows["1"].reason.code == "not_ready"
    noted = vague.read_text()
    assert "Not ready" in noted
    factory.run(expect=3)
    assert vague.read_text() == noted
    vague.write_text(noted.replace("**What to build:** TBD", "**What to build:** A file."))
    assert {row.flag for row in factory.run().values()} == {"DONE"}
    assert "Not ready" not in vague.read_text()


def test_a_done_ticket_is_not_built_and_blocks_nothing(factory):
    done = factory.ticket(1)
    done.write_text(done.read_text() + "\nStatus: done\n")
    factory.ticket(2, 1)
    assert factory.run()["2"].card.base == "main" and not factory.calls("developer", 1)


def test_the_longest_chain_goes_first_and_the_budget_counts_this_call(factory):
    factory.ticket(1), factory.ticket(2), factory.ticket(3, 2), factory.ticket(4, 3)
    said = factory.alf("run", TARGET, "--budget", "1").stdout
    assert factory.flags() == {"1": "READY", "2": "DONE", "3": "READY", "4": "WAIT"}
    assert "the budget of 1 is spent" in said
    factory.run("--budget", "2")
    assert len(factory.branches()) == 3


def test_with_watch_a_merge_frees_the_budget(factory):
    factory.ticket(1), factory.ticket(2)
    with factory.running("--watch", "--budget", "1"):
        first = factory.wait_for(1, "DONE")
        eventually(lambda: factory.board().line.spent)
        assert factory.flags()["2"] == "READY"
        factory.git("merge", first.card.branch)
        factory.wait_for(2, "DONE")


def test_max_usd_stops_the_agents_and_the_next_call_goes_on(factory):
    factory.ticket(1), factory.ticket(2)
    factory.script("developer", "any", {"say": {"cost_usd": 1}})
    assert "--max-usd is spent" in factory.alf("run", TARGET, "--lanes", "1", "--max-usd", "1").stdout
    assert not factory.calls("reviewer", 1) and not factory.calls("developer", 2)
    assert {row.flag for row in factory.run().values()} == {"DONE"} and len(
        factory.calls("developer", 1)
    ) == 1


def test_two_lanes_work_side_by_side_and_never_three(factory):
    for number in (1, 2, 3):
        factory.ticket(number)
        factory.script("developer", number, {"until": f"go{number}"})
    with factory.running() as engine:
        factory.reached("go1"), factory.reached("go2")
        rows = factory.rows()
        assert [(rows[n].flag, rows[n].seat) for n in "123"] == [
            ("LANE", "Developer"),
            ("LANE", "Developer-2"),
            ("READY", None),
        ]
        factory.alf("pause")
        factory.release("go1"), factory.release("go3")
        factory.wait_for(1, "DONE")
        assert factory.flags()["3"] == "READY"
        factory.alf("resume")
        factory.wait_for(3, "DONE")
        factory.release("go2")
        assert engine.wait() == 0


def test_one_ticket_as_target_starts_no_other(factory):
    factory.ticket(1), factory.ticket(2)
    factory.run("--budget", "0")
    factory.run(target=f"{TARGET}/02-ticket.md")
    assert factory.flags() == {"1": "READY", "2": "DONE"}


def test_two_folders_of_one_name_keep_their_own_runs(factory):
    factory.write({"other/work/01-x.md": factory.ticket(1).read_text()})
    factory.run(), factory.run(target="other/work")
    assert {row.key for row in factory.board().rows} == {"work/1", "work-2/1"}
    assert "Give the whole key" in factory.alf("show", "1", expect=2).stderr


def test_a_plan_is_one_question_until_that_very_text_is_approved(factory):
    factory.write({"plan.md": PLAN})
    [row] = factory.run(target="plan.md", expect=3).values()
    assert (row.flag, row.state) == ("ASK", "awaiting_approval")
    factory.alf("approve", row.key)
    factory.write({"plan.md": PLAN.replace("The second.", "Something else.")})
    assert list(factory.run(target="plan.md", expect=3)) == ["plan"] and not factory.calls("developer", 1)
    factory.alf("reject", row.key, "--note", "Too vague.")
    factory.run(target="plan.md", expect=3)
    assert "Too vague." in (factory.repo / "plan.md").read_text()
    factory.alf("approve", row.key)
    assert factory.run("--budget", "1", target="plan.md")["1"].flag == "DONE"
    assert "Too vague." not in (factory.repo / "plan.md").read_text()
    factory.write({"plan.md": PLAN})
    factory.run(target="plan.md", expect=3)
    assert factory.flags() == {"plan": "ASK", "1": "DONE", "2": "WAIT"}


def test_merging_a_plans_ticket_does_not_ask_again(factory):
    factory.write({"plan.md": PLAN})
    factory.run(target="plan.md", expect=3)
    factory.alf("approve", "plan")
    factory.git("merge", factory.run(target="plan.md")["1"].card.branch)
    factory.run(target="plan.md")
    assert factory.flags() == {"2": "DONE", "1": "MERGED"}


def test_an_edit_mid_run_parks_with_the_difference_and_a_tick_does_not(factory):
    first, second = factory.ticket(1), factory.ticket(2)
    factory.script("developer", 1, {"until": "never"}, {"write": {}})
    factory.script("developer", 2, {"until": "ticked"})
    with factory.running() as engine:
        factory.reached("never"), factory.reached("ticked")
        second.write_text(second.read_text().replace("[ ]", "[x]").replace("\n", "\r\n"))
        first.write_text(first.read_text().replace("Write file 1.", "Write it in French."))
        row = factory.wait_for(1, "PARK")
        factory.release("ticked")
        assert engine.wait() == 3
    assert (
        row.reason.code == "ticket_changed" and "+**What to build:** Write it in French." in row.reason.text
    )
    assert factory.flags()["2"] == "DONE"
    factory.alf("unpark", "1")
    assert "t1.txt" in factory.files(factory.run()["1"].card.branch)
    assert "French" in factory.calls("developer", 1)[1]["prompt"]


def test_closing_a_ticket_cancels_it_and_reopening_it_goes_on(factory):
    ticket = factory.ticket(1)
    text = ticket.read_text()
    factory.script("developer", 1, {"until": "never"}, {"write": {}})
    with factory.running() as engine:
        factory.reached("never")
        ticket.write_text(text + "\nStatus: wontfix\n")
        assert engine.wait() == 0
    row = factory.rows()["1"]
    assert (row.flag, row.state, factory.branches()) == ("SKIP", "cancelled", [])
    ticket.write_text(text)
    assert "t1.txt" in factory.files(factory.run()["1"].card.branch)


def test_cancel_ends_the_worker_and_keeps_its_work(factory):
    factory.ticket(1), factory.ticket(2, 1)
    factory.script("developer", 1, {"until": "never"})
    with factory.running() as engine:
        factory.reached("never")
        factory.alf("cancel", "1")
        assert engine.wait() == 3
    rows = factory.run(expect=3)
    assert [rows[n].flag for n in "12"] == ["SKIP", "PARK"] and not jobs.unended(factory.store)
    assert "t1.txt" in factory.files(rows["1"].card.sha) and not factory.calls("developer", 2)
    factory.script("developer", 1, {})
    factory.alf("unpark", "1")
    assert {row.flag for row in factory.run().values()} == {"DONE"}


def test_ctrl_c_ends_the_workers_and_the_next_call_goes_on_from_their_work(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "never"}, {"write": {"rest.txt": "x"}})
    with factory.running() as engine:
        factory.reached("never")
        engine.send_signal(signal.SIGINT)
        assert engine.wait() == 130
    assert not jobs.unended(factory.store)
    assert {"t1.txt", "rest.txt"} <= factory.files(factory.run()["1"].card.branch)


def test_a_stale_command_is_refused(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"exit": 1})
    seen = factory.run(expect=3)["1"]
    first, second = (commands.command(factory.store, seen, "unpark") for _ in range(2))
    factory.run(expect=3)
    assert signals.receipt(factory.store, first).refusal is None
    assert "moved on" in signals.receipt(factory.store, second).refusal
    assert len(factory.calls("developer", 1)) == 2


def test_with_no_engine_the_last_command_counts(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"exit": 1})
    factory.run(expect=3)
    assert "nothing to approve" in factory.alf("approve", "1", expect=2).stderr
    assert "No agent is named" in factory.alf("unpark", "1", "--agent", "nobody", expect=2).stderr
    factory.alf("unpark", "1")
    assert "replaces your earlier unpark" in factory.alf("cancel", "1").stderr
    assert factory.run()["1"].flag == "SKIP"


@pytest.mark.parametrize("handed_back", [True, False])
def test_work_by_hand_is_kept_checked_and_reviewed(factory, handed_back):
    factory.ticket(1)
    factory.script("developer", 1, {"write": {"t1.txt": "1", "broken": ""}})
    desk = Desk(factory.project, factory.run(expect=3)["1"])
    place = desk.open()
    factory.git("rm", "-q", "broken", cwd=place)
    factory.git("commit", "-qm", "By hand", cwd=place)
    theirs = factory.git("rev-parse", "HEAD", cwd=place)
    (place / "loose.txt").write_text("not committed")
    assert (desk.open() / "loose.txt").exists()
    factory.alf("unpark", "1", *(["--commit", desk.hand_back()] if handed_back else []))
    row = factory.run()["1"]
    assert theirs in factory.git("rev-list", row.card.branch)
    assert factory.files(row.card.branch) == {"README.md", "t1.txt", "loose.txt"}
    assert [len(factory.calls(role, 1)) for role in ("developer", "reviewer")] == [5, 1]


def test_an_edited_configuration_is_taken_up_and_a_broken_one_is_not(factory):
    factory.ticket(1)
    factory.configure(checks={"test": "test ! -e t1.txt"})
    with factory.running("--watch"):
        factory.wait_for(1, "PARK")
        factory.write({".alf/config.yaml": "lanez: 1\n"})
        eventually(lambda: "unknown key lanez" in "".join(factory.board().warnings()))
        factory.configure(checks={"test": "true"})
        factory.alf("unpark", "1")
        factory.wait_for(1, "DONE")


def test_show_and_log_print_the_evidence(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"shell": r"printf 'thinking \033[2J\377\n'"})
    factory.run()
    shown = factory.alf("show", "work/1", cwd=factory.repo / ".scratch").stdout
    assert "git merge alf/work/1-file-1" in shown and "## Decision log" in shown
    assert "thinking \\x1b[2J" in factory.alf("log", "1", "--follow").stdout


def test_clean_frees_seats_and_old_logs_and_loses_no_work(factory):
    factory.ticket(1), factory.ticket(2)
    factory.script("developer", 2, {"exit": 1}, {"write": {}})
    factory.git("merge", factory.run(expect=3)["1"].card.branch)
    factory.run(expect=3)
    (factory.project.state / "seats/Developer/by-hand.txt").write_text("mine")
    said = factory.alf("clean").stdout
    assert len(factory.git("worktree", "list").splitlines()) == 1
    assert "by-hand.txt" in factory.files(said.partition("left in it is ")[2].split()[0])
    assert "Built ticket 1" not in factory.alf("log", "1").stdout
    assert "Built ticket 2" in factory.alf("log", "2").stdout
    factory.git("gc", "-q", "--prune=now")
    factory.alf("unpark", "2")
    assert "t2.txt" in factory.files(factory.run()["2"].card.branch)


def test_large_and_odd_input_works(factory):
    factory.ticket(1, what="word " * 60_000 + "THE-END")
    noise = r"head -c 5000000 /dev/zero | tr '\0' x; echo; head -c 99999 /bin/sh; printf '\033]0;x\007\n'"
    factory.script("developer", 1, {"shell": noise + "; printf '\\377\\n' > \"$(printf 'caf\\351.txt')\""})
    factory.script("reviewer", 1, {"say": {"summary": "A lone \ud800 surrogate."}})
    assert factory.run()["1"].flag == "DONE"
    assert "THE-END" in factory.calls("developer", 1)[0]["prompt"]
    assert json.loads(factory.alf("board", "--json").stdout)["rows"][0]["pr"]["body"]
    assert "\x1b" not in factory.alf("log", "1").stdout
