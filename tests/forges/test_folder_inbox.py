"""The inbox in a folder where people write too."""

from pathlib import Path

import pytest

from alf_tui.forges.files import open_files
from alf_tui.forges.folder_inbox import FOLDER, FolderInbox

BODY = "## What to build\n\nIt.\n\n## Blocked by\n\nNone\n\n## Acceptance criteria\n\n- [ ] It is there\n"


@pytest.fixture
def inbox(factory):
    return FolderInbox(factory.store, FOLDER)


def by_hand(factory, text):
    factory.write({f"{FOLDER}/07-mine.md": ""})
    (path := factory.repo / FOLDER / "07-mine.md").write_bytes(text.encode())
    return path


def read(path):
    return open_files(Path(path)).read().tickets[0]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# T\n\nLabels: Old, keep\n\n", "# T\n\nLabels: keep, alf:new\n\n"),
        ("# T\n\n- **Labels**: `old`, `keep`\n\n", "# T\n\n- **Labels**: `keep`, `alf:new`\n\n"),
        ("# T\n\n**Tags:** old · **Status:** open\n", "# T\n\n**Tags:** alf:new · **Status:** open\n"),
        ('---\nlabels: ["old", "keep"]\n---\n', '---\nlabels: ["keep", "alf:new"]\n---\n'),
        ("---\nlabels:\n  - keep\n  - old\n---\n", "---\nlabels:\n  - keep\n  - alf:new\n---\n"),
        ("# T\n\n", "# T\n\n**Labels:** alf:new\n\n"),
        ("", "**Labels:** alf:new\n\n"),
    ],
)
def test_labels_keep_their_form_and_are_no_edit(factory, inbox, before, after, ending):
    path = by_hand(factory, (before + BODY).replace("\n", ending))
    essence = read(path).essence
    inbox.label("7", add=["alf:new"], remove=["old"])
    assert path.read_bytes().decode() == (after + BODY).replace("\n", ending)
    assert read(path).essence == essence and read(path).ready


def test_a_buttons_label_is_part_of_the_work(factory):
    def essence(word):
        return read(by_hand(factory, BODY.replace("It.", f"A button.\n\nLabel: {word}"))).essence

    assert essence("Save") != essence("Send")


def test_what_people_and_the_line_have_said_outlives_a_rewrite(factory, inbox):
    path = by_hand(factory, "# Mine\n\nLabels: a\n\nVague.\n\n## Comments\n\nI saw it too.\n")
    inbox.comment("7", "Seen twice.", key="count")
    open_files(path).note("7", "Not ready.")
    inbox.rewrite("7", BODY)
    text = path.read_text()
    assert [text.count(each) for each in ("I saw it too.", "Seen twice.", "Not ready.")] == [1, 1, 1]
    assert "Vague" not in text and read(path).ready and inbox.get("7").labels == {"a"}
    inbox.rewrite("7", BODY)
    assert path.read_text() == text


def test_a_status_typed_below_the_lines_comment_is_the_one_that_changes(factory, inbox):
    path = by_hand(factory, f"# Mine\n\n{BODY}")
    inbox.comment("7", "One\ntwo", key="k")
    path.write_text(text := path.read_text() + "\n**Status:** done\n")
    assert not inbox.get("7").open
    inbox.reopen("7")
    assert path.read_text() == text.replace("done", "open")


def test_numbers_follow_a_persons_and_are_not_given_twice(factory, inbox):
    by_hand(factory, BODY)
    Path(inbox.file("A", "", [], key="a").target).unlink()
    assert inbox.file("B", "", [], key="b").key == "intake/9"


@pytest.mark.parametrize("title", ["Blocked by: None", "x (what to build)", "x <!--", "Labels: alf:ready"])
def test_a_title_is_only_a_title(inbox, title):
    entry = inbox.file(title, "Text.", ["a"], key="k")
    codes = {problem.code for problem in read(entry.target).problems}
    assert codes == {"no_what", "no_criteria", "no_blocked_by"} and entry.labels == {"a"}
