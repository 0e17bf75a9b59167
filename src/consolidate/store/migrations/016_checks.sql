CREATE TABLE checks (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    lesson TEXT NOT NULL,
    definition TEXT NOT NULL,
    mode TEXT NOT NULL CHECK (mode IN ('watch', 'once', 'block')),
    status TEXT NOT NULL CHECK (status IN ('active', 'removed', 'withdrawn')),
    own INTEGER NOT NULL,
    shared INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    changed_at TEXT NOT NULL,
    PRIMARY KEY (project, id),
    FOREIGN KEY (project, lesson) REFERENCES lessons ON DELETE CASCADE
) STRICT;

-- Breaches that the hooks stopped or let through. The check may be a user-level lesson's, from another project.
CREATE TABLE check_events (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    check_id TEXT NOT NULL,
    session TEXT NOT NULL,
    ts TEXT NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('stopped', 'asked', 'allowed')),
    target TEXT NOT NULL,
    PRIMARY KEY (project, check_id, session, ts, outcome, target)
) STRICT, WITHOUT ROWID;

-- What the replay found in each session, before or since the check's lesson.
CREATE TABLE check_counts (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    check_id TEXT NOT NULL,
    session TEXT NOT NULL,
    since INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (project, check_id, session, since)
) STRICT, WITHOUT ROWID;

-- A replay reads only the sessions that have changed, each in order. This index alone tells which have.
CREATE INDEX actions_by_session ON actions (project, session, ts, turn, place, ok);
