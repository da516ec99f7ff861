"""Reading tickets and plans, and their dependency graph."""
