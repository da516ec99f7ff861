"""Squash, stack, join and restack."""
