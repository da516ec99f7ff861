"""Who holds the engine, as a service, terminals and browsers come and go."""

import re

from alf_tui.store import signals
from alf_tui.web.guest import GuestApp
from tests.screens.driving import Person
from tests.screens.terminal import Terminal
from tests.support.factory import ALF, TARGET, eventually
from tests.support.machine import ROOT
from tests.support.serving import serving

UNIT = dict(re.findall(r"^(\w+)=(.*)$", (ROOT / "docs/remote.md").read_text(), re.M))
WAITS = "takes over when that ends"


def holder(factory):
    board = factory.board()
    return board.running and board.line.pid


def test_the_unit_restarts_without_losing_a_worker_though_a_terminal_is_attached(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "built"})
    assert UNIT["ExecStart"].split()[1:3] == ["run", "--watch"]
    with factory.running("--watch") as service:
        factory.reached("built")
        with Terminal([ALF], factory.repo) as terminal:
            terminal.until("attached")
            service.terminate()
            assert service.wait(60) == int(UNIT["SuccessExitStatus"])
            terminal.until("running")
            eventually(lambda: holder(factory) == terminal.process.pid)
            with factory.running("--watch") as restarted:
                eventually(lambda: WAITS in (factory.stage / "engine.log").read_text())
                terminal.process.terminate()
                terminal.exit_code()
                eventually(lambda: holder(factory) == restarted.pid)
                factory.release("built")
                factory.wait_for(1, "DONE")
    assert len(factory.calls("developer", 1)) == 1


def test_a_bad_configuration_is_not_tried_again(factory):
    factory.configure(lanse=2)
    factory.alf("run", "--watch", expect=int(UNIT["RestartPreventExitStatus"]))
    factory.alf("serve", "--port", "0", expect=int(UNIT["RestartPreventExitStatus"]))


def test_serve_hands_its_target_to_a_running_engine_and_takes_over_from_it(factory):
    factory.ticket(1)
    with factory.running(target="--watch") as service:
        eventually(lambda: holder(factory) == service.pid)
        with serving(factory, TARGET) as served:
            factory.wait_for(1, "DONE")
            assert holder(factory) == service.pid
            service.kill()
            eventually(lambda: holder(factory) == served.process.pid)


async def test_a_browser_never_takes_the_engine_and_opens_no_shell_or_editor(factory):
    factory.ticket(1, what="TBD")
    factory.run(expect=3)
    app = GuestApp(factory.project)
    async with app.run_test(size=(120, 40)) as pilot:
        person = Person(app, pilot)
        await person.sees("no engine", "PARK")
        for name in ("take_over", "edit", "configure", "suspend"):
            assert "this is a browser" in app.view.why_not(name)
        await person.decides("r")
        assert signals.pending(factory.store) and not app.workers and not holder(factory)
