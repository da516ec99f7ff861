import pytest

from alf_tui.gates.limits import conflict_markers, copy_paste, too_large
from tests.gates.test_diff import changes

LOGIC = "".join(f"    step{n} = work{n}(step{n - 1})\n" for n in range(1, 31))
PASTED = "".join(f"def export_{n}(step0):\n{LOGIC}\n" for n in range(8))
CONFLICT = "<" * 7 + " HEAD\r\na\n=======\nb\n" + ">" * 7 + " other\n"


def test_size_counts_both_sides_but_no_lock_file():
    diff = changes({"a.py": "x\n" * 4}, {"a.py": "y\n" * 5, "b.py": "z\n", "uv.lock": "l\n" * 99})
    assert too_large(diff, files=2, lines=10) is None
    assert "2 files (the limit is 1)" in too_large(diff, files=1, lines=10)
    assert "10 lines (the limit is 9)" in too_large(diff, files=2, lines=9)


def test_mass_copy_paste_is_named():
    assert "app.py:34 repeats app.py:2" in copy_paste(changes({}, {"app.py": PASTED}))
    assert copy_paste(changes({}, {f"export{n}.py": LOGIC for n in range(8)}))


@pytest.mark.parametrize(
    "files",
    [
        {"app.py": LOGIC * 2},
        {"tests/test_app.py": PASTED},
        {"data.txt": PASTED},
        {"client.py": "# Generated. DO NOT EDIT.\n" + PASTED},
        {"table.py": "".join(f"    Row(a={n % 20}, b=f({n % 20})),\n" for n in range(900))},
    ],
)
def test_what_may_repeat(files):
    assert copy_paste(changes({}, files)) is None


def test_copies_that_were_only_indented_are_not_new():
    assert copy_paste(changes({"app.py": PASTED}, {"app.py": PASTED.replace("    ", "\t")})) is None


def test_conflict_markers():
    message = conflict_markers(changes({}, {"a.py": "x\n" + CONFLICT, "README.md": CONFLICT}))
    assert "README.md:1, a.py:2" in message
    shown = {"a.rst": "Title\n=======\n", "git.md": f"```\n{CONFLICT}```\n", "tests/data/merge.txt": CONFLICT}
    assert conflict_markers(changes({}, shown)) is None
