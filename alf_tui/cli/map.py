"""`alf-tui map`: the code map."""

import json
import sys
from collections import Counter
from itertools import groupby

import click

from alf_tui.errors import Exit, UsageError
from seats.text import one_line
lazy from alf_tui.codemap.atlas import CACHE, Atlas
lazy from alf_tui.codemap.facts import MapError
lazy from alf_tui.codemap.outline import outline
lazy from alf_tui.codemap.symbols import find
lazy from alf_tui.codemap.view import View
lazy from alf_tui.project import Project
lazy from seats.repository import Repository

_OUTLINE = 6000  # characters, as in a prompt

Answer = tuple[dict[str, object], list[str]]  # as JSON, and as lines


@click.command("map")
@click.argument("symbol", required=False, help="A name, Class.name or module.name. Case counts.")
@click.option("--about", metavar="TEXT", help="Outline what an agent is shown for this ticket or request.")
@click.option("--at", default="HEAD", metavar="COMMIT", help="Map this branch or commit, not HEAD.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(symbol: str | None, about: str | None, at: str, as_json: bool) -> None:
    """Show where SYMBOL is defined and used, or an outline of the code.

    It maps the last commit, so edits that are not committed do not show.
    """
    if symbol is not None and about is not None:
        raise UsageError("Give a SYMBOL or --about, not both.")
    project = Project.find()
    repository = Repository(project.checkout, project.git_dir)
    # A linked worktree has a HEAD of its own, which the common git directory does not give.
    own = project.checkout / ".git"
    git = repository.git.but(git_dir=own) if own.is_file() else repository.git
    ask = ("rev-parse", "-q", "--verify", "--end-of-options", f"{at}^{{commit}}")
    if not (commit := git.attempt(*ask, ok=(0, 1, 128))[1].strip()):
        remedy = "Make a first commit" if at == "HEAD" else "Give --at a branch, a tag or a commit"
        raise UsageError(f"There is no commit {at} to map. {remedy}.")
    try:
        document, lines = Atlas(repository, project.state / CACHE).read(
            commit, lambda view: _overview(view, about or "") if symbol is None else _symbol(view, symbol)
        )
    except MapError as error:
        click.echo(f"alf-tui: The code map cannot be built: {one_line(str(error), 500)}", err=True)
        sys.exit(Exit.FAILED)
    if as_json:
        click.echo(json.dumps({**document, "commit": commit}))
    elif lines:
        click.echo("\n".join(lines))
    else:
        sought = "No source file in a known language is" if symbol is None else f"{one_line(symbol)} is not"
        click.echo(f"{sought} on the map of {commit[:7]}. Only what is committed is mapped.", err=True)


def _symbol(view: View, symbol: str) -> Answer:
    definitions, references = find(view, symbol)
    lines = ["Defined"] if definitions else []
    for path, each in definitions:
        within = f"  (in {each.owner})" if each.owner else ""
        lines.append(f"  {one_line(path, 500)}:{each.line}  {one_line(each.signature + within)}")
    lines += ["Used"] if references else []
    for path, places in groupby(references, lambda place: place[0]):
        lines.append(f"  {one_line(path, 500)}:{', '.join(str(line) for _, line in places)}")
    return {
        "definitions": [
            {
                "file": path,
                "line": each.line,
                "kind": each.kind,
                "name": each.title,
                "signature": each.signature,
            }
            for path, each in definitions
        ],
        "references": [{"file": path, "line": line} for path, line in references],
    }, lines


def _overview(view: View, about: str) -> Answer:
    files, skipped, definitions = Counter[str](), Counter[str](), 0
    for language, why, count, size in view.census():
        (skipped if why else files)[why or language] += count
        definitions += size
    text = outline(view, about, _OUTLINE)
    counts = [
        f"{label}: " + ", ".join(f"{count:,} {name}" for name, count in counted.most_common())
        for label, counted in (("Files", files), ("Skipped", skipped))
        if counted
    ]
    document = {"files": files, "skipped": skipped, "definition_count": definitions, "outline": text}
    return document, [*counts, f"Definitions: {definitions:,}", "", text] if counts else []
