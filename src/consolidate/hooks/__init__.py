"""The quick entry point that coding tools call. An import contract keeps it light."""
