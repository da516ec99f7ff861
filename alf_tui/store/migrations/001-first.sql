CREATE TABLE runs (
    key TEXT PRIMARY KEY,
    workflow TEXT NOT NULL,
    target TEXT NOT NULL,
    step TEXT NOT NULL,
    status TEXT NOT NULL,
    data TEXT NOT NULL,
    version INTEGER NOT NULL,
    visit INTEGER NOT NULL,
    state TEXT,
    signal TEXT,
    deadline REAL,
    settled INTEGER NOT NULL,
    lane INTEGER,
    seat TEXT,
    reason TEXT,
    accepts TEXT NOT NULL,
    blockers TEXT NOT NULL,
    card TEXT NOT NULL,
    created REAL NOT NULL,
    updated REAL NOT NULL,
    change INTEGER NOT NULL  -- rises with each write, so that a board rereads only what is new
);
CREATE INDEX runs_by_change ON runs (change);
CREATE INDEX runs_seated ON runs (seat) WHERE seat IS NOT NULL;

CREATE TABLE signals (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    run TEXT,  -- null for the engine itself
    payload TEXT NOT NULL,
    version INTEGER,
    key TEXT UNIQUE,
    sent REAL NOT NULL,
    handled REAL,
    refusal TEXT
);
CREATE INDEX signals_pending ON signals (id) WHERE handled IS NULL;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- names the job's folder, so it is never used again
    run TEXT NOT NULL,
    step TEXT NOT NULL,
    visit INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    seat TEXT NOT NULL,
    role TEXT,
    agent TEXT,
    fresh INTEGER NOT NULL,  -- an agent start: a new conversation
    started REAL NOT NULL,
    ended REAL,
    outcome TEXT,
    cost_usd REAL,
    doing TEXT NOT NULL DEFAULT '',
    copied INTEGER NOT NULL DEFAULT 0,  -- how far its events are in the store
    UNIQUE (run, visit, name)
);
CREATE INDEX jobs_open ON jobs (id) WHERE ended IS NULL;
CREATE INDEX jobs_by_seat ON jobs (seat, id);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    step TEXT NOT NULL,
    text TEXT NOT NULL,
    job INTEGER
);
CREATE INDEX events_by_run ON events (run, id);

-- What the line has found out, apart from any one run: green trees, red bases, agents at a limit.
CREATE TABLE facts (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;

-- The rest serves the stats. Triggers keep it, in the transaction of the write that it sums up, so that no
-- figure has to read the runs' data or the events of their jobs.
-- This index leads with `role`, by which nothing looks a job up: SQLite would prefer it to a run's own.
CREATE INDEX jobs_by_work ON jobs (role, agent, kind, step, fresh, started, ended, outcome, cost_usd);

-- A tracker's ticket, from its first agent call. Once it has landed, another may come under the same key.
CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL,
    builder TEXT,  -- the agent of its last `build`
    calls INTEGER NOT NULL DEFAULT 0,
    starts INTEGER NOT NULL DEFAULT 0,
    rounds INTEGER NOT NULL DEFAULT 0,
    setbacks INTEGER NOT NULL DEFAULT 0,
    drafted REAL,
    fate TEXT,  -- merged or dropped; null while it is open
    landed REAL  -- also when the person built it by hand
);
CREATE UNIQUE INDEX tickets_unlanded ON tickets (run) WHERE landed IS NULL;

CREATE TRIGGER ticket_called AFTER INSERT ON jobs WHEN new.kind = 'agent' BEGIN
    INSERT INTO tickets (run) SELECT key FROM runs WHERE key = new.run AND workflow = 'ticket' AND target != ''
    ON CONFLICT DO NOTHING;
    UPDATE tickets
    SET calls = calls + 1, starts = starts + new.fresh, builder = iif(new.step = 'build', new.agent, builder)
    WHERE run = new.run AND landed IS NULL;
END;

CREATE TRIGGER ticket_reviewed AFTER INSERT ON events
WHEN new.kind = 'outcome' AND new.step = 'review' AND new.text IN ('clean', 'security', 'findings', 'wrong') BEGIN
    UPDATE tickets SET rounds = rounds + 1 WHERE run = new.run AND landed IS NULL;
END;

