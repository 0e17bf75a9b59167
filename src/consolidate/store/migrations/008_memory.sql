CREATE TABLE memories (
    -- Never used twice, so that an old answer cannot come to name another memory.
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind = 'note' OR kind = 'correction' OR kind = 'document'),
    content TEXT NOT NULL,
    key TEXT,
    tags TEXT NOT NULL,
    entities TEXT NOT NULL,
    source TEXT,
    context TEXT,
    extra TEXT NOT NULL,
    title TEXT,
    module TEXT,
    source_type TEXT,
    status TEXT NOT NULL CHECK (status = 'active' OR status = 'promoted' OR status = 'archived'),
    reason TEXT,
    successor TEXT,
    merged INTEGER NOT NULL,
    apart INTEGER,
    created_at REAL NOT NULL,
    last_used REAL NOT NULL,
    use_count INTEGER NOT NULL,
    strength REAL NOT NULL,
    decay_model TEXT,
    urgent_at REAL,
    check_at REAL,
    -- Whether cluster-detector and relationship-discovery have seen it.
    clustered INTEGER NOT NULL DEFAULT 0,
    related INTEGER NOT NULL DEFAULT 0,
    UNIQUE (id, project),
    CHECK ((status = 'archived') = (reason IS NOT NULL))
) STRICT;
CREATE INDEX memories_by_project ON memories (project);
CREATE INDEX memories_by_key ON memories (project, key) WHERE key IS NOT NULL;
CREATE INDEX memories_by_successor ON memories (project, successor) WHERE successor IS NOT NULL;
CREATE INDEX chunks_by_source ON memories (project, source) WHERE kind != 'note';
-- Each agent's scan reads one of these, so that it costs what there is to do and not what is stored.
CREATE INDEX memories_to_check ON memories (project, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX memories_by_decay_model ON memories (project, decay_model) WHERE check_at IS NOT NULL;
CREATE INDEX memories_by_urgency ON memories (urgent_at) WHERE urgent_at IS NOT NULL;
CREATE INDEX memories_to_cluster ON memories (project) WHERE NOT clustered AND kind = 'note' AND status != 'archived';
CREATE INDEX memories_to_relate ON memories (project) WHERE NOT related AND kind = 'note' AND status != 'archived';
CREATE INDEX memories_in_use ON memories (project, last_used) WHERE use_count > 0 AND kind = 'note' AND status = 'active';

-- Derived. Marks count as letters, or Indic and Thai words would fall apart.
CREATE VIRTUAL TABLE memory_index USING fts5 (
    words, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co So'"
);
INSERT INTO memory_index (memory_index, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER unindex_memory AFTER DELETE ON memories BEGIN
    DELETE FROM memory_index WHERE rowid = old.number;
END;

-- Derived: the inverted index of upkeep. A key is a hash of the project with an entity or some words.
CREATE TABLE memory_postings (
    key INTEGER NOT NULL,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (key, memory)
) STRICT, WITHOUT ROWID;
CREATE INDEX postings_by_memory ON memory_postings (memory);

CREATE TABLE relations (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    from_memory_id TEXT NOT NULL,
    to_memory_id TEXT NOT NULL,
    relation_type TEXT NOT NULL,
    id TEXT NOT NULL,
    strength REAL NOT NULL,
    confidence REAL,
    reasoning TEXT NOT NULL,
    metadata TEXT NOT NULL,
    created_at REAL NOT NULL,
    UNIQUE (from_memory_id, project, to_memory_id, relation_type),
    FOREIGN KEY (from_memory_id, project) REFERENCES memories (id, project) ON DELETE CASCADE,
    FOREIGN KEY (to_memory_id, project) REFERENCES memories (id, project) ON DELETE CASCADE
) STRICT;
CREATE INDEX relations_by_target ON relations (to_memory_id, project);

-- Every cluster that has been reported, so that none is reported twice.
CREATE TABLE memory_clusters (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    memory_ids TEXT NOT NULL,
    cohesion REAL NOT NULL,
    action TEXT NOT NULL,
    confidence REAL NOT NULL,
    -- A merge that has been neither made nor turned down.
    pending INTEGER NOT NULL,
    PRIMARY KEY (project, id)
) STRICT;
CREATE INDEX merges_to_make ON memory_clusters (project) WHERE pending;

-- What `memories log` shows and `memories undo` takes back. It holds ids, never words.
CREATE TABLE memory_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    action TEXT NOT NULL,
    added TEXT NOT NULL,
    before TEXT NOT NULL,
    links TEXT NOT NULL,
    at TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The files and folders that `ingest` was given, which the indexer keeps following.
CREATE TABLE document_roots (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    path TEXT NOT NULL,
    PRIMARY KEY (project, path)
) STRICT, WITHOUT ROWID;

-- The manifest.
CREATE TABLE documents (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (project, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE vault_notes (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    subject TEXT NOT NULL,
    vault TEXT NOT NULL,
    path TEXT NOT NULL,
    -- A digest of the bytes last written. A file that differs from it has been edited by the person.
    written TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (project, subject)
) STRICT;

-- Recent searches, kept only so that feedback can name one. A search of every project belongs to none.
CREATE TABLE answers (
    id TEXT PRIMARY KEY,
    project TEXT REFERENCES projects ON DELETE CASCADE,
    question TEXT NOT NULL,
    shown TEXT NOT NULL,
    offered TEXT NOT NULL,
    at REAL NOT NULL
) STRICT;
CREATE INDEX answers_by_age ON answers (at);

-- No key to memories: a vote outlives the rebuilding of its chunk, whose id is stable.
CREATE TABLE votes (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    memory_id TEXT NOT NULL,
    answer_id TEXT NOT NULL,
    question TEXT NOT NULL,
    vote INTEGER NOT NULL CHECK (vote = 1 OR vote = -1),
    PRIMARY KEY (project, memory_id, answer_id)
) STRICT;

CREATE TABLE proposed_corrections (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    module TEXT,
    PRIMARY KEY (project, id)
) STRICT;
