"""One SQLite file: its schema, its migrations, and the queries and changes for each kind of record."""
