-- Rows with the same answer are one entry of the journal: one `undo` takes them back together.
ALTER TABLE journal ADD COLUMN answer TEXT;
