"""What the tab key offers, and that it does so in each real shell."""

import re

import pytest
from click.shell_completion import ShellComplete

from alf_tui.cli import _commands, completion
from alf_tui.store import runs
from alf_tui.store.runs import Card, Run, Status
from tests.screens.terminal import Terminal
from tests.support.machine import system


@pytest.fixture
def board(factory, monkeypatch):
    def run(key, flag, *accepts):
        card = Card(title="A title, \x1b[2J\nand more", flag=flag)
        return Run(key, "ticket", "work", "wait", {}, Status.WAITING, accepts=accepts, card=card)

    parked, hostile = run("work/2", "PARK", "unpark"), run("$(touch pwned)/1", "PARK", "unpark")
    runs.save(factory.store, [run("work/1", "DONE", "reject"), parked, run("étagère/1", "DONE"), hostile])
    factory.ticket(1)
    monkeypatch.chdir(factory.repo)
    return factory


def offered(line):
    *words, last = line.split(" ")
    items = ShellComplete(_commands.choose(["--help"]), {}, "alf-tui", "").get_completions(words, last)
    assert all((item.help or "").isprintable() for item in items)
    return [item.value if item.type == "plain" else item.type for item in items]


def test_each_word_is_offered_what_it_can_be(board):
    expected = {
        "re": ["file", "ready", "repair", "retro", "reject", "restack", "review", "resume"],
        "--b": ["--budget"],
        "tickets --l": ["--lanes"],
        "run ": ["file"],
        "plan --risk h": ["high"],
        "show ": ["work/2", "work/1", "étagère/1"],
        "log --all w": ["work/2", "work/1"],
        "unpark ": ["work/2"],
        "approve ": [],
        "unpark work/2 --agent ": ["builder", "judge"],
        "task ex": ["explore"],
    }
    assert {line: offered(line) for line in expected} == expected


def test_a_tab_says_nothing_of_a_fault_and_makes_no_store(factory, monkeypatch):
    monkeypatch.chdir(factory.stage)
    assert offered("show ") == offered("task ") == []
    monkeypatch.chdir(factory.repo)
    factory.write({".alf/config.yaml": "agents: ["})
    assert offered("show ") == offered("unpark 1 --agent ") == []
    assert not factory.project.database.exists()


@pytest.mark.real
@pytest.mark.parametrize(
    ("shell", "options", "first"),
    [
        ("bash", ["--norc"], ""),
        ("zsh", ["-f"], "autoload -U compinit; compinit -u -D; "),
        (
            "fish",
            [
                "--no-config",
            ],
            "",
        ),
    ],
)
def test_the_line_in_the_help_turns_it_on(shell, options, first, board, monkeypatch):
    monkeypatch.setenv("fish_features", "no-query-term")  # this terminal answers no questions
    [line] = re.findall(rf"\S.* completion {shell}.*", completion.command.help)
    typed = {
        "unp\t": "unpark",
        "unpark wo\t--ag\tbu\t": "unpark work/2 --agent builder",
        "run .scr\two\t": "run .scratch/work",
        ".scr\t": ".scratch",
        "task expl\t": "task explore",
    }
    with Terminal([system("setsid"), "-cw", system(shell), *options, "-i"], board.repo) as terminal:
        terminal.press(f"{first}{line}; echo turned\\ on\r", "turned on")
        for keys, completed in typed.items():
            # To the line's start, so that it is echoed and not run.
            terminal.press(f"alf-tui {keys}\x01echo said\\ \r", f"said alf-tui {completed}")
