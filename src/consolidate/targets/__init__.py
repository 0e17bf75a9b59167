"""Files outside the store: instruction files, vault notes and git."""
