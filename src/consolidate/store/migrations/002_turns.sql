CREATE TABLE projects (
    name TEXT PRIMARY KEY,
    root TEXT,
    -- The oldest version of the miner behind any of the project's moments.
    miner INTEGER
) STRICT, WITHOUT ROWID;

CREATE TABLE project_aliases (
    alias TEXT PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- Counts the changes to one topic of a project, so that an agent can tell when it has work.
CREATE TABLE revisions (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    topic TEXT NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (project, topic)
) STRICT, WITHOUT ROWID;

CREATE TABLE progress (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    agent TEXT NOT NULL,
    inputs TEXT NOT NULL,
    PRIMARY KEY (project, agent)
) STRICT, WITHOUT ROWID;

CREATE TABLE transcripts (
    file TEXT NOT NULL,
    -- A file that was read for one project only has not been read for the others.
    scope TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    cursor TEXT,
    PRIMARY KEY (file, scope)
) STRICT, WITHOUT ROWID;

CREATE TABLE turns (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    key TEXT NOT NULL,
    session TEXT NOT NULL,
    turn INTEGER NOT NULL,
    ts TEXT,
    text TEXT NOT NULL,
    agent_said TEXT NOT NULL,
    via TEXT NOT NULL,
    tool TEXT NOT NULL,
    model TEXT,
    input_tokens INTEGER,
    output_tokens INTEGER,
    distance INTEGER NOT NULL,
    PRIMARY KEY (project, key)
) STRICT;
CREATE INDEX turns_by_session ON turns (project, session, turn);
CREATE INDEX turns_by_time ON turns (project, ts);
CREATE INDEX sessionless_turns ON turns (project, ts) WHERE distance = 4;

CREATE TABLE turn_aliases (
    project TEXT NOT NULL,
    alias TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (project, alias),
    FOREIGN KEY (project, key) REFERENCES turns ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_by_turn ON turn_aliases (project, key);

-- What `forget` erased, as digests, so that it is not read again.
CREATE TABLE tombstones (
    subject TEXT NOT NULL,
    digest TEXT NOT NULL,
    origin TEXT NOT NULL,
    length INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (digest, origin)
) STRICT, WITHOUT ROWID;
