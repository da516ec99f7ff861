"""Where reports come in and are filed, and whose are trusted."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from alf_tui.config.kinds import Duration, Inside, OneOrMore, Section


def source_name(text: str) -> str:
    """One spelling, whether it comes from the configuration, a command or a variable's name."""
    name = re.sub(r"[\s_.-]+", "-", text.lower()).strip("-")
    if not re.fullmatch(r"[a-z0-9-]{1,40}", name):
        raise ValueError("name a source with up to 40 ASCII letters, digits and hyphens, such as sentry")
    return name


class Intake(Section):
    tickets: Inside | None = Field(
        None,
        description="A folder to file reports in. Default: the forge's issues, or `.scratch/intake/issues`"
        " on the local forge.",
    )
    label: Annotated[str, Field(pattern=r"^[^\s,;]([^,;\n]*[^\s,;])?$")] = Field(
        "alf:explore", description="Put on a new or reopened ticket."
    )
    trusted: OneOrMore[Annotated[str, AfterValidator(source_name)]] = Field(
        [], description="The sources whose reports may be built without your word."
    )
    fold: Duration = Field(600, description="How long the count of repeats on a forge's issue may lag.")
    port: Annotated[int, Field(ge=1, le=65535)] | None = Field(
        None, description="Turns the HTTP endpoint on."
    )
    host: Annotated[str, Field(min_length=1)] = Field("127.0.0.1", description="The endpoint's address.")
