"""Drafts that stand on drafts, and what merges and a moving base do to them."""

import time

import pytest

from alf_tui.store import runs


def parent(factory, row):
    return factory.git("rev-parse", f"{row.card.branch}^")


def own_change(factory, row):
    return factory.git("diff", "--name-only", f"{row.card.branch}^", row.card.branch).split()


def squash(factory, row):
    factory.git("merge", "--squash", row.card.branch)
    factory.git("commit", "-qm", f"Squash {row.key}")


@pytest.fixture
def chain(factory):
    factory.ticket(1), factory.ticket(2, 1), factory.ticket(3, 2)
    return factory.run()


def test_a_chain_stacks_and_says_the_order_to_merge_in(factory, chain):
    assert [parent(factory, chain[n]) for n in "23"] == [chain[n].card.sha for n in "12"]
    assert chain["3"].card.base == chain["2"].card.branch
    assert factory.calls("developer", 3)[0]["base"] == chain["2"].card.sha
    assert "t2.txt" not in factory.calls("reviewer", 3)[0]["prompt"]
    assert "`alf/work/1-file-1`, then `alf/work/2-file-2`, then this" in factory.body(3)


def test_several_blockers_are_joined(factory):
    (
        factory.ticket(1),
        factory.ticket(2, 1),
        factory.ticket(3, 1),
        factory.ticket(4, 2, 3),
        factory.ticket(5, 1, 2),
    )
    rows = factory.run()
    assert factory.git("rev-parse", rows["4"].card.base) == parent(factory, rows["4"])
    assert factory.files(rows["4"].card.base) == {"README.md", "t1.txt", "t2.txt", "t3.txt"}
    assert own_change(factory, rows["4"]) == ["t4.txt"]
    assert rows["5"].card.base == rows["2"].card.branch


def test_a_ticket_waits_while_its_blockers_conflict(factory):
    factory.ticket(1), factory.ticket(2), factory.ticket(3, 1, 2)
    factory.script("developer", 1, {"write": {"same.txt": "one\n"}})
    factory.script(
        "developer", 2, {"write": {"same.txt": "two\n"}}, {"write": {"same.txt": None, "b.txt": "b"}}
    )
    row = factory.run()["3"]
    assert row.flag == "WAIT" and "same.txt" in row.says and not factory.calls("developer", 3)
    factory.alf("reject", "2", "--note", "Use another file.")
    assert factory.files(factory.run()["3"].card.branch) == {"README.md", "same.txt", "b.txt", "t3.txt"}


def test_a_base_holds_merged_blockers_too(factory):
    factory.ticket(1), factory.ticket(2)
    squash(factory, factory.run()["1"])
    factory.ticket(3, 1, 2)
    assert factory.files(factory.run()["3"].card.branch) == {"README.md", "t1.txt", "t2.txt", "t3.txt"}


@pytest.mark.parametrize(
    "how", ["fast-forward", "merge", "squash", "squash and edit", "rebase", "and delete"]
)
def test_a_merge_is_noticed_and_the_children_follow(factory, chain, how):
    branch = chain["1"].card.branch
    if how != "fast-forward":
        factory.commit({"other.txt": "x"})
    if how == "rebase":
        factory.git("cherry-pick", branch)
    elif "squash" in how or "delete" in how:
        squash(factory, chain["1"])
    else:
        factory.git("merge", "--no-edit", branch)
    if "edit" in how:
        factory.commit({"t1.txt": "rewritten\n"})
    if "delete" in how:
        factory.git("branch", "-D", branch)
    rows = factory.run()
    assert [(rows[n].flag, rows[n].state) for n in "12"] == [("MERGED", "done"), ("DONE", "pr_open")]
    assert (rows["2"].card.base, parent(factory, rows["2"])) == ("main", factory.git("rev-parse", "main"))
    assert parent(factory, rows["3"]) == rows["2"].card.sha
    assert [own_change(factory, rows[n]) for n in "23"] == [["t2.txt"], ["t3.txt"]]
    assert [len(factory.calls(role, 2)) for role in ("developer", "reviewer")] == [1, 1]
    assert '"done": true' in factory.alf("ready", ".scratch/work/issues/01-ticket.md", "--json").stdout


