"""Every example and link in the manual holds.

The first run, the guide's workflow, the service and the key reference have tests of their own.
"""

import re
import shlex
from urllib.parse import urlsplit

import click
import pytest
import yaml
from jsonschema import Draft202012Validator

from alf_tui.cli import _commands
from alf_tui.config.load import parse
from alf_tui.forges.files import open_files
from alf_tui.project import Project
from alf_tui.workflows import kit, own
from alf_tui.workflows.registry import WORKFLOWS
from screens import catalogue, preferences
from screens.actions import actions_of
from tests.docs import reference
from tests.docs.pages import PAGES, blocks, spans, tokens

_AGENTS = "agents: {opus: {cli: claude}, codex: {cli: codex}}\n"  # which a part of a file may refer to


def name(page):
    return page.name


@pytest.mark.parametrize("page", reference.MADE, ids=name)
def test_a_reference_is_of_the_code_as_it_is(page):
    assert reference.text(page) == page.read_text(), "Run `make screenshot`."


@pytest.mark.parametrize("block", blocks("yaml"), ids=str)
def test_yaml_is_taken_by_what_reads_it(block, tmp_path):
    if block.page.name == "keys.md":
        preferences.keys_file().parent.mkdir(parents=True)
        preferences.keys_file().write_text(block.text)
        screens = [actions_of(catalogue.screen_class(each)) for each in catalogue.NAMES]
        assert set(preferences.read_keymap(screens)) >= set(yaml.safe_load(block.text))
    elif re.match(r"# [\w./-]+\.yml", block.text):  # another program's file
        assert yaml.safe_load(block.text)
    else:
        given = reference.as_an_editor_reads(block.text)
        Draft202012Validator(reference.SCHEMA).validate(given)
        parse(_AGENTS * ("agents" not in given) + block.text, Project(tmp_path, tmp_path / ".git", tmp_path))


@pytest.mark.parametrize("block", blocks("markdown"), ids=str)
def test_a_ticket_or_a_plan_passes_the_gate(block, tmp_path):
    for number in (1, 2):
        (tmp_path / f"0{number}-blocker.md").write_text("# A blocker\n\nStatus: done\n")
    tasks = len(re.findall("^#+ Task ", block.text, re.M))
    (path := tmp_path / ("plan.md" if tasks else "03-example.md")).write_text(block.text)
    assert [ticket.problems for ticket in open_files(path).read().tickets] == [()] * (tasks or 1)


@pytest.mark.parametrize("block", blocks("python", "py"), ids=str)
def test_python_loads(block, tmp_path):
    if "WORKFLOW =" in block.text:
        assert own.load(own.Source(tmp_path / "example.py", block.text.encode()), WORKFLOWS)
    else:
        exec(block.text, dict(vars(kit)))


def command_lines(page):
    """What follows `alf-tui` in each piece of code."""
    code = [span.content for span in spans(page, "code_inline")]
    code += [
        line for block in blocks("sh", "console", "ini", pages=[page]) for line in block.text.splitlines()
    ]
    for line in code:
        if found := re.search(r"(?:^|^\$ |&& |bin/|\$\()alf-tui (.*?)(?: #| [&|]|\)\"|$)", line):
            yield found[1]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_command_line_parses(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "backup.log").touch()
    for line in command_lines(page):
        # A synopsis has its optional parts in brackets, and capitals for what the reader fills in.
        words = [re.sub("^[NX]$", "1", word) for word in shlex.split(re.sub(r"[\[\]]", "", line))]
        words = [word for word in words if word not in ("--help", "COMMAND")]
        command = _commands.choose(words)
        if isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        elif words and not words[0].startswith("-"):
            assert re.search("[/:#.]|^TARGET$", words[0]), f"{words[0]} is neither a command nor a target"
        try:
            with command.make_context("alf-tui", list(words)) as parsed:
                assert not parsed.args, line
        except click.MissingParameter:
            assert not words, line  # a command may be named alone
        except click.UsageError as error:
            pytest.fail(f"alf-tui {line}: {error.format_message()}")


def anchors(page):
    found = tokens(page)
    titles = (found[index + 1].content for index, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    given = [span.attrs["href"] for span in spans(page, "link_open")]
    given += [span.attrs["src"] for span in spans(page, "image")]
    for link in map(urlsplit, given):
        if not link.scheme:
            yield (page.parent / link.path).resolve() if link.path else page, link.fragment


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_link_leads_somewhere(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert set(others) - {path for path, _ in links(readme)} == set()
