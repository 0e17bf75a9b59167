#!/bin/sh
# Passes a hook's event on to consolidate-hook. Any exit code but 0 could block the person's work.
#
# All three tools read hooks/hooks.json. Gemini CLI warns of events that it does not know, so the
# others' own events are in hooks/claude-and-codex.json.

if [ -n "${PLUGIN_ROOT:-}" ]; then
    tool=codex
elif [ -n "${CLAUDE_PLUGIN_ROOT:-}" ]; then
    tool=claude-code
else
    tool=gemini
fi

# A tool that an editor starts may lack the folder in which pipx and uv put programs.
PATH=$PATH:$HOME/.local/bin
if command -v consolidate-hook >/dev/null; then
    consolidate-hook "$tool" --plugin
elif [ "${1:-}" = start ]; then
    echo '{"systemMessage": "consolidate: the plugin does nothing until the program consolidate is installed and on PATH. Its README says how."}'
fi
exit 0
