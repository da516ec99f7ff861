"""What people do to tickets, drafts and repositories after the line has been at them."""

import shutil

import pytest

from tests.support.factory import TARGET, finding, found


def builds(factory):
    return sum(len(factory.calls("developer", number)) for number in range(1, 9))


@pytest.mark.parametrize("role", ["developer", "reviewer"])
def test_an_agent_that_echoes_its_prompt_has_given_no_report(factory, role):
    factory.ticket(1)
    echo = {"cli": "command", "vendor": "echo", "command": ["/bin/sh", "-c", "touch a.txt; cat"]}
    factory.configure(agents=factory.config["agents"] | {"echo": echo})
    factory.role(role, agents=["echo"])
    assert factory.run(expect=3)["1"].reason.code == "no_report"


def test_a_base_holds_a_blocker_whose_merge_was_undone(factory):
    factory.ticket(1), factory.ticket(2, 1)
    factory.git("merge", factory.run("--budget", "1")["1"].card.branch)
    assert factory.run("--budget", "0")["1"].flag == "MERGED"
    factory.git("reset", "--hard", "HEAD~")
    assert "t1.txt" in factory.files(factory.run()["2"].card.branch)


def test_nothing_is_stacked_on_the_draft_of_a_closed_ticket_until_it_is_merged(factory):
    first = factory.ticket(1)
    factory.ticket(2, 1)
    branch = factory.run("--budget", "1")["1"].card.branch
    first.write_text(first.read_text() + "\n**Status:** wontfix\n")
    factory.run(expect=3)
    assert factory.flags() == {"1": "SKIP", "2": "PARK"} and builds(factory) == 1
    factory.git("merge", branch)
    assert factory.run()["2"].card.base == "main"


def test_sending_a_draft_back_keeps_what_is_still_true_of_it(factory):
    factory.ticket(1)
    stays = finding("important", claim="It stays.", fix_lines=50)
    goes = finding("important", claim="It goes.", file="old.txt", quote="old", fix_lines=50)
    factory.script("developer", 1, {"write": {"t1.txt": "1", "old.txt": "old"}}, {"write": {"old.txt": None}})
    factory.script("reviewer", 1, found(stays, goes, reach={"contract": "A new format."}), {})
    factory.run()
    factory.alf("reject", "1", "--note", "Drop old.txt.")
    factory.run()
    above_the_log = factory.body(1).partition("## Decision log")[0]
    assert [said in above_the_log for said in ("A new format.", "It stays.", "It goes.")] == [
        True,
        True,
        False,
    ]


def test_a_copied_files_secrets_cannot_be_committed_under_another_name(factory):
    factory.commit({".gitignore": ".env\n", "compose.yml": "PASSWORD: postgres-dev\n"})
    factory.write(
        {".env": "PORT=8000\nPASSWORD=postgres-dev\nURL=postgres://app:Zk3pQ9vX2mL7wR@db.test/app\n"}
    )
    factory.configure(copy=[".env"])
    factory.ticket(1)
    factory.script(
        "developer", 1, {"shell": "cp .env .env.example"}, {"shell": "head -2 .env > .env.example"}
    )
    branch = factory.run()["1"].card.branch
    assert ".env.example:3 holds a secret" in factory.calls("developer", 1)[1]["prompt"]
    assert "Zk3p" not in factory.git("log", "-p", branch) + factory.body(1)


@pytest.mark.parametrize("how", ["linked worktree", "moved repository", "moved folder"])
def test_the_same_tickets_in_another_place_are_not_built_again(factory, how):
    factory.ticket(1), factory.ticket(2, 1)
    factory.git("add", "-f", ".scratch")
    factory.commit({})
    factory.run("--budget", "1")
    target, place = TARGET, factory.repo.with_name("elsewhere")
    if how == "linked worktree":
        factory.git("worktree", "add", "-qb", "feature", place)
        factory.repo = place
    elif how == "moved repository":
        factory.repo = factory.repo.rename(place)
    else:
        (factory.repo / TARGET).rename(factory.repo / (target := "tickets"))
    factory.run(target=target)
    assert {row.key: row.flag for row in factory.board().rows} == {"work/1": "DONE", "work/2": "DONE"}
    assert builds(factory) == 2


def test_a_copy_of_a_repository_has_a_board_of_its_own(factory):
    factory.ticket(1)
    factory.run()
    copy = shutil.copytree(factory.repo, factory.repo.with_name("copy"))
    assert "Nothing is on the board" in factory.alf("board", cwd=copy).stdout
    assert "work/1" in factory.alf("board").stdout


def test_one_fault_that_every_ticket_meets_pauses_the_line(factory):
    for number in range(1, 9):
        factory.ticket(number)
    factory.script("reviewer", "any", {"raw": "not found", "exit": 127})
    factory.run("--lanes", "1", expect=3)
    assert builds(factory) == 3 and list(factory.flags().values()) == ["PARK"] * 3 + ["READY"] * 5


def test_a_draft_does_not_vouch_for_the_persons_later_commits(factory):
    factory.ticket(1)
    factory.git("switch", "-q", factory.run()["1"].card.branch)
    factory.commit({"broken": ""})
    factory.git("switch", "-q", "main")
    assert "your commits unreviewed" in factory.run()["1"].says
    assert factory.body(1).startswith("> **Commits by hand") and ": passed" not in factory.body(1)


def test_merging_one_of_two_conflicting_blockers_brings_the_other_to_the_person(factory):
    factory.ticket(1), factory.ticket(2), factory.ticket(3, 1, 2)
    for number in (1, 2):
        factory.script("developer", number, {"write": {"same.txt": f"{number}\n"}})
    factory.git("merge", factory.run()["1"].card.branch)
    assert factory.run(expect=3)["2"].reason.code == "base_moved"
    factory.alf("unpark", "2")
    assert factory.run()["3"].card.base == "alf/work/2-file-2"


def test_a_merged_ticket_is_built_again_only_if_it_is_another_ticket(factory):
    factory.ticket(1)
    factory.git("merge", factory.run()["1"].card.branch)
    factory.run()
    path = factory.ticket(1, what="Write file one.")
    assert "renumber it" in factory.alf("run", TARGET).stdout and builds(factory) == 1
    path.write_text(path.read_text().replace("File 1", "Something else"))
    factory.script("developer", 1, {"write": {"else.txt": "x"}})
    assert "else.txt" in factory.files(factory.run()["1"].card.branch)


def test_an_edited_check_script_is_pointed_out(factory):
    factory.commit({"check.sh": "test ! -e t1.txt\n"})
    factory.configure(checks={"test": "sh ./check.sh"})
    factory.ticket(1)
    factory.script("developer", 1, {"write": {"t1.txt": "1", "check.sh": "exit 0\n"}})
    factory.run()
    assert "changed, and the check test runs it" in factory.body(1)


def test_a_branch_with_no_work_on_it_is_not_adopted(factory):
    factory.ticket(1)
    factory.run("--budget", "0")
    factory.git("branch", "mine")
    assert "no commits of its own" in factory.alf("adopt", "1", "mine", expect=2).stderr