CREATE TRIGGER ticket_moved AFTER UPDATE ON runs WHEN new.workflow = 'ticket' AND new.target != '' BEGIN
    -- The person may ship work of their own, for which no agent was called.
    INSERT INTO tickets (run)
    SELECT new.key WHERE json_extract(old.card, '$.pr') IS NULL AND json_extract(new.card, '$.pr') IS NOT NULL
    ON CONFLICT DO NOTHING;
    UPDATE tickets SET
        drafted = coalesce(drafted, iif(json_extract(new.card, '$.pr') IS NULL, NULL, new.updated)),
        fate = CASE json_extract(new.card, '$.flag')
            WHEN 'MERGED' THEN iif(json_extract(new.card, '$.pr') IS NULL, 'dropped', 'merged')
            WHEN 'SKIP' THEN 'dropped'
        END,
        landed = iif(json_extract(new.card, '$.flag') = 'MERGED', new.updated, NULL)
    WHERE run = new.key AND landed IS NULL;
END;

-- The events at which work went back or stopped.
CREATE TABLE setbacks (
    event INTEGER PRIMARY KEY,
    run TEXT NOT NULL,
    kind TEXT NOT NULL,  -- rework, correction, park or leak
    step TEXT NOT NULL,
    code TEXT NOT NULL,  -- the outcome or signal, a park's reason, or the stage that a leak names
    agent TEXT  -- the last that was called at this step
);
CREATE INDEX setbacks_by_cause ON setbacks (kind, step, code, agent);

CREATE TRIGGER set_back AFTER INSERT ON events
WHEN new.kind IN ('park', 'leak')
    OR new.kind = 'signal' AND (new.text = 'reject' OR new.text GLOB 'reject:*')
        AND (SELECT workflow FROM runs WHERE key = new.run) IN ('ticket', 'request', 'approval')
    OR new.kind = 'outcome' AND (
        new.text = 'to be corrected'
        OR new.text IN ('failed', 'findings', 'fix', 'undone') AND new.step != 'base'
        AND (SELECT workflow FROM runs WHERE key = new.run) = 'ticket'
    )
BEGIN
    -- An outcome that parks the run leads to no rework, and is counted once, as the park.
    DELETE FROM setbacks WHERE new.kind = 'park' AND event = new.id - 1 AND run = new.run AND kind = 'rework';
    INSERT INTO setbacks VALUES (
        new.id,
        new.run,
        CASE WHEN new.kind IN ('park', 'leak') THEN new.kind
            WHEN new.text = 'to be corrected' THEN 'correction' ELSE 'rework' END,
        new.step,
        lower(trim(substr(new.text, 1, instr(new.text || ':', ':') - 1))),
        (SELECT agent FROM jobs WHERE run = new.run AND step = new.step AND kind = 'agent' ORDER BY visit DESC)
    );
    UPDATE tickets SET setbacks = setbacks + 1 WHERE run = new.run AND landed IS NULL;
END;

-- Each stretch in which a run waited for the person.
CREATE TABLE waits (
    run TEXT NOT NULL,
    flag TEXT NOT NULL,
    since REAL NOT NULL,
    until REAL
);
CREATE UNIQUE INDEX waits_open ON waits (run) WHERE until IS NULL;

CREATE TRIGGER run_begun AFTER INSERT ON runs
WHEN new.status != 'ended' AND json_extract(new.card, '$.flag') IN ('PARK', 'ASK', 'DONE') BEGIN
    INSERT INTO waits VALUES (new.key, json_extract(new.card, '$.flag'), new.updated, NULL);
END;

CREATE TRIGGER run_moved AFTER UPDATE ON runs WHEN new.version != old.version BEGIN
    -- The person is done when they give their command, though the line may take it up only the next day.
    UPDATE waits SET until = max(since, coalesce(
        (SELECT min(sent) FROM signals WHERE handled IS NULL AND run = new.key AND version = old.version),
        new.updated
    )) WHERE run = new.key AND until IS NULL;
    INSERT INTO waits SELECT new.key, json_extract(new.card, '$.flag'), new.updated, NULL
    WHERE new.status != 'ended' AND json_extract(new.card, '$.flag') IN ('PARK', 'ASK', 'DONE');
END;
