"""Intake."""

WORKFLOWS = ()
WATCHERS = ()
