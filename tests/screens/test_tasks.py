"""The tasks screen, with the real engine; and the terminal's notices."""

from tests.screens.driving import SMALL, running, watching
from tests.screens.terminal import Terminal
from tests.support.factory import ALF, TARGET
from tests.support.tasks import INBOX, verdict


async def choose(person, task):
    await person.press("4")
    await person.sees_row("ratchet", " off ")
    for _ in person.lines:
        if person.selected.startswith(f"│▌{task} "):
            return
        await person.press("j")
    raise AssertionError(person.text)


async def test_a_task_is_given_its_subject_and_its_proposal_is_read(factory):
    factory.configure(tasks={"architecture": {"cron": "0 2 29 2 *"}})
    factory.write({f"{INBOX}/01-ticket.md": "# Header\n\nThe header is off.\n"})
    factory.script("explorer", "any", verdict())
    async with running(factory, None) as person:
        await choose(person, "explore")
        await person.sees_row("explore", " off ", "labelled alf:explore")
        await person.sees_row("architecture", " on ")
        await person.press("enter")
        await person.sees("Start explore now", "a ticket's number")
        await person.press("#", "1", "enter")
        await person.sees("▲ 1 for you", "explore/1-")
        await person.press("space")
        await person.sees("Proposal · ", "What changes", "It is mended", "The header is wrong.", "a approve")
        assert "tickets" not in person.text and "risk" not in person.text and person.text.count("╭") == 1


async def test_a_task_with_no_subject_asks_first(factory):
    async with running(factory, None, SMALL) as person:
        await choose(person, "architecture")
        await person.press("enter")
        await person.sees("Start architecture now?")
        await person.press("y")
        await person.until(lambda: factory.store.query("SELECT 1 FROM runs WHERE workflow = 'architecture'"))


async def test_a_bad_configuration_stays_on_the_screen(factory):
    factory.configure(lanse=2)
    async with running(factory, None) as person:
        await person.press("4")
        await person.sees("The tasks cannot be listed")
        await person.sees_row("│", "lanse")


async def test_the_top_screens_replace_one_another(stage):
    async with watching(stage, SMALL) as person:
        for key in "2343":
            await person.press(key)
            await person.sees("1 Board", "2 Seats", "3 Stats", "4 Tasks")
        await person.press("escape")
        assert person.app.view.TAB == "board"


def test_the_terminal_is_told_of_a_park(factory):
    factory.ticket(1, what="TBD")
    with Terminal([ALF, TARGET], factory.repo) as terminal:
        terminal.until("\x1b]9;alf-tui: work/1 is parked: not_ready\x1b\\\a")
