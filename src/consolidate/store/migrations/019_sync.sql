-- Derived: the full-text index of turns. A turn has a number once it is in the index.
CREATE TABLE turn_numbers (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    turn_key TEXT NOT NULL,
    UNIQUE (project, turn_key),
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT;
CREATE VIRTUAL TABLE turn_index USING fts5(
    words, content = '', contentless_delete = 1,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co So'"
);
CREATE TRIGGER unindex_turn AFTER DELETE ON turn_numbers BEGIN
    DELETE FROM turn_index WHERE rowid = old.number;
END;
CREATE TRIGGER index_turn_again AFTER UPDATE OF text ON turns WHEN old.text != new.text BEGIN
    DELETE FROM turn_numbers WHERE project = old.project AND turn_key = old.key;
END;

-- How often each changing part of a record has changed, and a digest of the part as it was at that count.
CREATE TABLE record_versions (
    project TEXT REFERENCES projects ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    versions TEXT NOT NULL,
    digests TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX one_version_a_record ON record_versions (kind, key, coalesce(project, ''));

-- What other machines know a project by.
CREATE TABLE project_marks (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    mark TEXT NOT NULL,
    PRIMARY KEY (project, mark)
) STRICT, WITHOUT ROWID;

-- Wordings that were given on another machine without knowledge of the lesson's present one.
CREATE TABLE rival_wordings (
    project TEXT NOT NULL,
    lesson TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (project, lesson, text),
    FOREIGN KEY (project, lesson) REFERENCES lessons ON DELETE CASCADE
) STRICT;
CREATE TRIGGER rewording_ends_rivalry AFTER UPDATE OF version ON lessons WHEN old.version != new.version BEGIN
    DELETE FROM rival_wordings WHERE project = old.project AND lesson = old.id;
END;

-- Lessons that came or changed through a merge, and that this machine's files have yet to follow.
CREATE TABLE arrived_lessons (
    project TEXT NOT NULL,
    lesson TEXT NOT NULL,
    -- Whether it is or was personal, so that git does not bring the change.
    private INTEGER NOT NULL,
    PRIMARY KEY (project, lesson),
    FOREIGN KEY (project, lesson) REFERENCES lessons ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- It has one row.
CREATE TABLE sync_state (
    folder TEXT,
    -- This store's own folder within it, and a digest of the database file that the name was made for.
    machine TEXT,
    place TEXT,
    -- A digest of all that decides what travels. When that changes, store and folder are compared afresh.
    policy TEXT,
    rewrite_due INTEGER NOT NULL DEFAULT 0,
    -- The origins of the tombstones that have come, and whose subjects are yet to be erased here.
    unerased TEXT NOT NULL DEFAULT '[]'
) STRICT;
INSERT INTO sync_state DEFAULT VALUES;

-- The sync folders that this store has left, in which `forget` still cleans its files.
CREATE TABLE former_folders (
    folder TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (folder, machine)
) STRICT, WITHOUT ROWID;

-- The files of the sync folder, as they were when they were last read or written.
CREATE TABLE sync_files (
    file TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    checksum TEXT NOT NULL,
    erasures INTEGER NOT NULL,
    -- Whether some of its records need others that have not come yet.
    waiting INTEGER NOT NULL,
    -- Whether it holds something that was forgotten.
    tainted INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The records that the folder may lack. Triggers fill it while there is a folder. `owner` is a project, or empty.
CREATE TABLE unsent (
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (kind, owner, key)
) STRICT, WITHOUT ROWID;
