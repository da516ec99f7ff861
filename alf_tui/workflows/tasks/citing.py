"""Evidence from the code that a task's agent cites, and that code checks."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field

from alf_tui.forges import markup
from alf_tui.gates import ladder
from alf_tui.workflows.kit import Context
from alf_tui.workflows.ticket.reviewing import tree_of


class Citation(BaseModel):
    file: str = Field(description="Path from the repository's root")
    quote: str = Field(description="A line or two, copied exactly from that file")

    def shown(self) -> str:
        return f"{markup.code(self.file)}: {markup.code(self.quote)}"


def unfounded(context: Context[Any], citations: Iterable[Citation]) -> list[str]:
    """What is wrong with each that is not in the commit that the agent read."""
    tree = tree_of(context.factory, str(context.seat(writes=False).memory.commit))
    claims = (
        ladder.Finding(severity="important", claim="", file=each.file, quote=each.quote) for each in citations
    )
    return [
        f"A citation of {each.file} fails: {flaw}." for each in claims if (flaw := ladder.flaw(each, tree))
    ]
