"""Where reports are filed, and whose are trusted."""

from alf_tui.config.kinds import Inside, Section, Words


class Intake(Section):
    tickets: Inside | None = None  # None: the forge's issues, else .scratch/intake/issues
    label: str = "alf:explore"
    trusted: Words = []  # sources whose reports may be built without a person's word
