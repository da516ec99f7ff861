"""States and their legal moves, the scheduler, and the three kinds of step."""
