"""Checks: which of an agent's actions break a lesson.

`hook` and what it imports need only the standard library, and tree-sitter once a command has to be parsed.
"""
