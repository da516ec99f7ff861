"""How to start the product: for the Verifier, and for a preview."""

from alf_tui.config.kinds import Command, Section


class Verify(Section):
    start: Command


class Preview(Section):
    start: Command
