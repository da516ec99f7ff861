"""What every forge promises: the local one, a real Gitea, and the real `gh` before a stand-in for GitHub."""

from dataclasses import replace

import pytest

from alf_tui.errors import UsageError
from seats.git import GitError
from tests.support.factory import eventually


def test_a_branch_moves_only_from_where_it_was_expected(anywhere):
    forge = anywhere.forge
    first, second = anywhere.commit({"a.txt": "1"}), anywhere.commit({"a.txt": "2"})
    assert forge.heads(["alf/a"]) == {}
    forge.place("alf/a", first, None)
    for wrong in (None, anywhere.factory.git("rev-parse", "main")):
        with pytest.raises(GitError):
            forge.place("alf/a", second, wrong)
    forge.place("alf/a", second, first)
    assert forge.heads(["alf/a", "alf/b"]) == {"alf/a": second}

    theirs = anywhere.push("alf/a", {"b.txt": "theirs"})
    with pytest.raises(GitError):
        forge.place("alf/a", first, second)
    assert forge.heads(["alf/a"]) == {"alf/a": theirs}
    assert anywhere.repository.read(theirs, "b.txt") == "theirs"


def test_a_draft_is_opened_once_and_followed_to_its_end(anywhere):
    proposal = anywhere.proposal()
    opened = anywhere.forge.open(proposal)
    assert anywhere.restart().open(proposal) == opened
    seen = anywhere.seen(opened.id)
    assert (seen.state, seen.head, seen.hold, list(seen.threads)) == ("open", proposal.sha, None, [])
    assert not seen.ci

    newer = anywhere.commit({"one.txt": "newer"})
    with pytest.raises(UsageError, match="does not read back"):
        anywhere.forge.open(replace(proposal, sha=newer))
    anywhere.forge.place(proposal.branch, newer, proposal.sha)
    assert anywhere.forge.look([opened.id])[opened.id].head == newer

    theirs = anywhere.push(proposal.branch, {"b.txt": "theirs"})
    eventually(lambda: anywhere.forge.look([opened.id])[opened.id].head == theirs)
    anywhere.delete(proposal.branch)
    eventually(lambda: anywhere.forge.look([opened.id])[opened.id].state == "closed")
    assert anywhere.seen(opened.id).head is None


def test_a_thread_is_owed_one_reply(anywhere):
    id = anywhere.draft()
    anywhere.comment_at(id, "one.txt", 2, "Why two?")
    anywhere.comment_at(id, "one.txt", 3, "Why three?")
    two, three = anywhere.seen(id).threads
    assert (two.file, two.line, two.bot) == ("one.txt", 2, False)
    assert "Why two?" in two.text and "three" not in two.text

    anywhere.forge.reply(id, two, "It follows one.", key="sweep 1")
    assert list(anywhere.forge.look([id])[id].threads) == [three]
    anywhere.restart().reply(id, two, "It follows one.", key="sweep 1")
    assert sum("It follows one." in text for text in anywhere.said(id)) == 1


def test_any_pull_request_can_be_fetched(anywhere):
    proposal = anywhere.proposal()
    id = anywhere.forge.open(proposal).id
    theirs = anywhere.push(proposal.branch, {"b.txt": "theirs"})
    pull = anywhere.forge.pull(id)
    assert (pull.id, pull.head, pull.base, pull.branch) == (id, theirs, "main", proposal.branch)
    assert anywhere.repository.changed(pull.base_tip, pull.head) == ["b.txt", "one.txt"]
    with pytest.raises(UsageError, match="404"):
        anywhere.forge.pull("404")
