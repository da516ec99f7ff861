"""The app as a browser gets it. It is a client of the store, and never holds the engine."""

import json
import os
import sys
import threading
import time
from pathlib import Path

from alf_tui.app import AlfApp
from alf_tui.engine.options import Options
from alf_tui.project import Project
from screens.dialog import Overlay
from screens.view import View
from widgets.field import Field


class GuestApp(AlfApp):
    in_browser = True

    def __init__(self, project: Project) -> None:
        super().__init__(project, Options())
        self.attached = self._configured = True
        self._field: Field | None = None

    @property
    def state(self) -> str:
        return super().state if self.client.board.running else "no engine"

    def start_engine(self) -> None:
        """A page may be closed at any moment, so the engine is the server's."""

    def look(self) -> None:
        super().look()
        if not self.screen_stack:
            return
        # A phone's keyboard works badly with a terminal, so the page has a text box to stand in for a field.
        field = self.screen.field if isinstance(self.screen, View | Overlay) else None
        if field is not self._field:
            self._field = field
            self.emit(f"\x1b]7701;{json.dumps(field and field.text)}\x1b\\")


def _end_with(server: int) -> None:
    """Textual does not notice that it was killed, and may hang on the dead pipe if asked to exit."""
    while os.getppid() == server:
        time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    GuestApp(Project.find(Path.cwd())).run()
