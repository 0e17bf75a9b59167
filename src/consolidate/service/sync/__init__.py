"""Keeping a person's stores in step: the merge that `sync` and `import` share, and the sync folder."""
