-- None of this is derived: a model was paid for it, so no rebuild touches it.

-- The turns that a model has answered for. They are not sent again.
CREATE TABLE drafted_turns (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    turn_key TEXT NOT NULL,
    PRIMARY KEY (project, turn_key),
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE drafted_rules (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    restates TEXT,
    PRIMARY KEY (project, id)
) STRICT;

CREATE TABLE drafted_evidence (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    rule TEXT NOT NULL,
    turn_key TEXT NOT NULL,
    PRIMARY KEY (project, rule, turn_key),
    FOREIGN KEY (project, rule) REFERENCES drafted_rules ON DELETE CASCADE,
    FOREIGN KEY (project, turn_key) REFERENCES turns ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX drafted_evidence_by_turn ON drafted_evidence (project, turn_key);

-- A rule's wording comes from its turns, so it is forgotten with the last of them.
CREATE TRIGGER drop_unsupported_rule AFTER DELETE ON drafted_evidence
WHEN NOT EXISTS (SELECT 1 FROM drafted_evidence WHERE project = old.project AND rule = old.rule)
BEGIN
    DELETE FROM drafted_rules WHERE project = old.project AND id = old.rule;
END;

-- Has a row once the person has been asked whether their model should draft. They are asked only once.
CREATE TABLE drafting_offer (at TEXT NOT NULL) STRICT;
