-- When each agent last looked for work. A run that --project or --source narrowed has a scope of its own.
CREATE TABLE runs (
    scope TEXT NOT NULL,
    agent TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (scope, agent)
) STRICT, WITHOUT ROWID;

-- Turns that answered the hook's question. Each is acted on once, so what was undone stays undone.
CREATE TABLE hook_answers (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    turn_key TEXT NOT NULL,
    candidate TEXT NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('accepted', 'rejected', 'held', 'late', 'replaced')),
    at REAL NOT NULL,
    PRIMARY KEY (project, turn_key),
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
