-- A project's rules as they last compiled, with the gate's verdict.
CREATE TABLE rulebooks (
    project TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    record TEXT NOT NULL,
    packed BLOB NOT NULL
) STRICT;

-- Apart from the rulebook, which can be erased and compiled again.
CREATE TABLE rewrite_modes (
    project TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    mode TEXT NOT NULL CHECK (mode IN ('off', 'shadow', 'apply')),
    reminders TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Differences, since whole copies would grow with the square of the number of lessons.
CREATE TABLE rule_history (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    version INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (project, version)
) STRICT;

CREATE TABLE rewrites (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    session TEXT NOT NULL,
    ts TEXT,
    turn_key TEXT,
    original TEXT NOT NULL,
    -- The proposal is the original followed by this.
    added TEXT NOT NULL,
    was_sent INTEGER NOT NULL,
    record TEXT NOT NULL,
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT;
CREATE INDEX rewrites_by_session ON rewrites (project, session);
CREATE INDEX rewrites_by_turn ON rewrites (project, turn_key);

-- What the auditor has raised with the person, so that an issue they closed is not filed again.
CREATE TABLE rule_flags (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    item TEXT NOT NULL,
    PRIMARY KEY (project, item)
) STRICT, WITHOUT ROWID;
