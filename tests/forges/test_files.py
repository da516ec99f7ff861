import shutil
import subprocess
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alf_tui.errors import UsageError
from alf_tui.forges.files import open_files
from tests.support.machine import FIXTURES

BODY = "**What to build:** It.\n\n**Blocked by:** None\n\n- [ ] Works\n"
NASTY = "TBD\n- [ ] box\n-->\n<!-- end of alf-tui note -->\nStatus: done\r```\n## Task 77\nBlocked by: 5\0"
SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "nfd": lambda text: unicodedata.normalize("NFD", text),
    "spaces": lambda text: "\n" + text.replace("\n", " \t\n").rstrip(),
    "nbsp": lambda text: text.replace(" ", "\xa0"),
    "tabs": lambda text: text.replace("- [", "-\t[").replace(": ", ":\t").replace("# ", "#\t"),
}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "export" / "issues"
    folder.mkdir(parents=True)
    (folder / "01-first.md").write_text("# First\n\n" + BODY)
    (folder / "02-second.md").write_text(BODY.replace("None", "01"))
    return folder


def samples(tmp_path, saved):
    root = shutil.copytree(FIXTURES / "tickets", tmp_path / saved, copy_function=shutil.copyfile)
    for path in root.rglob("*.md"):
        if "scanned" not in path.name:
            path.write_bytes(SAVED[saved](path.read_text("utf-8-sig")).encode())
    return root


def meaning(ticket):
    return replace(ticket, source="", text="", what=ticket.what.split())


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("target", ["forms", "plan.md"])
def test_however_a_file_is_saved_it_reads_the_same_and_takes_notes_and_closes(tmp_path, target, saved):
    root = samples(tmp_path, saved)
    tracker = open_files(root / target)
    listing, before = tracker.read(), contents(root)
    clean = open_files(FIXTURES / "tickets" / target).read()
    assert list(map(meaning, listing.tickets)) == list(map(meaning, clean.tickets))

    ids = [None, *(ticket.id for ticket in listing.tickets)]
    for text in ("An earlier note", NASTY):
        for id in ids:
            tracker.note(id, text)
    noted = b"".join(contents(root).values())
    assert noted.count(b"**alf-tui:** TBD") == (35 if target == "forms" else 14)
    assert b"An earlier note" not in noted
    assert tracker.read() is listing
    assert open_files(root / target).read() == listing
    for id in ids:
        tracker.note(id, None)
    assert contents(root) == before

    closable = [t.id for t in listing.tickets if t.id not in ("33", "34")]
    for id in closable:
        tracker.note(id, "Why")
        tracker.close(id)
    after = open_files(root / target).read()
    assert [replace(t, text="") for t in after.tickets] == [
        replace(t, text="", done=t.id in closable) for t in listing.tickets
    ]
    assert (after.plan and after.plan.essence) == (listing.plan and listing.plan.essence)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                *BODY.split("\n"),
                "# T",
                "T\n===",
                "---",
                "a: b",
                "```",
                "<!--",
                "-->",
                "> q",
                "## Status",
                "Status:",
            ]
        )
    ),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.text(min_size=1),
)
def test_a_note_changes_nothing_but_itself(folder, lines, ending, note):
    path = folder / "01-first.md"
    path.write_bytes(before := ending.join(lines).encode())
    tracker = open_files(path)
    listing = tracker.read()
    tracker.note("1", note)
    assert b"> **alf-tui:**" in path.read_bytes()
    assert open_files(path).read() == listing
    tracker.note("1", None)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**Status:** in progress — Sam has it\n", "**Status:** done — Sam has it\n"),
        ("**Status: open** | **Size:** S\n", "**Status: done** | **Size:** S\n"),
        ("Status: `open` <!-- or done -->\n", "Status: `done` <!-- or done -->\n"),
        ("**Status:**\n", "**Status:** done\n"),
        ("## Status\n\n- open\n", "## Status\n\n- done\n"),
        ("## Status\n", "## Status: done\n"),
        ("---\nstatus: 'open' # why\n---\nStatus: open\n", "---\nstatus: 'done' # why\n---\nStatus: done\n"),
        ("---\nstatus:\n  open\n---\n", "---\nstatus:\n  done\n---\n"),
        ('---\nstatus: ""\n---\n', '---\nstatus: "done"\n---\n'),
        ("# Title\n", "# Title\n\n**Status:** done\n"),
        ("Status: resolved\n", "Status: resolved\n"),
    ],
)
def test_closing_keeps_the_form(folder, before, after):
    (folder / "01-first.md").write_text(f"{before}\n{BODY}")
    open_files(folder).close("1")
    assert (folder / "01-first.md").read_text() == f"{after}\n{BODY}"


