-- A merging pass destroys nothing: a rule that it joined, reworded or parted stays, and names its successor.
ALTER TABLE drafted_rules ADD COLUMN merged_into TEXT;
ALTER TABLE drafted_rules ADD COLUMN superseded_by TEXT;

-- The drafted rules and lessons that a merging pass has been shown. Only others call for another pass.
CREATE TABLE merge_shown (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    PRIMARY KEY (project, id)
) STRICT, WITHOUT ROWID;

-- The person's answers to "may this model draft?". They hold on this machine only.
CREATE TABLE drafting_consent (
    occasion TEXT NOT NULL CHECK (occasion IN ('terminal', 'background')),
    model TEXT NOT NULL,
    project TEXT REFERENCES projects ON DELETE CASCADE,
    UNIQUE (occasion, project)
) STRICT;

-- Whoever was asked before and has drafted nothing said no. A yes was for one run and for less, so it is asked anew.
INSERT INTO drafting_consent
SELECT 'terminal', '', NULL FROM drafting_offer WHERE NOT EXISTS (SELECT 1 FROM drafted_turns) LIMIT 1;
DROP TABLE drafting_offer;

-- What drafting in the background has cost lately, for its weekly cap.
CREATE TABLE drafting_spend (at REAL NOT NULL, tokens INTEGER NOT NULL) STRICT;
