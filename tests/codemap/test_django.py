"""A real project of nearly 3,000 source files, with Python's own parser as the judge."""

import ast
import json
import subprocess

import pytest

from alf_tui.codemap.atlas import CACHE, Atlas
from alf_tui.gates import diff
from alf_tui.project import Project
from seats.repository import Repository
from tests.codemap.real import commit_all, unpack_django
from tests.support.factory import ALF

pytestmark = pytest.mark.real

DEFINING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
KEYWORDS = ("def", "async", "class")


def test_known_definitions_and_callers(tmp_path):
    repo = unpack_django(tmp_path)

    def ask(*args):
        return json.loads(subprocess.check_output([ALF, "map", *args, "--json"], cwd=repo))

    assert ask()["files"]["Python"] > 2000
    found = ask("get_object_or_404")
    assert [(each["file"], each["line"]) for each in found["definitions"]] == [("django/shortcuts.py", 69)]
    assert {"file": "django/contrib/flatpages/views.py", "line": 37} in found["references"]
    assert [each["file"] for each in ask("QuerySet.bulk_create")["definitions"]] == [
        "django/db/models/query.py"
    ]

    project = Project.find(repo)
    repository = Repository(project.checkout, project.git_dir)
    atlas, base = Atlas(repository, project.state / CACHE), repository.resolve("HEAD")

    def compare(view):
        paths = list(repo.glob("django/db/**/*.py"))
        assert len(paths) > 100
        for path in paths:
            nodes, file = list(ast.walk(ast.parse(path.read_bytes()))), view.file(str(path.relative_to(repo)))
            ours = {(d.name, d.line) for d in view.definitions(file) if d.signature.split()[0] in KEYWORDS}
            assert ours == {(node.name, node.lineno) for node in nodes if isinstance(node, DEFINING)}, path
            for call in (node.func for node in nodes if isinstance(node, ast.Call)):
                if isinstance(call, ast.Attribute):
                    assert -call.end_lineno in view.uses(file, call.attr), path
                elif isinstance(call, ast.Name):
                    assert call.lineno in view.uses(file, call.id), path

    atlas.read(base, compare)
    for about, path in {
        "Paginator should allow more orphans than fit on a page": "django/core/paginator.py",
        "Password reset tokens should expire when the email changes": "django/contrib/auth/tokens.py",
        "`slugify` drops underscores": "django/utils/text.py",
    }.items():
        assert path in [line for line in atlas.slice(base, about).split("\n") if line[0] != " "][:3]

    shortcuts = repo / "django/shortcuts.py"
    shortcuts.write_text(shortcuts.read_text().replace("def get_object_or_404(", "def get_or_404("))
    commit_all(repo)
    said = atlas.callers(base, diff.parse(repository.patch(base, "HEAD", 1 << 20)))
    assert "get_object_or_404 (django/shortcuts.py:69), removed or renamed\n" in said
    assert "used at django/contrib/flatpages/views.py:5,37,41 " in said
