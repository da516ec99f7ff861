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
