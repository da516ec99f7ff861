"""Pure checks of a claim against the repository."""
