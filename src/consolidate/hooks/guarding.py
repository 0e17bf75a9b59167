"""Holding the agent to the checks in force: at a prompt, before and after a tool call, and at a stop."""

from __future__ import annotations

from consolidate.checks.hook import Guard
from consolidate.text import repositories
from consolidate.tools.calls import Action, actions_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.hook_files.snapshot import ProjectSnapshot
    from consolidate.hooks.output import HookOutput
    from consolidate.tools.event import Event

# Gemini CLI appends each file that the prompt names with `@`.
_ATTACHED = "--- Content from referenced files ---"


def enforce(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    tool, guard = event.tool, Guard(event.store, project["name"], event.session)
    if not guard.rows:
        return
    if event.name == tool.prompt_event:
        if event.is_main and (typed := _typed(event.prompt)) and (notice := guard.prompt(typed)):
            reply.notices.append(notice)
        return
    if event.name == tool.before_event and (later := _scheduled(event)):
        guard.schedule(_typed(later))
    actions = _actions(event)
    if event.name == tool.after_event:
        ok = tool.succeeded(event)
        for action in actions:
            action.ok = ok
        guard.after(actions, _root(event, project))
        return
    for action in actions:
        action.branch = repositories.branch(action.folder)
    if stop := guard.before(actions, _root(event, project)):
        reply.refusal = stop.reason
        reply.notices.append(stop.notice)


def _actions(event: Event) -> list[Action]:
    if event.name != event.tool.stop_event:
        return actions_of(event.text("tool_name"), event.fields.get("tool_input"), event.folder)
    # Some tools pass another hook's reason on as a prompt, which would start a turn and so a loop.
    is_first_stop = event.is_main and not event.fields.get("stop_hook_active")
    return [Action("stop", folder=event.folder)] if is_first_stop else []


def _scheduled(event: Event) -> str:
    """Return the prompt that a call schedules. It will arrive at the prompt event with no mark."""
    name, arguments = event.text("tool_name").lower(), event.fields.get("tool_input")
    if ("cron" in name or "schedule" in name) and isinstance(arguments, dict):
        return str(arguments.get("prompt") or "")
    return ""


def _root(event: Event, project: ProjectSnapshot) -> str:
    """Return the top of the worktree, by the same way through links as the event's own paths."""
    top = repositories.top_of(repositories.resolve(event.folder)) or project["name"]
    return next(
        (each for each in repositories.lineage(event.folder) if repositories.resolve(each) == top), top
    )


def _typed(prompt: str) -> str:
    """Return what the person typed of a prompt, by the tests that the transcript readers use."""
    from consolidate.sources.injected import pasted_spans, take_apart
    from consolidate.text.spans import complement

    if (message := take_apart([prompt.partition(_ATTACHED)[0]])).reason:
        return ""
    pasted = (part[:2] for part in pasted_spans(message.typed, message))
    return "\n".join(message.typed[start:end] for start, end in complement(pasted, message.typed))
