"""A preview of a draft."""

WORKFLOWS = ()
WATCHERS = ()
