"""Refusing, with a reason, the commands that are never an agent's to run."""
