"""What is known of each coding tool, one file for each. The prompt hook imports these: keep them light."""

from consolidate.tools.tool import Tool

NAMES = ("claude-code", "codex", "gemini", "opencode", "cursor", "copilot", "specstory", "aider")
"""In the order in which they are searched and listed."""


def named(name: str) -> Tool:
    """Import one description, so that a hook pays only for the tool that called it."""
    tool: Tool = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["Description"]).Description()
    return tool


def every() -> list[Tool]:
    return [named(name) for name in NAMES]


def with_hooks() -> dict[str, Tool]:
    return {tool.name: tool for tool in every() if tool.prompt_event}