def test_closing_one_of_two_with_the_same_number_is_refused(folder):
    (folder / "1-other.md").write_text(BODY)
    with pytest.raises(UsageError, match="2 tickets"):
        open_files(folder).close("1")


def test_a_note_keeps_link_and_mode_and_is_not_written_twice(folder, tmp_path):
    real = (folder / "01-first.md").rename(tmp_path / "real.md")
    real.chmod(0o640)
    (folder / "01-first.md").symlink_to(real)
    tracker = open_files(folder)
    tracker.note("1", "Say more")
    written = real.stat()
    tracker.note("1", "Say more")
    assert "Say more" in real.read_text()
    assert (folder / "01-first.md").is_symlink()
    assert (real.stat().st_ino, real.stat().st_mode & 0o777) == (written.st_ino, 0o640)


def test_an_answer_typed_into_a_note_is_kept(folder):
    tracker, path = open_files(folder), folder / "01-first.md"
    tracker.note("1", "Which format?")
    path.write_text(path.read_text().replace("Which format?\n", "Which format?\n\nCSV.\n"))
    tracker.note("1", None)
    assert path.read_text() == "# First\n\nCSV.\n\n" + BODY


def test_notes_from_several_threads_all_reach_the_plan(tmp_path):
    plan = samples(tmp_path, "clean") / "plan.md"
    tracker = open_files(plan)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda ticket: tracker.note(ticket.id, f"On {ticket.id}"), tracker.read().tickets))
    assert plan.read_text().count("**alf-tui:**") == 13
    assert "On 9\n" in plan.read_text().split("## Task 9:")[1].split("## Task 10")[0]


def test_reading_again_sees_each_change(folder):
    tracker = open_files(folder)
    assert tracker.read() is tracker.read()
    (folder / "02-second.md").write_text(BODY.replace("None", "03"))
    assert not tracker.read().tickets[1].ready
    (folder / "03-third.MD").write_text(BODY)
    assert [(t.title, t.ready) for t in tracker.read().tickets] == [("First", 1), ("Second", 1), ("Third", 1)]


def test_editors_leftovers_are_not_tickets(folder):
    for name in ["01-first.md~", "#01-first.md#", "01-first.md.orig", "01-first.bak.md", "._01-first.md"]:
        (folder / name).write_text(BODY)
    (folder / ".#01-first.md").symlink_to("someone@host.123")
    (folder / "03-pictures.md").mkdir()
    assert [ticket.id for ticket in open_files(folder).read().tickets] == ["1", "2"]


def test_one_file_has_its_siblings_as_others(folder):
    one, whole = open_files(folder / "02-second.md"), open_files(folder)
    assert [(t.id, t.ready) for t in one.read().tickets] == [("2", True)]
    assert [t.id for t in one.read().others] == ["1"]
    assert (one.name, one.home) == ("export", whole.home)
    assert open_files(Path(one.target)).read() == one.read()
    assert one.owns(str(folder / "07-new.md"))
    assert not one.owns(str(folder / "spec.md"))
    assert not one.owns(str(folder.parent / "07-new.md"))


