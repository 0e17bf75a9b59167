"""The coding tools that run hooks, and their names for the events."""

SESSION_START = "SessionStart"
SESSION_END = "SessionEnd"
PROMPT_EVENTS = {"claude-code": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent"}
