CREATE TABLE lessons (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    version INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('active', 'retired', 'undone')),
    personal INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (project, id)
) STRICT;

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
    PRIMARY KEY (project, lesson, worktree),
    FOREIGN KEY (project, lesson) REFERENCES lessons ON DELETE CASCADE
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