def test_each_sample_alone_reads_as_it_does_in_its_folder():
    for ticket in open_files(FIXTURES / "tickets" / "forms").read().tickets:
        alone = open_files(Path(ticket.source)).read()
        assert (alone.tickets, alone.plan) == ((ticket,), None)


def test_a_plan_may_be_named_like_a_ticket(folder):
    path = shutil.copy(FIXTURES / "tickets" / "plan.md", folder / "2026-03-02-kiosk.md")
    assert open_files(path).read().plan.title == "Implementation Plan: Sproutshelf desk kiosk"


@pytest.mark.parametrize("name", ["My work: v1..2", "-x.lock", "@{", "Crème", "…", "x" * 200])
def test_the_name_is_safe_in_a_ref(folder, name):
    tracker = open_files(folder.rename(folder.with_name(name)))
    assert "/" not in tracker.name
    subprocess.run(["git", "check-ref-format", f"refs/heads/alf/{tracker.name}/1"], check=True)


def test_documents(folder):
    (folder.parent / "PRD.md").write_text("x" * 1_000_000)
    (folder / "spec.md").write_text("The spec")
    (folder / "README.md").write_text("No")
    documents = open_files(folder).documents()
    assert list(documents) == ["spec.md", "PRD.md"]
    assert len(documents["PRD.md"]) < 101_000
    outside = open_files(FIXTURES / "tickets" / "plan.md").documents()["plan.md"]
    assert "A tablet at the seed desk" in outside
    assert "Who buys the paper" in outside
    assert "The camera reads" not in outside


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("nowhere", "There is no"),
        (".", r"Did you mean .*export/issues\?"),
        ("notes.md", "neither a ticket nor a plan"),
        ("big.md", "limit of 10 MB"),
        ("bold.md", "has its fields twice"),
        ("many.md", "more than 20,000"),
        ("partly.md", '"Task Two" reads like a task'),
        ("fenced.md", '"## Task 2" is in a code fence that never ends'),
    ],
)
def test_bad_targets(folder, tmp_path, target, message):
    texts = {
        "notes.md": "# Notes",
        "bold.md": f"## Task 1\n{BODY}\n**Task 2**\n\n{BODY}",
        "fenced.md": f"## Task 1\n{BODY}```\n## Task 2\n{BODY}",
        "big.md": "x" * 11_000_000,
        "many.md": "## Task 1\n" * 20_001,
        "partly.md": f"## Task 1\n{BODY}## Task Two\n{BODY}",
    }
    if target in texts:
        (tmp_path / target).write_text(texts[target])
    with pytest.raises(UsageError, match=message):
        open_files(tmp_path / target)


def test_a_target_that_vanishes_is_an_error(folder):
    plan = shutil.copy(FIXTURES / "tickets" / "plan.md", folder / "plan.md")
    trackers = [open_files(target) for target in (folder, folder / "01-first.md", plan)]
    shutil.rmtree(folder)
    for tracker in trackers:
        with pytest.raises(UsageError):
            tracker.read()


def test_a_large_ticket_works_and_an_unreadable_one_is_left_alone(folder):
    (folder / "03-large.md").write_text(BODY + "- [ ] One more thing to check\n" * 10_000)
    (folder / "04-huge.md").write_text(BODY + "x" * 3_000_000)
    (folder / "05-wide.md").write_text(BODY, "utf-16-le")
    (folder / "06-dangling.md").symlink_to("gone.md")
    tracker, before = open_files(folder), contents(folder)
    large, *unreadable = tracker.read().tickets[2:]
    assert (large.ready, len(large.criteria)) == (True, 10_001)
    assert [[problem.code for problem in t.problems] for t in unreadable] == [["unreadable"]] * 3
    for ticket in unreadable:
        tracker.note(ticket.id, "No")
        tracker.close(ticket.id)
    assert contents(folder) == before