def test_squashing_the_top_of_a_stack_merges_all_of_it(factory, chain):
    squash(factory, chain["3"])
    assert {row.flag for row in factory.run().values()} == {"MERGED"}


def test_a_merge_into_another_draft_is_not_merged(factory, chain):
    factory.git("branch", "-f", chain["1"].card.branch, chain["2"].card.sha)
    assert "MERGED" not in {row.flag for row in factory.run(expect=None).values()}


def test_a_draft_that_was_reset_to_main_is_not_merged(factory, chain):
    factory.commit({"a.txt": "a"})
    factory.git("branch", "-f", chain["3"].card.branch, "main")
    assert factory.run()["3"].flag == "SKIP"


def test_a_draft_that_was_amended_and_merged_is_merged(factory, chain):
    factory.git("switch", "-q", chain["1"].card.branch)
    factory.write({"t1.txt": "amended\n"})
    factory.git("commit", "-qa", "--amend", "--no-edit")
    factory.git("switch", "-q", "main")
    factory.git("merge", chain["1"].card.branch)
    rows = factory.run()
    assert rows["1"].flag == "MERGED" and own_change(factory, rows["2"]) == ["t2.txt"]


def test_a_busy_main_moves_a_draft_once_a_day_or_when_asked(factory):
    factory.ticket(1)
    sha = factory.run()["1"].card.sha
    factory.commit({"a.txt": "a"})
    assert factory.run()["1"].card.sha == sha
    factory.alf("restack", "1")
    assert parent(factory, factory.run()["1"]) == factory.git("rev-parse", "main")
    main = factory.commit({"b.txt": "b"})
    run = runs.load(factory.store)["work/1"]
    run.data["work"]["base"]["chosen"] = time.time() - 25 * 3600
    runs.save(factory.store, [run])
    assert parent(factory, factory.run()["1"]) == main


def test_a_conflict_parks_as_base_moved_and_the_developer_resolves_it(factory):
    factory.ticket(1)
    factory.script(
        "developer",
        1,
        {"until": "moved"},
        {"write": {}, "shell": f"cp t1.txt {factory.stage}/calls/seen"},
        {"write": {"t1.txt": "both\n"}},
    )
    with factory.running() as engine:
        factory.reached("moved")
        main = factory.commit({"t1.txt": "the person's\n"})
        factory.release("moved")
        assert engine.wait() == 3
    row = factory.rows()["1"]
    assert (row.reason.code, factory.branches()) == ("base_moved", []) and "t1.txt" in row.reason.text
    factory.alf("unpark", "1")
    row = factory.run()["1"]
    assert "<<<<<<<" in (factory.stage / "calls/seen").read_text()
    assert "Conflict markers" in factory.calls("developer", 1)[2]["prompt"]
    assert (parent(factory, row), factory.git("show", f"{row.card.sha}:t1.txt")) == (main, "both")
    assert len(factory.calls("reviewer", 1)) == 2


def test_a_new_failure_after_a_restack_parks_as_base_moved(factory, chain):
    factory.configure(checks={"test": "! (test -e t2.txt && test -e rival.txt)"})
    squash(factory, chain["1"])
    factory.commit({"rival.txt": "x"})
    row = factory.run(expect=3)["2"]
    assert row.reason.code == "base_moved"
    assert factory.git("rev-parse", row.card.branch) == chain["2"].card.sha


def test_a_draft_sent_back_is_reworked_and_its_children_follow(factory, chain):
    factory.script("developer", 1, {"write": {"more.txt": "more"}})
    factory.alf("reject", "1", "--note", "Add more.")
    rows = factory.run()
    assert (
        "Add more." in factory.calls("developer", 1)[1]["prompt"] and len(factory.calls("reviewer", 1)) == 2
    )
    assert own_change(factory, rows["1"]) == ["more.txt", "t1.txt"]
    assert rows["1"].card.branch == chain["1"].card.branch
    assert [parent(factory, rows[n]) for n in "23"] == [rows[n].card.sha for n in "12"]


