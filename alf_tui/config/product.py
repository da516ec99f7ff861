"""How to start the product: for the Verifier, and for a preview."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from alf_tui.config.kinds import TEXT, Command, Duration, Or, Section, Words

OFF = "off"
MAX_STATES = 32


def _variable(name: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise ValueError("name the environment variable that sets the flag, such as NEW_CART")
    return name


def _has_off(states: dict[str, str]) -> dict[str, str]:
    if OFF not in states or len(states) < 2:
        raise ValueError('give its value when off and in each other state, as in {off: "0", on: "1"}')
    return states


def _spelt_out(flags: Any) -> Any:
    """A bare name is a switch: empty when it is off, and 1 when it is on."""
    names = [flags] if isinstance(flags, str) else flags
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return {name: {OFF: "", "on": "1"} for name in names}
    return flags


_Flags = Annotated[
    dict[Annotated[str, AfterValidator(_variable)], Annotated[dict[str, str], AfterValidator(_has_off)]],
    BeforeValidator(_spelt_out),
    Or({"type": ["string", "array"], "items": TEXT}),
]


class Verify(Section):
    start: Command | None = Field(
        None,
        description="A server that stays in the foreground. It gets a free port as `$PORT`, and "
        "`HOST=127.0.0.1`. Leave it out for a command-line tool or a library, which the agent "
        "runs itself.",
    )
    patience: Duration = Field(120, description="How long the server may take to listen.")
    flags: _Flags = Field(
        {},
        description="Environment variables. `[A, B]` are switches, empty when off and `1` when on. `{A: "
        '{off: "0", blue: b}}` gives the value in each state, and must have `off`.',
    )
    writes: Words = Field([], description="Committed files that the product itself changes as it is used.")
    journeys: Words = Field([], description="Walked for every target, after its own.")

    def states(self) -> list[dict[str, str]]:
        """Each names a state for every flag: all off, each other state alone, and then all on."""
        off = dict.fromkeys(self.flags, OFF)
        others = {flag: [name for name in states if name != OFF] for flag, states in self.flags.items()}
        alone = [off | {flag: name} for flag, names in others.items() for name in names]
        together = {flag: names[0] for flag, names in others.items()}
        return [off, *alone, *[together] * (len(others) > 1)]

    @model_validator(mode="after")
    def _few_enough(self) -> Verify:
        if len(self.flags) > MAX_STATES or len(self.states()) > MAX_STATES:
            raise ValueError(f"the flags make over {MAX_STATES} states to walk. List only those in progress")
        return self


class Preview(Section):
    start: Command | None = Field(None, description="A server, as under `verify`.")
    deploy: Command | None = Field(
        None,
        description="In place of `start`: a command that ends. The last address that it prints is shown.",
    )
    stop: Command | None = Field(
        None,
        description="Takes the deploy down, and is required with it. Both get a name for the draft as "
        "`$ALF_PREVIEW`, and `stop` gets `$ALF_URL`.",
    )
    credentials: Words = Field(
        [],
        description="Secret variables that these commands may see. So may the draft's code, if they run it.",
    )
    patience: Duration = Field(10 * 60, description="How long it may take to listen, or to deploy.")
    lasts: Duration = Field(30 * 60, description="How long a preview stays up.")
    auto: bool = Field(
        False,
        description="While the line stays up, preview each new draft in turn, and post a deploy's address "
        "on its pull request.",
    )

    @model_validator(mode="after")
    def _one_way(self) -> Preview:
        if bool(self.start) == bool(self.deploy):
            raise ValueError("give either `start`, a server that listens on $PORT, or `deploy`")
        if bool(self.stop) != bool(self.deploy):
            raise ValueError("`deploy` and `stop` go together. If it expires by itself, say `stop: true`")
        return self
