"""The retro."""

WORKFLOWS = ()
WATCHERS = ()
