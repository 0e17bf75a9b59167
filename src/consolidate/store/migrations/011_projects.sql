-- An identity without a path. It is random until a remote or a first commit is known.
ALTER TABLE projects ADD COLUMN id TEXT;
UPDATE projects SET id = 'local-' || lower(hex(randomblob(8)));

-- Each clone of a project that has been seen on this machine, as it was then.
CREATE TABLE checkouts (
    root TEXT PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    -- Survives a rename of the folder, and no copy or clone.
    stamp TEXT,
    -- The origin remote.
    alias TEXT,
    first_commit TEXT,
    -- Whether there were commits, so that git is asked for the first one only once.
    started INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Branches, commits and remotes that transcripts recorded, and digests of the projects to keep it apart from.
CREATE TABLE project_hints (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (project, kind, text)
) STRICT, WITHOUT ROWID;

-- Digests of a repository's stamp and of the pattern that excluded it, so that moving it does not let it in.
CREATE TABLE excluded_checkouts (
    stamp TEXT NOT NULL,
    pattern TEXT NOT NULL,
    PRIMARY KEY (stamp, pattern)
) STRICT, WITHOUT ROWID;

-- What `undo` needs to take a merge back. `session` and `turn_key` let `forget` reach a row.
CREATE TABLE merged_rows (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    entry INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    -- The project that was merged.
    name TEXT NOT NULL,
    table_name TEXT NOT NULL,
    action TEXT NOT NULL CHECK (action IN ('moved', 'added', 'dropped', 'replaced')),
    -- The key of a row that was moved or added, or the whole of one that was dropped or replaced.
    row TEXT NOT NULL,
    session TEXT,
    turn_key TEXT,
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT;
CREATE INDEX merged_rows_by_entry ON merged_rows (entry);
CREATE INDEX merged_rows_by_turn ON merged_rows (project, turn_key);
