ALTER TABLE lessons ADD COLUMN paths TEXT NOT NULL DEFAULT '[]';
-- Set for a line that was adopted where it stands.
ALTER TABLE lessons ADD COLUMN origin TEXT;
ALTER TABLE lessons ADD COLUMN retired_in TEXT;
ALTER TABLE placements ADD COLUMN follows TEXT;

CREATE TABLE dismissed_findings (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    PRIMARY KEY (project, id)
) STRICT;

-- The pairs of lines that a model found for one prompt. The prompt and the lines are digests.
CREATE TABLE audit_replies (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    prompt TEXT NOT NULL,
    pairs TEXT NOT NULL,
    PRIMARY KEY (project, prompt)
) STRICT;
