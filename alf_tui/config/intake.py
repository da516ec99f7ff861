"""Where reports come in and are filed, and whose are trusted."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from alf_tui.config.kinds import Duration, Inside, Section, one_or_more


def source_name(text: str) -> str:
    """One spelling, whether it comes from the configuration, a command or a variable's name."""
    name = re.sub(r"[\s_.-]+", "-", text.lower()).strip("-")
    if not re.fullmatch(r"[a-z0-9-]{1,40}", name):
        raise ValueError("name a source with up to 40 ASCII letters, digits and hyphens, such as sentry")
    return name


class Intake(Section):
    tickets: Inside | None = None  # None: the forge's issues, else .scratch/intake/issues
    label: Annotated[str, Field(pattern=r"^[^\s,;]([^,;\n]*[^\s,;])?$")] = "alf:explore"
    # The sources whose reports may be built without a person's word.
    trusted: Annotated[list[Annotated[str, AfterValidator(source_name)]], one_or_more] = []
    fold: Duration = 600  # how long the count on a forge's issue may lag
    port: Annotated[int, Field(ge=1, le=65535)] | None = None  # None: no endpoint
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
