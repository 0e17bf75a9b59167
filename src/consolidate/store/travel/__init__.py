"""The records that travel between stores, through `sync` and `import`."""
