"""The line on a runner."""

WATCHERS = ()
