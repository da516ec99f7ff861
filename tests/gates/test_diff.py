import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alf_tui.gates.diff import is_lock_file, is_test, parse


def git_patch(before, after):
    """What git prints between two trees, each given as {path: text, bytes, or a function that makes it}."""
    with tempfile.TemporaryDirectory() as root:

        def git(*args):
            command = ["git", "-c", "core.quotePath=false", f"--git-dir={root}/git", *args]
            output = subprocess.run(command, check=True, capture_output=True).stdout
            return output.decode(errors="surrogateescape")

        git("init", "--bare", "--template=")
        trees = []
        for name, files in (("before", before), ("after", after)):
            Path(root, name).mkdir()
            for path, content in files.items():
                file = Path(root, name, path)
                file.parent.mkdir(parents=True, exist_ok=True)
                if callable(content):
                    content(file)
                else:
                    file.write_bytes(os.fsencode(content))
            git(f"--work-tree={root}/{name}", "add", "-A")
            trees.append(git("write-tree").strip())
        return git("diff-tree", "-r", "-p", "-M", "--no-color", "--no-ext-diff", "--no-textconv", *trees)


def changes(before, after):
    return parse(git_patch(before, after))


@pytest.mark.parametrize(
    "path", ["a b/c d ", 'é"q\\n', "tab\there", "line\nend\r", "x b/x", "多语\u2028", "-x", "caf\udce9\x01"]
)
def test_odd_paths(path):
    seen = [
        (change.status, change.old_path, change.path)
        for pair in [
            ({}, {path: ""}),
            ({path: "a"}, {path: "b"}),
            ({path: "a"}, {path + "2": "a"}),
            ({path: "a"}, {}),
        ]
        for change in changes(*pair)
    ]
    assert seen == [
        ("added", path, path),
        ("modified", path, path),
        ("renamed", path, path + "2"),
        ("deleted", path, path),
    ]


def test_binaries_modes_and_links():
    before = {"image": b"\0a", "link": "text\n", "script": ""}
    after = {"image": b"\0b", "link": lambda f: f.symlink_to("image"), "script": lambda f: f.touch(0o755)}
    assert [(c.path, c.status, c.binary, c.added, c.removed) for c in changes(before, after)] == [
        ("image", "modified", True, (), ()),
        ("link", "modified", False, ((1, "image"),), ((1, "text"),)),
        ("script", "modified", False, (), ()),
    ]


LINES = [
    "",
    "x",
    "a\fb",
    "c\r",
    "d\rdiff --git a/x b/x",
    "++ b/x",
    "-- a/x",
    "@@ -1 +1 @@",
    "\\ No",
    "rename to y",
]
TEXTS = st.lists(st.sampled_from([*LINES, *["same\n" * 7 + "same"] * 3])).map("\n".join)


@settings(max_examples=40)
@given(TEXTS, TEXTS)
def test_the_lines_turn_the_old_file_into_the_new(old, new):
    patch = git_patch({"f": old, "g": "1"}, {"f": new, "g": "2"})
    parsed = parse(patch)
    assert "".join(change.patch for change in parsed) == patch
    lines = old.removesuffix("\n").split("\n") if old else []
    for change in parsed[:-1]:
        for number, text in reversed(change.removed):
            assert lines.pop(number - 1) == text
        for number, text in change.added:
            lines.insert(number - 1, text)
    assert lines == (new.removesuffix("\n").split("\n") if new else [])


def test_kinds_of_path():
    locks = [
        "uv.lock",
        "web/pnpm-lock.yaml",
        "package-lock.json",
        "go.sum",
        "bun.lockb",
        ".terraform.lock.hcl",
    ]
    tests = [
        "tests/a.py",
        "a/test_b.py",
        "a_test.go",
        "src/a.spec.tsx",
        "x/__tests__/y.js",
        "src/FooTest.java",
    ]
    others = [
        "lock.py",
        "clock.json",
        "src/file-lock.ts",
        "latest.py",
        "contest/a.py",
        "spec/api.md",
        "Latest.java",
    ]
    assert list(filter(is_lock_file, locks + tests + others)) == locks
    assert list(filter(is_test, locks + tests + others)) == tests
