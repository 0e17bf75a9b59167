-- How plainly the person showed that they want a drafted rule, by the model's own word. NULL if it gave none.
ALTER TABLE drafted_rules ADD COLUMN sure INTEGER CHECK (sure BETWEEN 0 AND 100);
