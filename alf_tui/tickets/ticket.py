"""A ticket, as the line sees it whatever tracker it came from."""

from dataclasses import dataclass

from alf_tui.tickets.traits import NO_TRAITS, Traits


@dataclass(frozen=True)
class Problem:
    """One reason why the readiness gate refuses a ticket."""

    code: str
    message: str


@dataclass(frozen=True)
class Ticket:
    id: str
    title: str
    source: str  # the file that holds it, or its address
    text: str  # what an agent reads: the whole ticket, less the line's own note
    essence: str  # the text less status, labels, ticks, comments and spacing: a change is a real edit
    what: str = ""
    criteria: tuple[str, ...] = ()
    blocked_by: tuple[str, ...] = ()
    done: bool = False
    problems: tuple[Problem, ...] = ()
    traits: Traits = NO_TRAITS
    taken: str = ""  # how somebody else has it, as in "assigned to NAME"

    @property
    def ready(self) -> bool:
        return not self.problems

    def is_spec(self, label: str) -> bool:
        """Whether it is to be planned, and not built."""
        return label.casefold() in self.traits.labels and bool(self.text)
