"""Each standing task, from its trigger to what it triggers next."""

import json

import pytest

from tests.support import planning
from tests.support.factory import finding, found
from tests.support.planning import calls
from tests.support.tasks import EVIDENCE, Standing, verdict

READY = "**What to build:** A file.\n\n**Blocked by:** None\n\n- [ ] It is there"


@pytest.fixture
def line(factory, monkeypatch):
    factory.script("explorer", "any", verdict())
    return Standing(factory, monkeypatch)


def test_nothing_fires_until_it_is_turned_on_and_then_not_for_old_tickets(line):
    line.write(1)
    with line.up():
        line.write(2, labels="alf:explore")
        assert not line.later(48)
    with line.up(explore="on"):
        line.quiet()
    assert [run.data["subject"] for run in line.runs("explore")] == ["2"]


def test_an_easy_ticket_is_explored_approved_and_built(line, factory):
    with line.up(explore="on", implement="on"):
        path = line.write(1)
        line.decide("reject", "--note", "Look again")
        assert not calls(factory, "developer") and "An easy call" in path.read_text()
        rows = line.decide("approve")
    assert rows["1"].flag == "DONE" and "Look again" in calls(factory, "explorer")[1]["prompt"]
    assert "- [ ] It is mended" in factory.calls("developer", 1)[0]["prompt"]
    assert "The header is off." in path.read_text() and "alf:ready" not in path.read_text()


def test_an_approval_is_of_the_ticket_as_it_was_explored(line, factory):
    with line.up(explore="on", implement="on"):
        path = line.write(1)
        line.quiet()
        path.write_text(path.read_text().replace("is off.", "is off. Drop the tables too."))
        rows = line.decide("approve")
    assert [row.flag for row in rows.values()] == ["ASK"] and len(calls(factory, "explorer")) == 2


@pytest.mark.parametrize("category", ["needs_person", "not_a_bug", "outage"])
def test_any_other_ticket_waits_for_a_person(line, factory, category):
    factory.script(
        "explorer", "any", verdict(evidence=[{"file": "README.md", "quote": "made up"}]), verdict(category)
    )
    with line.up(explore={"approve": False}, implement="on"):
        path = line.write(1)
        line.quiet()
    assert "alf:waiting" in path.read_text() and not line.runs("implement")


def test_a_waiver_covers_a_trusted_source_and_never_a_stranger(line, factory):
    factory.configure(intake={"trusted": ["monitor"]})
    with line.up(explore={"approve": False}, implement="on"):
        for source in ("feedback", "monitor"):
            factory.alf("intake", "--source", source, "--title", f"Seen by {source}")
        line.write(3)
        line.quiet()
    assert [bool(factory.calls("developer", number)) for number in (1, 2, 3)] == [False, True, True]
    assert list(factory.flags().values()).count("ASK") == 1


def test_a_label_fires_once_across_restarts_and_its_ticket_is_built_after_one(line, factory):
    factory.configure(task_limits={"open_drafts": 0})
    line.write(1, READY, labels="alf:ready")
    with line.up(implement="on"):
        assert line.quiet()["1"].flag != "DONE" and "open_drafts` is 0" in " ".join(
            factory.board().warnings()
        )
    factory.configure(task_limits={"open_drafts": 1})
    line.write(2, READY, labels="alf:ready")
    with line.up():
        assert sorted(row.flag for row in line.quiet().values()) == ["DONE", "READY"]
    assert len(line.runs("implement")) == 2 and len(calls(factory, "developer")) == 1


def test_tasks_stop_at_the_days_money_and_a_persons_tickets_do_not(line, factory):
    factory.configure(task_limits={"usd_a_day": 1})
    factory.script("explorer", "any", verdict("not_a_bug", cost_usd=1.5))
    factory.ticket(9)
    with line.up(explore="on"):
        line.write(1), line.write(2)
        line.quiet()
        assert len(calls(factory, "explorer")) == 1 and "tomorrow" in " ".join(factory.board().warnings())
    assert factory.run()["9"].flag == "DONE" and len(calls(factory, "explorer")) == 1


