"""The marks on text that we write, by which no reader takes it for something that the person typed."""

CONTEXT_MARKER = "[consolidate]"
"""Starts all that is added to a prompt or a session."""
DRAFT_MARKER = "[consolidate:draft]"
"""Starts every prompt to a chat model, since a coding tool may keep that in a transcript."""
