"""The languages on the map. Adding one takes a wheel, a query file and a row here."""

from typing import NamedTuple


class Language(NamedTuple):
    family: str  # those of one family can use each other's definitions
    wheel: str
    grammar: str  # the wheel's function that gives it
    queries: tuple[str, ...]
    suffixes: tuple[str, ...]
    indexes: tuple[str, ...] = ()  # files that stand for their folder
    packages: bool = False  # the files of a folder see each other without an import


_INDEX = ("index.js", "index.jsx", "index.mjs", "index.ts", "index.tsx")
_JAVASCRIPT, _TYPESCRIPT = ("ecmascript", "javascript"), ("ecmascript", "typescript")

LANGUAGES = {
    "Python": Language("py", "tree_sitter_python", "language", ("python",), ("py", "pyi"), ("__init__.py",)),
    "JavaScript": Language(
        "js", "tree_sitter_javascript", "language", _JAVASCRIPT, ("js", "jsx", "mjs", "cjs"), _INDEX
    ),
    "TypeScript": Language(
        "js", "tree_sitter_typescript", "language_typescript", _TYPESCRIPT, ("ts", "mts", "cts"), _INDEX
    ),
    "TSX": Language("js", "tree_sitter_typescript", "language_tsx", _TYPESCRIPT, ("tsx",), _INDEX),
    "Go": Language("go", "tree_sitter_go", "language", ("go",), ("go",), packages=True),
    "Rust": Language("rs", "tree_sitter_rust", "language", ("rust",), ("rs",), ("mod.rs", "lib.rs")),
    "Java": Language("java", "tree_sitter_java", "language", ("java",), ("java",), packages=True),
}
_BY_SUFFIX = {suffix: name for name, language in LANGUAGES.items() for suffix in language.suffixes}


def language_of(path: str) -> str | None:
    """None for a file that does not belong on the map."""
    stem, _, suffix = path.rpartition(".")
    if not stem or stem.endswith(".min") or "/node_modules/" in f"/{stem}":
        return None
    return _BY_SUFFIX.get(suffix)