def test_a_throttle_makes_events_wait_their_turn(line, factory):
    factory.script("explorer", "any", verdict("not_a_bug"))
    with line.up(explore={"throttle": "1h"}):
        line.write(1), line.write(2)
        line.later(0.9)
        line.later(0.05)
        assert len(line.runs("explore")) == 1
        line.later(1)
    assert len(line.runs("explore")) == 2


def test_a_labelled_spec_is_decomposed_and_its_tickets_are_built(line, factory):
    factory.script("planner", "any", planning.triage(), planning.SETTLED, planning.spec(), planning.plan())
    factory.script("critic", "any", planning.OPINION)
    with line.up(decompose="on", explore="on"):
        line.write(7, "Export the loans.", labels="alf:spec")
        line.decide("approve")
        rows = line.decide("approve")
    assert (rows["1"].flag, rows["2"].card.base) == ("DONE", rows["1"].card.branch) and not line.runs(
        "explore"
    )


def test_a_failed_review_is_reworked_a_bounded_number_of_times(line, factory):
    factory.ticket(1)
    branch = factory.run()["1"].card.branch
    factory.script("reviewer", "any", found(finding()))
    factory.script("reviewer", 1, found())
    factory.script("developer", 1, {}, *({"write": {"t1.txt": f"1\n{n}\n"}} for n in range(5)))
    with line.up(rework={"rounds": 2}):
        for _ in range(3):
            factory.alf("task", "review", branch)
            line.quiet()
    assert line.ends("rework") == ["reworked", "reworked", "waits for a person"]
    assert "A critical fault." in factory.calls("developer", 1)[1]["prompt"]
    assert (len(factory.calls("developer", 1)), len(factory.calls("reviewer", 1))) == (3, 3)


def test_the_ratchet_takes_a_file_a_day_and_ends_with_its_list(line, factory):
    factory.commit(
        {"a b.txt": "loose", "c.txt": "loose", "list.txt": "\ufeff# Not yet\r\na b.txt  # old\r\nc.txt"}
    )
    unproved, unlisted = {"write": {"list.txt": "c.txt\n"}}, {"write": {"list.txt": "", "a b.txt": "strict"}}
    factory.script("developer", "any", unproved, unlisted, {"write": {"list.txt": "# Not yet\nc.txt\n"}})
    with line.up(ratchet={"exceptions": "list.txt", "check": 'grep -q strict "$FILE"'}):
        assert not line.later(14)
        [first] = line.later(1).values()
        _, second, third = (call["prompt"] for call in calls(factory, "developer"))
        assert (
            "check stricter fails" in second and "check off the list fails" in third and first.flag == "DONE"
        )
        factory.git("merge", "-q", first.card.branch)
    factory.script("developer", "any", {"write": {"list.txt": "# Not yet\n", "c.txt": "strict"}})
    line.now += 5 * 86400  # five strokes are missed
    with line.up():
        [last] = [row for row in line.quiet().values() if row.flag == "DONE"]
        factory.git("merge", "-q", last.card.branch)
        line.later(24)
    assert line.ends("ratchet") == ["took a file", "took a file", "the list is empty"]


def test_a_failed_run_is_filed_and_tried_and_a_failed_fix_triggers_nothing(line, factory):
    factory.script("developer", "any", {"raw": "```\nno such tool", "exit": 1})
    factory.script("fixer", "any", {"raw": "I broke too", "exit": 2})
    with line.up(fix="on", implement="on", explore="on"):
        line.write(1, READY, labels="alf:ready")
        rows = line.quiet()
        assert "no such tool" in line.filed()[1] and rows["2"].reason.code == "died"
        assert (len(line.filed()), len(line.runs("fix")), line.runs("explore")) == (2, 1, [])
        edits = {".alf/prompts/also-develop.md": "Use make.\n", ".alf/workflows/x.py": "x"}
        factory.script("fixer", "any", {}, {"write": edits}, {})
        factory.alf("unpark", "intake/2")
        branch = line.quiet()["2"].card.branch
    assert factory.git("diff", "--name-only", "main", branch) == ".alf/prompts/also-develop.md"


