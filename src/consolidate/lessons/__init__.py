"""Confirmed rules: the person's verdicts, editing, writing them into files, and their effect."""
