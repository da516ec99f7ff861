"""SQLite: runs, signals, events, and the queries that views read."""
