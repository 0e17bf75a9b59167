"""Keeping a repository one project: its moves, its removed worktrees, merging and exclusion."""
