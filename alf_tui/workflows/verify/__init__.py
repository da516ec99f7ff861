"""The Verifier."""

WORKFLOWS = ()
WATCHERS = ()
