"""Trackers, where tickets come from, and forges, where drafts go."""
