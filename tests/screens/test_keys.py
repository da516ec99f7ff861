"""The app's own rules, on a store that the test writes."""

import random

import pytest
from rich.cells import cell_len
from textual import events

from alf_tui.errors import Delayed, LineStopped
from alf_tui.store import runs, signals
from alf_tui.store.runs import Reason
from screens import preferences
from tests.screens.driving import LARGE, SMALL, Still, StillEngine, watching
from tests.screens.scene import Stage, finding, task
from widgets import table

ODD = "[/x] [b]漢字🎉 \x1b[2J\x9b"
SPELLED = "[/x] [b]漢字🎉 \\x1b[2J\\x9b"


def sent(stage):
    return [(signal.name, signal.run, signal.payload) for signal in signals.pending(stage.store)]


@pytest.fixture
def slow_eyes(monkeypatch):
    """So that a test on a loaded machine is still within the glance."""
    monkeypatch.setattr(table, "GLANCE_SECONDS", 3600)


async def test_the_selection_stays_on_its_ticket_as_rows_reorder(stage):
    async with watching(stage) as person:
        await person.goes_to("Download page")
        for key in ("export/5", "export/6", "export/7"):
            stage.put(key, "Now parked", "PARK")
        await person.sees("5 need you")
        assert "Download page" in person.selected
        await person.press("x", "y")
        assert sent(stage) == [("cancel", "export/8", {})]


async def test_a_key_does_not_act_on_a_row_that_has_slid_under_the_cursor(stage, slow_eyes):
    async with watching(stage) as person:
        runs.save(stage.store, [stage.run("export/4", "gone", None, status=runs.Status.ENDED)])
        await person.until(lambda: "Scheduled exports" in person.selected)
        await person.press("a")
        await person.sees("only just changed")
        assert sent(stage) == []


async def test_a_change_that_was_read_on_the_rows_own_screen_is_no_surprise_on_the_board(stage, slow_eyes):
    async with watching(stage) as person:
        await person.press("i")
        stage.put("export/4", "Parked again", "PARK")
        await person.sees("Parked again")
        person.app.view._changed = float("-inf")  # they have had the time to read it
        await person.press("escape", "r")
        assert sent(stage) == [("unpark", "export/4", {})]


async def test_a_key_does_not_act_on_a_row_that_came_between_the_cursor_and_its_goal(stage, slow_eyes):
    async with watching(stage) as person:
        stage.put("export/7", "Retry policy", "PARK")
        await person.sees("3 need you")
        await person.press("j", "x", "y")
        assert "Retry policy" in person.selected
        assert sent(stage) == []


async def test_a_key_does_not_act_on_a_row_that_has_just_changed(stage, slow_eyes):
    async with watching(stage) as person:
        stage.change("export/4", reason=Reason("died", "Its worker died."))
        await person.sees("Its worker died.")
        await person.press("r")
        assert sent(stage) == []


async def test_a_dialog_sends_the_version_that_was_read(stage):
    async with watching(stage) as person:
        await person.press("S")
        stage.change("export/4", reason=Reason("died", "Its worker died."))
        await person.until(lambda: person.app.client.board.find("4").version == 1)
        await person.press("y")
        assert [signal.version for signal in signals.pending(stage.store)] == [0]


async def test_text_typed_ahead_or_pasted_is_never_read_as_keys(stage):
    async with watching(stage) as person:
        person.app.post_message(events.Paste("xy"))
        await person.press("R", *"x y q", "left", "backspace", "end")
        person.app.post_message(events.Paste("\r\nnext\rline\x1b[2J"))
        await person.press("enter")
        assert sent(stage) == [("unpark", "export/4", {"note": "x yq\nnext\nline\\x1b[2J"})]


@pytest.mark.parametrize("key", ["x", "S"])
@pytest.mark.parametrize("reflex", ["enter", "escape", "n"])
async def test_a_destructive_key_asks_first(stage, key, reflex):
    async with watching(stage) as person:
        await person.press(key)
        await person.sees("No, leave it")
        await person.press(reflex)
        assert "No, leave it" not in person.text
        assert sent(stage) == []


async def test_a_second_press_sends_nothing_more(stage):
    async with watching(stage) as person:
        await person.press("r", "r")
        assert sent(stage) == [("unpark", "export/4", {})]


async def test_a_key_that_does_not_apply_says_why(stage):
    async with watching(stage, SMALL) as person:
        await person.press("a")
        await person.sees("Approve: export/4 has nothing to approve.")
        await person.press("j", "r")
        await person.sees("Retry: export/plan is not parked.")


@pytest.mark.parametrize(("keys", "answer"), [(["2"], "Monthly"), (["w", *"Week", "enter"], "Week")])
async def test_a_question_is_answered_by_choice_or_in_words(stage, keys, answer):
    asks = {"question": "How often?", "choices": ["Weekly", "Monthly"]}
    stage.put("ask/1", "A request", "ASK", card=asks, accepts=["answer"])
    async with watching(stage) as person:
        await person.goes_to("A request")
        await person.sees("How often?", "• Recommended: Weekly")
        await person.press("w", *keys)
        assert sent(stage) == [("answer", "ask/1", {"text": answer})]


