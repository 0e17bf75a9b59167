CREATE TABLE lessons (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    version INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('active', 'retired', 'undone')),
    personal INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    user_line TEXT,
    PRIMARY KEY (project, id)
) STRICT;
CREATE INDEX user_level_lessons ON lessons (user_line) WHERE user_line IS NOT NULL;

CREATE TABLE lesson_versions (
    project TEXT NOT NULL,
    lesson TEXT NOT NULL,
    version INTEGER NOT NULL,
    text TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (project, lesson, version),
    FOREIGN KEY (project, lesson) REFERENCES lessons ON DELETE CASCADE
) STRICT;

CREATE TABLE placements (
    project TEXT NOT NULL,
    lesson TEXT NOT NULL,
    worktree TEXT NOT NULL,
    path TEXT,
    written TEXT,
    state TEXT NOT NULL CHECK (state IN ('pending', 'written', 'missing')),
    asked INTEGER NOT NULL,
    FOREIGN KEY (project, lesson) REFERENCES lessons ON DELETE CASCADE
) STRICT;
CREATE UNIQUE INDEX one_line_a_file ON placements (project, lesson, worktree, coalesce(path, ''));

-- Files and folders that were created for lessons, and are removed with the last one.
CREATE TABLE made_paths (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    path TEXT NOT NULL,
    PRIMARY KEY (project, path)
) STRICT;

-- What `undo` walks back through.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL,
    at TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
) STRICT;
