-- Moments, vectors and clusters are derived. Only a moment without a turn cannot be rebuilt.
CREATE TABLE moments (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    turn_key TEXT,
    record TEXT NOT NULL,
    PRIMARY KEY (project, id),
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT;
CREATE INDEX moments_by_turn ON moments (project, turn_key);

CREATE TABLE vectors (
    model TEXT NOT NULL,
    text_digest TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (model, text_digest)
) STRICT;

CREATE TABLE clusters (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    size INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX clusters_by_project ON clusters (project, size);

CREATE TABLE candidates (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    headline TEXT NOT NULL,
    rank REAL NOT NULL,
    status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'accepted', 'rejected')),
    created_at TEXT NOT NULL,
    standing TEXT NOT NULL DEFAULT '{}',
    trace TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (project, id)
) STRICT;

-- A copy of each moment with its turn key and span, so that a verdict outlives a rebuild.
-- The owner is a candidate, a lesson, or both under one id. The key gives a moment one owner.
CREATE TABLE evidence (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    moment_id TEXT NOT NULL,
    owner TEXT NOT NULL,
    turn_key TEXT,
    moment TEXT NOT NULL,
    quote TEXT NOT NULL,
    PRIMARY KEY (project, moment_id),
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT;
CREATE INDEX evidence_by_owner ON evidence (project, owner);
CREATE INDEX evidence_by_turn ON evidence (project, turn_key);
