"""The MCP server, through which a coding agent reads lessons, drafts rules and uses the memory."""