async def test_a_refusal_is_shown_and_the_note_is_not_lost(stage):
    async with watching(stage) as person:
        await person.press("R", *"A long note", "enter")
        runs.save(stage.store, [], handled=[(signals.pending(stage.store)[0], "it has moved on")])
        await person.sees("Refused: it has moved on")
        await person.press("R")
        await person.sees("› A long note")


async def test_a_key_does_not_act_on_a_ticket_that_has_just_taken_the_selected_seat(stage, slow_eyes):
    async with watching(stage) as person:
        await person.press("2")
        stage.job("export/8", "build", "Developer-2", "claude", 1)
        await person.until(lambda: "Download page" in person.selected)
        await person.press("x")
        await person.sees("only just changed")


async def test_one_key_walks_what_needs_the_person_past_a_filter(stage):
    async with watching(stage) as person:
        await person.press("/", *"csv", "enter")
        await person.sees("1 of 9")
        for title in ("Currency rounding", "Scheduled exports", "Currency rounding"):
            await person.press(" ")
            assert title in person.selected
        await person.press("enter", " ")
        await person.sees("medium risk")
        await person.press("escape")
        assert "Scheduled exports" in person.selected


async def test_long_evidence_is_whole_once_the_row_is_opened(stage):
    stage.change("export/4", reason=Reason("gate", "".join(f"line {number}\n" for number in range(500))))
    async with watching(stage) as person:
        await person.press("tab", "G")
        await person.sees("Open the row for the rest")
        await person.press("enter")
        await person.press("G")
        await person.sees("line 499")


async def test_a_page_is_opened_only_at_a_web_address(stage, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    stage.put("export/2", "Local", "DONE", card={"url": "file:///etc/passwd"})
    stage.put("export/3", "Forge", "DONE", card={"url": "https://forge.example/pulls/66", "pr": "66"})
    async with watching(stage) as person:
        for title in ("Local", "Forge"):
            await person.goes_to(title)
            await person.press("o")
        await person.until(lambda: opened)
        assert opened == ["https://forge.example/pulls/66"]


async def test_the_mouse_selects_opens_scrolls_and_presses_hints(stage):
    async with watching(stage, SMALL) as person:
        await person.clicks("Column registry")
        assert "Column registry" in person.selected
        await person.clicks("Column registry", times=2)
        await person.sees("following")
        await person.clicks("1 Board")
        await person.pilot._post_mouse_events([events.MouseScrollUp], offset=(10, 4))
        await person.until(lambda: "Scheduled exports" in person.selected)
        await person.clicks("x cancel")
        await person.clicks("Yes, cancel it")
        assert sent(stage) == [("cancel", "export/plan", {})]


async def test_the_palette_finds_a_command(stage):
    async with watching(stage) as person:
        await person.press("ctrl+p", *"another ag", "enter", "2")
        assert sent(stage) == [("unpark", "export/4", {"agent": "codex"})]


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_outside_text_shows_literally_and_keeps_the_columns_straight(tmp_path, size):
    stage = Stage(tmp_path)
    stage.say(notices=[ODD], agents=[ODD])
    stage.put("t/1", ODD, "PARK", "parked", ODD, {"branch": ODD}, reason=Reason("gate", f"{ODD}\n{ODD}"))
    stage.put("t/2", "plain", "PARK", "parked")
    stage.job("t/1", "build", "Developer", "mine", 10, 5, notes=[("tool", ODD), ("result", ODD)])
    stage.artefact(
        "t/1", "plan.json", {"title": ODD, "text": ODD, "tickets": [task("1", ODD, problems=[ODD])]}
    )
    stage.artefact("t/1", "ticket.md", ODD)
    stage.artefact("t/1", "draft.md", ODD)
    stage.artefact("t/1", "draft.diff", f"diff --git a/{ODD} b/{ODD}\n@@ -0,0 +1 @@\n+{ODD}\n")
    stage.artefact("t/1", "findings.json", [finding("critical", ODD, ODD, 1, "open")])
    async with watching(stage, size) as person:
        starts = {cell_len(line.partition("parked")[0]) for line in person.lines if " PARK " in line}
        assert len(starts) == 1
        for key in ("g", "i", "l", "t", "d", "right", "P", "2", "h"):
            await person.press(key)
            await person.until(lambda: person.text.count(SPELLED) > 1)
            assert all(cell_len(line) == size[0] and line.isprintable() for line in person.lines)


async def test_keys_can_be_rebound(stage):
    preferences.keys_file().parent.mkdir(parents=True)
    preferences.keys_file().write_bytes("\ufeffretry: [x, F5]\r\ncancel:  X \r\n".encode())
    async with watching(stage) as person:
        await person.sees("x retry", "X cancel")
        await person.press("r")
        assert sent(stage) == []
        await person.press("f5")
        assert sent(stage) == [("unpark", "export/4", {})]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("retyr: x", "Did you mean retry?"),
        ("retry: ctrl-r", "ctrl-r is not a key"),
        ("retry: z\ncancel: z", "z is given to both"),
        ("retry: [", "cannot be read"),
        ("- x", "must be lines"),
    ],
)
async def test_a_bad_keymap_is_named_and_the_usual_keys_hold(stage, text, complaint):
    preferences.keys_file().parent.mkdir(parents=True)
    preferences.keys_file().write_text(text)
    async with watching(stage, (300, 48)) as person:
        await person.sees(complaint, "r retry")


