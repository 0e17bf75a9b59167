-- The version of the masking that every row has been through. It has one row.
CREATE TABLE masking (
    version INTEGER NOT NULL,
    -- False while unmasked copies of rows may linger in the file or its log.
    purged INTEGER NOT NULL
) STRICT;
INSERT INTO masking VALUES (0, 1);
