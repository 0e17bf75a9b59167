-- What the agents did: commands and paths with secrets removed, and no file's content or output.
CREATE TABLE actions (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    key TEXT NOT NULL,
    session TEXT NOT NULL,
    ts TEXT,
    turn INTEGER,
    place INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    folder TEXT NOT NULL,
    root TEXT NOT NULL,
    branch TEXT,
    ok INTEGER,
    -- The `transcripts` row that it was read from, or the path if that was named, where what an edit added can be looked up.
    file TEXT,
    PRIMARY KEY (project, key)
) STRICT;

-- Every transcript is read again for them.
DELETE FROM transcripts;
