-- The top of the board, in its order, so that the first paint need not wait for the rest.
CREATE INDEX runs_due ON runs (json_extract(card, '$.flag') DESC)
WHERE json_extract(card, '$.flag') IN ('PARK', 'ASK');

-- A run's history without its agents' talk, which may be a thousand times as long.
CREATE INDEX events_told ON events (run, id) WHERE kind NOT IN ('message', 'tool', 'result');

-- A task's last run, among thousands of tickets.
CREATE INDEX runs_by_workflow ON runs (workflow);