def test_a_restart_builds_afresh_and_keeps_the_old_work(factory, chain):
    factory.script("developer", 3, {"write": {"fresh.txt": "x"}})
    factory.alf("reject", "3", "--note", "Start over.", "--restart")
    assert own_change(factory, factory.run()["3"]) == ["fresh.txt"]
    assert factory.calls("developer", 3)[1]["step"] == "build"
    assert factory.git("for-each-ref", "--contains", chain["3"].card.sha, "refs/alf")


def test_the_persons_commits_on_a_draft_are_kept(factory, chain):
    factory.git("switch", "-q", chain["1"].card.branch)
    theirs = factory.commit({"theirs.txt": "x"})
    factory.git("switch", "-q", "main")
    rows = factory.run()
    assert rows["1"].card.sha == parent(factory, rows["2"]) == theirs
    factory.commit({"a.txt": "a"})
    factory.script("developer", 1, {"write": {"more.txt": "more"}})
    factory.alf("reject", "1", "--note", "Add more.")
    branch = factory.run()["1"].card.branch
    assert theirs in factory.git("rev-list", branch)
    assert factory.files(branch) == {"README.md", "a.txt", "t1.txt", "theirs.txt", "more.txt"}


def test_commits_made_during_a_rework_are_kept(factory, chain):
    factory.script("developer", 3, {"write": {"more.txt": "more"}, "until": "committed"})
    factory.alf("reject", "3", "--note", "Add more.")
    with factory.running() as engine:
        factory.reached("committed")
        factory.git("switch", "-q", chain["3"].card.branch)
        theirs = factory.commit({"theirs.txt": "x"})
        factory.git("switch", "-q", "main")
        factory.release("committed")
        assert engine.wait() == 0
    assert theirs in factory.git("rev-list", chain["3"].card.branch)
    assert {"more.txt", "theirs.txt"} <= factory.files(chain["3"].card.branch)


def test_a_branch_is_never_moved_while_it_is_checked_out(factory, chain):
    squash(factory, chain["1"])
    factory.git("switch", "-q", chain["2"].card.branch)
    assert "is not restacked while it is checked out" in factory.alf("run", ".scratch/work/issues").stdout
    factory.alf("reject", "2", "--note", "Again.")
    assert "checked out" in factory.run(expect=3)["2"].reason.text
    assert (factory.git("rev-parse", "HEAD"), factory.git("status", "--porcelain")) == (
        chain["2"].card.sha,
        "",
    )
    factory.git("switch", "-q", "main")
    factory.alf("unpark", "2")
    assert parent(factory, factory.run()["2"]) == factory.git("rev-parse", "main")


def test_a_deleted_draft_is_not_rebuilt_and_parks_its_children(factory, chain):
    factory.git("branch", "-D", chain["1"].card.branch)
    rows = factory.run(expect=3)
    assert [rows[n].flag for n in "12"] == ["SKIP", "PARK"] and len(factory.calls("developer", 1)) == 1
    factory.alf("unpark", "2")
    rows = factory.run()
    assert factory.files(rows["3"].card.branch) == {"README.md", "t2.txt", "t3.txt"}


def test_what_depends_on_an_adopted_ticket_stacks_on_the_persons_branch(factory):
    factory.ticket(1), factory.ticket(2, 1)
    factory.run("--budget", "0")
    factory.git("switch", "-qc", "mine")
    mine = factory.commit({"by-hand.txt": "x"})
    factory.git("switch", "-q", "main")
    assert "no local branch" in factory.alf("adopt", "1", "nothing", expect=2).stderr
    factory.alf("adopt", "1", "mine")
    rows = factory.run()
    assert (rows["2"].card.base, parent(factory, rows["2"])) == ("mine", mine)
    assert not factory.calls("developer", 1)
    factory.git("merge", "--no-ff", "--no-edit", "mine")
    rows = factory.run()
    assert (rows["1"].flag, rows["2"].card.base, factory.git("rev-parse", "mine")) == ("MERGED", "main", mine)