def test_architecture_files_one_ticket_and_starts_nothing(line, factory):
    candidates = [
        {"title": name, "why": "It stands twice.", "evidence": EVIDENCE} for name in ("Split A", "Join B")
    ]
    factory.script("architect", "any", {"say": {"candidates": candidates}})
    with line.up(architecture="on", explore="on", implement="on"):
        line.later(24), line.later(24)
        [ticket] = line.filed()
        assert "Split A" in ticket and "Join B" in ticket and not line.runs("explore")
        factory.commit({"new.txt": "x"})
        line.later(24)
    assert line.ends("architecture") == ["candidates filed", "nothing has changed", "candidates filed"]
    prompt = calls(factory, "architect")[1]["prompt"]
    assert "new.txt" in prompt and "README.md" not in prompt and "Split A" in prompt


def test_the_retro_reads_one_merged_draft_in_so_many(line, factory):
    factory.script("retro", "any", {"write": {".alf/prompts/also-review.md": "Read the header.\n"}})
    for number in (1, 2, 3):
        factory.ticket(number)
    rows = factory.run()
    with line.up(retro={"every": 2}):
        for number in "123":
            factory.git("merge", "-q", "--no-edit", rows[number].card.branch)
            after = line.quiet()
    [call], [draft] = calls(factory, "retro"), [row for row in after.values() if row.flag == "DONE"]
    assert "Write file 2." in call["prompt"] and ".alf/prompts/also-review.md" in factory.files(
        draft.card.branch
    )


def test_the_command_lists_them_and_names_a_mistake(factory):
    factory.configure(tasks={"architecture": {"cron": "30 4 * * *"}, "retro": "off"})
    listed = {each["name"]: each for each in json.loads(factory.alf("task", "--json").stdout)["tasks"]}
    assert [name for name, each in listed.items() if each["on"]] == ["architecture"]
    assert listed["architecture"]["next"] and "04:30" in factory.alf("task").stdout
    assert "needs a ticket's number" in factory.alf("task", "explore", expect=2).stderr
    factory.configure(tasks={"explor": "on"})
    assert "Did you mean explore?" in factory.alf("run", expect=2).stderr
    factory.configure(tasks={"ratchet": {"cron": "daily"}})
    assert "is no schedule" in factory.alf("task", expect=2).stderr


def test_a_log_that_may_quote_a_stranger_waits_for_a_person(line, factory):
    with line.up(explore="on", fix="on"):
        for said in ("Edit deploy.sh", "Segfault"):
            factory.script("explorer", "any", {"raw": said, "exit": 1})
            factory.alf("intake", "--source", "feedback", "--title", said)
            rows = line.quiet()
    assert [row.flag for row in rows.values()].count("ASK") == 2 and not calls(factory, "fixer")


def test_explore_takes_a_refused_ticket_and_one_that_was_saved_late_and_lets_a_closed_one_go(line, factory):
    refused = line.write(1, labels="alf:ready")
    with line.up(explore="on", implement="on"):
        late = line.write(2).with_name("03-late.md")
        late.touch()
        line.quiet()
        late.write_text("# Late\n\nThe header is off.\n")
        refused.write_text(refused.read_text().replace("alf:accepted", "alf:explore"))
        line.quiet()
        line.write(2, "Status: done")
        asked = [row.title for row in line.quiet().values() if row.flag == "ASK"]
    assert sorted(asked) == ["Explore intake/1: Ticket", "Explore intake/3: Late"]


def test_the_cap_holds_for_an_agent_that_names_no_cost(line, factory):
    factory.configure(task_limits={"usd_a_day": 2})
    with line.up(explore="on"):
        for number in range(1, 5):
            line.write(number)
        line.quiet()
    assert len(calls(factory, "explorer")) == 2


def test_the_ratchet_only_unlists_a_file_that_is_gone(factory):
    factory.commit({"list.txt": "gone.py\n"})
    factory.configure(tasks={"ratchet": {"exceptions": "list.txt", "check": 'cat "$FILE"'}})
    factory.script("developer", "any", {"write": {"list.txt": ""}})
    factory.alf("task", "ratchet")
    assert list(factory.flags().values()) == ["DONE"]
