"""In each language a library is changed, and its user is found through an import."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alf_tui.codemap.extract import extract
from alf_tui.codemap.imports import modules
from alf_tui.codemap.languages import LANGUAGES

SCRIPT = (
    "export class Cart {\n  total() {\n    return 1;\n  }\n}\nexport const price = () => {\n  return 2;\n};\n"
)
SCRIPT_USER = 'import {Cart, price} from "../shop/cart.js";\n// price\nnew Cart().total();\nprice("total");\n'
# The library and its user; then where `total` and `price` are defined.
SAMPLES = {
    "py": (
        "shop/cart.py",
        "class Cart:\n    def total(self):\n        return 1\n\n\ndef price():\n    return 2\n",
        "app/pay.py",
        "from shop.cart import Cart, price\n# price\nCart().total()\nprice('total', total=1)\n",
    ),
    **{end: (f"shop/cart.{end}", SCRIPT, f"app/pay.{end}", SCRIPT_USER) for end in ("js", "ts")},
    "tsx": ("shop/cart.ts", SCRIPT, "app/pay.tsx", SCRIPT_USER.replace('price("total")', "<b>{price()}</b>")),
    "go": (
        "shop/cart.go",
        "package shop\nfunc (c *Cart[T]) total() int {\n\treturn 1\n}\n\nfunc price() int {\n\treturn 2\n}\n",
        "app/pay.go",
        'package app\nimport "example.com/m/shop" // price\nfunc pay() { c.total()\n\tshop.price() }\n',
    ),
    "rs": (
        "src/shop/cart.rs",
        "impl<T> Cart<T> {\n    fn total(&self) -> u8 {\n        return 1;\n    }\n}\n"
        "pub fn price() -> u8 {\n    return 2;\n}\n",
        "src/pay.rs",
        "use crate::shop::{cart::{Cart, price}};\n// price\n"
        'fn pay() { c.total();\nprintln!("{}", price()); }\n',
    ),
    "java": (
        "src/main/java/org/shop/Cart.java",
        "package org.shop; class Cart {\n  int total() {\n    return 1;\n  }\n\n"
        "  static int price() {\n    return 2;\n  }\n}\n",
        "src/main/java/org/app/Pay.java",
        "import static org.shop.Cart.price;\n// price\nclass Pay { void pay() { c.total();\nprice(); } }\n",
    ),
}


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "bom"]
)
@pytest.mark.parametrize("language", SAMPLES)
def test_definitions_references_and_callers(mapped, language, saved):
    library, code, user, use = SAMPLES[language]
    mapped.commit({library: saved(code), user: saved(use)})
    lines = [4] if language == "go" else [1, 4]
    assert mapped.find("Cart.total") == ([f"{library}:2"], [f"{user}:3"])
    assert mapped.find("price") == ([f"{library}:6"], [f"{user}:{line}" for line in lines])

    said = mapped.callers({library: saved(code.replace("return ", "return 7 + "))}).split("\n")
    assert said[:4] == [
        f"Cart.total ({library}:2), changed",
        f"  used at {user}:3",
        f"{'Cart.' * (language == 'java')}price ({library}:6), changed",
        f"  used at {user}:{','.join(map(str, lines))}",
    ]
    assert said[4:] == [f"{library}, modified", f"  imported at {user}:{2 if language == 'go' else 1}"]


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        (
            "Python",
            "A, B = 1, 2\nclass C:\n    d: int = 1\n    async def e(self):\n"
            "        x = 1\n        def f(): ...\n",
            "variable A, variable B, class C, field C.d, method C.e, local e.f",
        ),
        ("Python", "def (:\n\ndef größe(): ...\n", "function größe"),
        (
            "JavaScript",
            "const a = require('a'), B = 1; exports.c = function () {}; class D { #e() {} f = 1 }",
            "variable B, function c, class D, method D.#e, field D.f",
        ),
        (
            "TypeScript",
            "interface A { b(): void; c: T }\ntype D = A\nenum E {}\nnamespace F { export function g() {} }",
            "class A, method A.b, field A.c, type D, class E, module F, function F.g",
        ),
        (
            "Go",
            "package p\ntype A struct{ B int }\ntype C interface{ D() }\nconst (\nE = 1\n)\nvar F, G int\n",
            "class A, field A.B, class C, method C.D, variable E, variable F, variable G",
        ),
        (
            "Rust",
            "enum A { B } trait C { fn d(); } mod e { const F: u8 = 1; } macro_rules! g { () => {} }",
            "class A, field A.B, class C, method C.d, module e, variable e.F, function g",
        ),
        (
            "Java",
            "record A(int x) {} enum B { C } interface D { int E = 1; void f(); }",
            "class A, class B, field B.C, class D, field D.E, method D.f",
        ),
    ],
)
def test_kinds_of_definition(language, source, expected):
    rows = json.loads(extract(language, source.encode()).definitions)
    assert ", ".join(f"{row[1]} {'.'.join(filter(None, [row[5], row[0]]))}" for row in rows) == expected


@pytest.mark.parametrize(
    ("family", "text", "expected"),
    [
        ("py", "import a.b as c, d", "a/b d"),
        ("py", "from ..a import (b as c,  # import x\n d,)", "../a ../a/b ../a/d"),
        ("py", "from . import important", ". ./important"),
        ("py", "from fromage import *", "fromage"),
        ("js", "'@/lib/a/index.ts'", "lib/a"),
        ("rs", "std::{fs, io}", ""),
    ],
)
def test_imports(family, text, expected):
    assert list(modules(family, text)) == expected.split()


PIECES = [*"{}()[]<>.,:;=*@#'\"`\n\t é\x1b", "::", " a", " import ", "from ", "use ", "class ", "def ", "fn "]


@given(
    st.sampled_from(list(LANGUAGES)),
    st.sampled_from([sample[at] for sample in SAMPLES.values() for at in (1, 3)]),
    st.integers(0, 100),
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
)
def test_broken_source_gives_only_names_that_are_on_their_lines(language, source, at, noise):
    source = source[:at] + noise + source[at:]
    parsed, lines = extract(language, source.encode()), source.split("\n")
    places = [(row[0], row[2]) for row in json.loads(parsed.definitions) if row[1] != "impl"]
    places += [(name, abs(line)) for name, found in json.loads(parsed.uses).items() for line in found]
    assert all(name in lines[line - 1] for name, line in places)
