import subprocess

import pytest

from seats.text import printable
from widgets import diff
from widgets.text import para, plain


@pytest.fixture
def changed(tmp_path):
    """The files of git's own diff between two trees."""

    def git(*args):
        return subprocess.run(["git", *args], cwd=tmp_path, capture_output=True, check=True).stdout.decode()

    def tree(files):
        git("read-tree", "--empty")
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode())
            git("add", "--", name)
        return git("write-tree").strip()

    git("init", "-q")
    return lambda before, after, *flags: diff.files(git(*flags, "diff", "-M", tree(before), tree(after)))


def shown(file, notes=None):
    blocks, _ = diff.blocks(file, notes or {}, printable)
    return [plain(row).rstrip() for block in blocks for row in block.rows(100)]


@pytest.mark.parametrize("quoting", ["true", "false"])
@pytest.mark.parametrize(
    "name", ["a b/c d.py", "x b/y", "漢字.txt", 'say "é".md', "tab\t.txt", "back\\slash"]
)
def test_any_file_name_is_read_back(changed, name, quoting):
    flags = "-c", f"core.quotePath={quoting}"
    assert [(file.path, file.status) for file in changed({}, {name: "x\n"}, *flags)] == [(name, "added")]
    assert [(f.path, f.status) for f in changed({"old": "x\n"}, {name: "x\n"}, *flags)] == [(name, "renamed")]


def test_content_that_looks_like_a_diff_stays_content(changed):
    [file] = changed({"a": "-- a/x\n"}, {"a": "diff --git a/b b/b\n++ b/b\n@@ -1 +1 @@\r\x1b[2J\x0c"})
    assert (file.added, file.removed) == (3, 1)
    assert shown(file)[1:] == [
        "1 - -- a/x",
        "1 + diff --git a/b b/b",
        "2 + ++ b/b",
        "3 + @@ -1 +1 @@\\r\\x1b[2J\\x0c",
        "\\ No newline at end of file",
    ]


def test_a_change_of_line_ends_is_visible(changed):
    [file] = changed({"a": "x\n"}, {"a": "x\r\n"})
    assert shown(file)[1:] == ["1 - x", "1 + x\\r"]


def test_a_note_stands_under_its_new_line(changed):
    before = [f"line {number}\n" for number in range(1, 600)]
    [file] = changed(
        {"a.py": "".join(before)}, {"a.py": "".join([*before[2:500], "new = 1\n", *before[500:]])}
    )
    rows = shown(file, {499: [para("look here")]})
    assert rows[rows.index("look here") - 1] == "499 + new = 1"


def test_code_is_coloured_and_a_binary_is_named(changed):
    code, image = changed({}, {"a.py": "def f(): return 'x'\n", "b.png": "\0\1"})
    [row] = diff.blocks(code, {}, printable)[0][-1].rows(80)
    assert ("def", "accent added") in row
    assert "Binary files" in shown(image)[0]
