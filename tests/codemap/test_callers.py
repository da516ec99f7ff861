import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alf_tui.codemap.edits import Edits
from alf_tui.gates import diff

CART = """\
class Cart:
    def __init__(self):
        self.items = []

    def total(self):
        return price(self.items)


def price(items):
    return price(items[1:])


def tax():
    return 0
"""


@pytest.fixture
def shop(mapped):
    mapped.commit(
        {
            "shop/__init__.py": "from .cart import price\n",
            "shop/cart.py": CART,
            "pay.py": "import shop\nshop.price([])\n",
            "view.py": "from shop.cart import Cart, tax\ntotal = 1\nCart().total()\ntax()\n",
            "report.py": "def show(cart):\n    return cart.total()\n",
            "rival.py": "def price(): ...\nprice()\n",
            "web.js": "price(); tax();\n",
        }
    )
    return lambda old, new, **more: mapped.callers({"shop/cart.py": CART.replace(old, new), **more})


def headings(said):
    return [line for line in said.split("\n") if line[0] != " " and not line.startswith("shop/cart.py")]


def test_users_are_found_through_a_package_and_namesakes_are_left_out(shop):
    assert shop("items[1:]", "items[2:]").split("\n")[:2] == [
        "price (shop/cart.py:9), changed",
        "  used at pay.py:2 shop/__init__.py:1 shop/cart.py:6",
    ]


def test_a_method_on_an_unknown_object_is_marked_as_a_guess(shop):
    assert shop("price(self.items)", "0").split("\n")[:3] == [
        "Cart.total (shop/cart.py:5), changed",
        "  used at view.py:3",
        "  the same name, with no import of it, at report.py:2",
    ]


def test_a_common_or_private_name_gives_no_guesses(mapped):
    code = "class A:\n    def get(self):\n        return 1\n    def _own(self):\n        return 1\n"
    mapped.commit({"a.py": code, "b.py": "x._own()\n", **{f"c{n}.py": "x.get()\n" for n in range(9)}})
    said = mapped.callers({"a.py": code.replace("1", "2")})
    assert said == "A.get (a.py:2), changed\n  the name is too common to follow everywhere"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def tax", "def duty", ["tax (shop/cart.py:13), removed or renamed"]),
        ("def tax()", "def tax(rate)", ["tax (shop/cart.py:13), changed"]),
        ("def tax", "@cache\ndef tax", ["tax (shop/cart.py:13), changed"]),
        ("    return 0\n", "    return 0\n    more()\n", ["tax (shop/cart.py:13), changed"]),
        ("items = []", "items = ()", ["Cart (shop/cart.py:1), changed"]),
        ("    return 0\n", "    return 0\n\n\ndef new():\n    return 1\n", []),
        ("    return 0\n", "    # Nothing yet.\n    return 0\n", []),
    ],
)
def test_what_counts_as_a_change(shop, old, new, expected):
    assert headings(shop(old, new)) == expected


def test_lines_are_those_after_the_change_and_a_mended_caller_is_not_listed(shop):
    view = "import os\nimport re\nfrom shop.cart import Cart, duty\ntotal = 1\nCart().total()\ntax()\n"
    assert "  used at view.py:6\n" in shop("def tax", "def duty", **{"view.py": view})


def test_a_moved_file_shows_who_still_imports_it(shop, mapped):
    said = mapped.callers({"shop/cart.py": None, "shop/basket.py": CART})
    assert said == "shop/cart.py, renamed\n  imported at shop/__init__.py:1 view.py:1"


def test_a_module_in_a_package_is_not_the_standard_one_of_that_name(mapped):
    files = {"a.py": "import json\n", "b.py": "from app import json\n", "src/app/__init__.py": ""}
    mapped.commit({**files, "src/app/json.py": "x = 1\n"})
    assert mapped.callers({"src/app/json.py": None}) == "src/app/json.py, deleted\n  imported at b.py:1"


@pytest.mark.parametrize("limit", [0, 100, 3000])
def test_it_keeps_to_its_limit_and_says_what_it_left(mapped, limit):
    names = [f"step{number}" for number in range(100)]
    users = {f"user{n}.py": f"from lib import {', '.join(names)}\n" for n in range(30)}
    mapped.commit({"lib.py": "".join(f"def {name}(): ...\n" for name in names), **users})
    said = mapped.callers({"lib.py": ""}, limit=limit)
    assert len(said) <= limit
    assert said.endswith("more changes, not looked into") == bool(limit)
    assert ("and in 22 more files" in said) == (limit == 3000)


@given(st.lists(st.tuples(st.sampled_from("-+ "), st.integers(1, 4)), max_size=10))
def test_every_old_line_is_followed_to_its_new_place(runs):
    marks = "".join(mark * count for mark, count in runs)
    old, new = ([f"{n}\n" for n, mark in enumerate(marks) if mark != other] for other in "+-")
    [change] = diff.parse("diff --git a/x b/x\n" + "".join(difflib.unified_diff(old, new, "a/x", "b/x")))
    moved = [Edits(change).moved(number) for number in range(1, len(old) + 1)]
    assert moved == [new.index(line) + 1 if line in new else None for line in old]
