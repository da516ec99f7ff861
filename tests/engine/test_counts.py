"""What must not grow: git processes, agent starts and the line's own words."""

import math
import threading
from collections import Counter

import pytest

from alf_tui.branches.merges import merged
from alf_tui.branches.work import Draft
from alf_tui.engine.options import Options
from alf_tui.engine.watching import Watch
from alf_tui.workflows.line import open_engine
from seats import seat
from seats.git import Git
from seats.repository import Repository
from tests.engine.talker import heard, hire
from tests.support.factory import TARGET, finding, found


@pytest.fixture
def gits(monkeypatch):
    """Counts each git command, less those that go by the clock: the polls', and the code map's."""
    counted, start, poll = Counter(), Git._start, Watch.poll

    def counting(self, args, fed):
        if threading.current_thread().name not in ("poll", "map"):
            counted[args[0]] += 1
        return start(self, args, fed)

    def named(self, moves):
        threading.current_thread().name = "poll"
        return poll(self, moves)

    monkeypatch.setattr(Git, "_start", counting)
    monkeypatch.setattr(Watch, "poll", named)
    return counted


def test_a_ticket_takes_thirteen_git_processes_however_many_came_before(factory, gits, monkeypatch):
    monkeypatch.setattr(seat, "_TRUSTED_SECONDS", math.inf)
    monkeypatch.chdir(factory.repo)
    for number in range(1, 40):
        factory.ticket(number)

    def draft(tickets):
        gits.clear()
        open_engine(factory.project, Options(TARGET, lanes=1, budget=tickets)).run()
        return gits.copy()

    draft(1)  # which makes the seats
    one, four = draft(1), draft(4)
    assert len(factory.branches()) == 6
    assert {command: count / 3 for command, count in (four - one).items()} == {
        **dict.fromkeys(("read-tree", "status", "update-ref", "for-each-ref"), 2),
        **dict.fromkeys(("update-index", "write-tree", "commit-tree", "diff-tree", "ls-files"), 1),
    }


def test_a_commit_on_the_base_costs_the_same_for_few_drafts_and_many(factory, gits):
    repository, base = Repository(factory.repo, factory.repo / ".git"), factory.git("rev-parse", "HEAD")
    tree = repository.tree(factory.commit({"theirs.txt": "1"}))
    factory.git("reset", "--hard", base)
    shas = [repository.commit(tree, [base], f"Draft {number}") for number in range(30)]
    drafts = [(sha, Draft(id=sha, branch=sha, sha=sha, base=base)) for sha in shas]
    assert not merged(repository, factory.commit({"one.txt": "1"}), dict(drafts))
    tip, counts = factory.commit({"two.txt": "2"}), []
    for some in (drafts[:2], drafts):
        gits.clear()
        assert not merged(repository, tip, dict(some))
        counts.append(gits.total())
    assert counts == [5, 5]


def test_a_fix_and_its_review_go_on_in_the_first_two_conversations(factory):
    hire(factory)
    factory.ticket(1)
    factory.script("developer", 1, {}, {"write": {"t1.txt": "fixed\n"}})
    factory.script("reviewer", 1, found(finding()), found())
    assert factory.run()["1"].flag == "DONE"
    assert [(call["role"], call["fresh"]) for call in heard(factory)] == [
        *(("developer", True), ("reviewer", True), ("developer", False), ("reviewer", False))
    ]


def test_prompts_are_short_and_differ_only_from_the_ticket_on(factory):
    factory.commit({"AGENTS.md": "Indent by four.\n"})
    factory.write({f"{TARGET}/spec.md": "# The export\n"})
    factory.ticket(1, title="Apples")
    factory.ticket(2, title="Pears")
    factory.run()
    for role in ("developer", "reviewer"):
        one, other = (factory.calls(role, number)[0]["prompt"] for number in (1, 2))
        shared = one.partition("Apples")[0]
        assert other.startswith(shared) and "Indent by four." in shared and "# The export" in shared
        assert len(one.split()) < 500  # words; `make bench` counts the tokens
