import pytest

from alf_tui.gates.evidence import MAX_ITEMS, loose_ends, weakened_tests
from tests.gates.test_diff import changes

# For each language: a file, a test called NAME with an assertion at CHECK, that assertion, and a skip.
LANGUAGES = [
    ("test_a.py", "def test_NAME():\n    x = total(2)\n    CHECK\n", "assert x == 4", "@pytest.mark.skip"),
    ("a.test.ts", "it('NAME', () => {\n  x = total(2)\n  CHECK\n})\n", "expect(x).toBe(4)", "describe.skip("),
    (
        "a_test.go",
        "func TestNAME(t *T) {\n\tx := total(2)\n\tCHECK\n}\n",
        "require.Equal(t, x, 4)",
        "t.Skip()",
    ),
    ("src/a.rs", "#[test]\nfn NAME() {\n  let x = total(2);\n  CHECK\n}\n", "assert_eq!(x, 4);", "#[ignore]"),
    (
        "SumTest.java",
        "@Test\nvoid NAME() {\n  x = total(2);\n  CHECK\n}\n",
        "assertEquals(4, x);",
        "@Disabled",
    ),
]


@pytest.mark.parametrize(("path", "template", "check", "skip"), LANGUAGES, ids=[row[0] for row in LANGUAGES])
def test_weakened_tests(path, template, check, skip):
    test = template.replace("NAME", "Adds").replace("CHECK", check)
    filler = "".join(f"line{n}\n" for n in range(30))

    def after(text, **more):
        return "|".join(weakened_tests(changes({path: filler + test}, {path: filler + text, **more})))

    assert after("").startswith(f"{path}:3")
    assert "test deleted" in after("")
    assert "assertion" not in after("")
    assert after(f"{skip}\n{test}") == f"{path}:31 test skipped: {skip}"
    assert after(test.replace(check, "")).endswith(f"assertion removed: {check}")
    assert "assertion removed" in after(test.replace(check, "// " + check))
    assert after(test.replace("Adds", "Sums")) == ""
    assert after(test.replace("4", "5")) == ""
    assert after("", **{f"new/{path}": test}) == ""
    assert after("", **{f"new/{path}": test.replace("Adds", "Sums")}) == ""


def test_a_test_file_renamed_out_of_the_suite():
    test = "def test_a():\n    assert a()\n"
    assert weakened_tests(changes({"test_a.py": test}, {"a.py.off": test})) == [
        "a.py.off:1 moved out of the tests, from test_a.py"
    ]


def test_an_assertion_that_cannot_fail_replaces_none():
    diff = changes(
        {"test_a.py": "def test_a():\n    assert a()\n"}, {"test_a.py": "def test_a():\n    assert True\n"}
    )
    assert weakened_tests(diff) == ["test_a.py:2 assertion removed: assert a()"]


def test_loose_ends():
    after = {
        "a.py": "def a():\n    raise NotImplementedError\nb = 1  # TODO: two\nc = '# TODO'\n",
        "b.py": "@abstractmethod\ndef b():\n    raise NotImplementedError\n    # FIXME: old\n",
        "c.rs": "todo!()\n",
        "notes.md": "<!-- TODO -->\n",
        "test_a.py": "a = Mock()\nb = MagicMock()\n",
    }
    assert loose_ends(changes({"old.py": "# FIXME: old\n"}, after)) == [
        "a.py:3 new TODO: b = 1 # TODO: two",
        "a.py:2 stub: raise NotImplementedError",
        "c.rs:1 stub: todo!()",
        "test_a.py:1 2 new mocks, first: a = Mock()",
    ]


def test_the_list_is_bounded():
    items = loose_ends(changes({}, {"a.py": "# TODO \x1b[2J\n" * 100}))
    assert (len(items), items[0], items[-1]) == (MAX_ITEMS, r"a.py:1 new TODO: # TODO \x1b[2J", "and 81 more")