async def test_a_theme_is_tried_on_and_kept_only_when_chosen(stage):
    async with watching(stage) as person:
        await person.press("T", *"nord")
        assert person.app.theme == "nord"
        await person.press("escape", "T", *"alf-light", "enter")
        await person.until(preferences.chosen_theme)
    async with watching(stage) as person:
        title = next(part for part in person.segments if "Column registry" in part.text)
        assert sum(title.style.color.triplet) < 200 < 600 < sum(title.style.bgcolor.triplet)


async def test_no_color_leaves_no_colour_and_still_marks_the_selection(stage, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with watching(stage) as person:
        for key in ("g", "?", "escape", "l", "t", "x"):
            await person.press(key)
            colours = [
                each
                for part in person.segments
                if part.style
                for each in (part.style.color, part.style.bgcolor)
            ]
            assert all(colour is None or colour.is_default for colour in colours)
        assert any(part.style.reverse for part in person.segments if "No, leave it" in part.text)


@pytest.mark.parametrize(("seed", "size"), [(1, SMALL), (2, LARGE), (3, (20, 6))])
async def test_any_burst_of_keys_at_any_size_leaves_the_app_standing(stage, seed, size):
    chance = random.Random(seed)
    keys = [
        *"jkgG12iltdPnN/vfz ?:xRhwbrsp",
        "enter",
        "enter",
        "escape",
        "escape",
        "escape",
        "tab",
        "left",
        "right",
        "pagedown",
    ]
    async with watching(stage, size) as person:
        person.app.in_terminal = lambda *args: False
        person.app.leave = lambda stop_workers: None
        for _ in range(12):
            await person.press(*chance.choices(keys, k=12))
        await person.press(*["escape"] * 6)
        await person.pilot.resize_terminal(*LARGE)
        await person.sees("Currency rounding", "TICKET", "NEXT")


async def test_a_blocker_that_is_not_on_the_board_is_named_in_the_pane(stage):
    stage.put("export/7", "Retry policy", None, blockers=["api #12"])
    async with watching(stage, SMALL) as person:
        await person.goes_to("Retry policy")
        await person.sees("api #12 is not on this board")


async def test_a_forges_issue_is_edited_on_its_page(stage, monkeypatch):
    page, opened = "https://forge.example/shop/issues/4", []
    stage.put("export/4", "Currency rounding", "PARK", card={"source": page})
    async with watching(stage) as person:
        monkeypatch.setattr(person.app, "open_url", opened.append)
        monkeypatch.setattr(person.app, "in_terminal", lambda *given: opened.append(given))
        await person.decides("e")
        assert opened == [page]


async def test_a_forge_that_cannot_answer_is_a_message_in_the_preview(stage, monkeypatch):
    def preview(self, target):
        raise Delayed("The forge is at its rate limit.", 0)

    monkeypatch.setattr(Still, "preview", preview)
    monkeypatch.setattr(Still, "targets", lambda self: [])
    async with watching(stage) as person:
        await person.press("s")
        await person.sees("#12, milestone:NAME or label:NAME")
        await person.press(*"#12", "enter")
        await person.sees("│ The forge is at its rate limit.")


async def test_a_stopped_line_gives_its_own_message(stage, monkeypatch):
    def run(self):
        raise LineStopped("The disk is full.")

    monkeypatch.setattr(StillEngine, "run", run)
    async with watching(stage) as person:
        await person.sees("■ The disk is full.  ", "■ stopped")


@pytest.mark.parametrize(
    ("name", "outcome", "mark"),
    [
        ("test", "exit 1", "✗"),
        ("test (without the change)", "exit 1", "✓"),
        ("test (without the change)", "ok", "!"),
    ],
)
async def test_the_check_that_is_meant_to_fail_is_no_failure(stage, name, outcome, mark):
    job = stage.job("export/4", "prove", "Reviewer", None, 20, 5, outcome=outcome)
    stage.store.query("UPDATE jobs SET name = ? WHERE id = ?", name, job)
    async with watching(stage) as person:
        await person.press("l")
        await person.sees(f"{mark} prove · test")
        await person.press("t")
        await person.sees(f"{mark} {name}")
