"""Finding out whether the product starts, long before the Verifier or a preview needs it to."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from alf_tui.branches.work import Base
from alf_tui.config.product import OFF
from alf_tui.engine import servers
from alf_tui.engine.context import Context


def stand_up(context: Context[Any]) -> Iterator[tuple[bool | None, str]]:
    """Each configured server, on the base branch. A failure is no fault: the tickets may yet build it."""
    factory, trunk = context.factory, context.factory.trunk
    verify, preview = factory.config.verify, factory.config.preview
    context.data.work.base = Base(name=trunk.name, commit=trunk.tip())
    for name, config in (("verify", verify), ("preview", preview)):
        if not (config and config.start):
            continue
        context.run = replace(context.run, visit=context.run.visit + 1)  # a visit has one server
        flags = verify.flags if verify and config is verify else {}
        try:
            server = servers.start(
                context,
                config.start,
                patience=config.patience,
                lasts=1,
                env={flag: states[OFF] for flag, states in flags.items()},
                credentials=preview.credentials if preview and config is preview else (),
            )
        finally:
            servers.end(factory, context.key)
        if server.address:
            yield True, f"{name}.start listens: {config.start}"
        else:
            yield None, f"{name}.start, on {trunk.name}: {server.trouble}"
