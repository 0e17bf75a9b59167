-- The parts of stored turns that nobody typed. The turns keep their text, so a wrong judgement loses nothing.
CREATE TABLE untyped_parts (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    turn_key TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    reason TEXT NOT NULL,
    passage TEXT,
    -- 1 if the transcript said so, and 0 if it was worked out from the stored turns.
    marked INTEGER NOT NULL,
    PRIMARY KEY (project, turn_key, marked, start, reason),
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- The person's answers on whether a recurring passage is their own.
CREATE TABLE passages (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    owned INTEGER NOT NULL,
    PRIMARY KEY (project, id)
) STRICT, WITHOUT ROWID;

-- The parts that do not count. A passage that the person owns counts, even where they pasted it.
CREATE VIEW uncounted_parts AS
SELECT * FROM untyped_parts AS part WHERE reason NOT IN ('stored', 'pasted') OR NOT EXISTS (
    SELECT 1 FROM untyped_parts AS copy JOIN passages ON passages.project = copy.project AND id = copy.passage
    WHERE owned AND copy.project = part.project AND copy.turn_key = part.turn_key
        AND copy.start < part.end AND part.start < copy.end);

-- The turns of which something counts.
CREATE VIEW typed_turns AS
SELECT * FROM turns WHERE NOT EXISTS (
    SELECT 1 FROM uncounted_parts AS part
    WHERE part.project = turns.project AND turn_key = key AND start = 0 AND end >= length(text));

-- Messages that the readers left out, for counting. It holds nothing that was said, and names no project.
CREATE TABLE left_out (key TEXT PRIMARY KEY, tool TEXT NOT NULL, reason TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- A claim passes over the issues of projects that a run does not cover.
ALTER TABLE issues ADD COLUMN project TEXT;
UPDATE issues SET project = (
    SELECT name FROM projects WHERE name IN (payload ->> 'project', payload ->> 'rebuild', item));

-- The readers find more than they did, so every transcript is read again.
DELETE FROM transcripts;
