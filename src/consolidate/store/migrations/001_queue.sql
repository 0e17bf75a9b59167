CREATE TABLE migrations (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE issues (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    item TEXT NOT NULL,
    payload TEXT NOT NULL,
    labels TEXT NOT NULL,
    priority INTEGER NOT NULL CHECK (priority BETWEEN 0 AND 4),
    -- The place in line. It folds waiting into priority, so that no sweep has to age the issues.
    due REAL NOT NULL,
    -- Spelled out because SQLite builds a temporary table for a longer IN list on every write.
    status TEXT NOT NULL DEFAULT 'open'
        CHECK (status = 'open' OR status = 'in_progress' OR status = 'blocked' OR status = 'closed'),
    created_at REAL NOT NULL,
    ready_at REAL NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    lapses INTEGER NOT NULL DEFAULT 0,
    -- New input arrived during the current claim, so closing opens the issue again.
    renewed INTEGER NOT NULL DEFAULT 0,
    -- Counts the claims. A worker may commit only while the count is still the one it was given.
    lease INTEGER NOT NULL DEFAULT 0,
    lease_until REAL,
    worker TEXT,
    result TEXT,
    error TEXT,
    -- One JSON array a line: time, event, detail. Kept in the row to spare each commit a page.
    history TEXT NOT NULL,
    CHECK ((status = 'in_progress') = (lease_until IS NOT NULL))
) STRICT;

CREATE UNIQUE INDEX one_unfinished_issue ON issues (agent, item) WHERE status != 'closed';
CREATE INDEX issues_in_line ON issues (agent, status, due) WHERE status != 'closed';
CREATE INDEX issues_for_the_person ON issues (item) WHERE agent = 'person';

CREATE TABLE dependencies (
    issue INTEGER NOT NULL,
    needs INTEGER NOT NULL,
    PRIMARY KEY (issue, needs)
) STRICT, WITHOUT ROWID;

CREATE TABLE admissions (agent TEXT NOT NULL, at REAL NOT NULL) STRICT;
CREATE INDEX admissions_in_window ON admissions (agent, at);
