"""The real program in a real terminal."""

import sys

from tests.screens.terminal import Terminal
from tests.support.factory import ALF, TARGET

RESTORED = "\x1b[?1049l"


def test_the_editor_gets_the_terminal_and_gives_it_back(factory, program):
    factory.ticket(1, what="TBD")
    program(
        "EDITOR", 'echo "what now?"\nread words\nsed "s/TBD/$words/" "$1" > "$0.new"\ncat "$0.new" > "$1"'
    )
    factory.alf("run", TARGET, expect=3)
    with Terminal([ALF, TARGET], factory.repo) as terminal:
        terminal.until("running")
        terminal.press("e", "what now?")
        terminal.press("Write it.\n", "DONE")
        terminal.quit()
        assert terminal.exit_code() == 0


def test_being_terminated_restores_the_terminal_and_leaves_the_workers(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "built"})
    with Terminal([ALF, TARGET], factory.repo) as terminal:
        terminal.until("waiting for built")
        terminal.process.terminate()
        terminal.until(RESTORED)
        assert terminal.exit_code() == 130
    factory.release("built")
    factory.run()
    assert len(factory.calls("developer", 1)) == 1


def test_a_fault_in_a_screen_does_not_leave_the_engine_holding_the_process(factory):
    broken = "import alf_tui.cli, screens.view; screens.view.View.press = None; alf_tui.cli.main()"
    with Terminal([sys.executable, "-c", broken], factory.repo) as terminal:
        terminal.until("running")
        terminal.press("j", "TypeError")
        assert terminal.exit_code() == 1


def test_what_stopped_the_engine_is_printed_on_the_way_out(factory):
    factory.configure(lanse=2)
    with Terminal([ALF], factory.repo) as terminal:
        terminal.until("stopped")
        terminal.press("q", "alf-tui: .alf/config.yaml, line")
        assert terminal.exit_code() == 2
