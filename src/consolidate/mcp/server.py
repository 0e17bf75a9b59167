"""The tools that a coding agent can call. None of them makes a rule: only the person does."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context as CallContext
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from consolidate import tools
from consolidate.core import issues
from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.totals import totals
from consolidate.core.workspace import current_project
from consolidate.errors import ConsolidateError
from consolidate.lessons import editing, verdicts
from consolidate.lessons.replies import candidate_reply, lesson_reply
from consolidate.memory import notes
from consolidate.memory.search import history, queries
from consolidate.mining.drafting import leasing
from consolidate.records.candidates import Candidate
from consolidate.records.lessons import LessonStatus
from consolidate.service import health
from consolidate.text.terminal import shorten

Opener = Callable[..., AbstractContextManager[Context]]
"""Opens the workspace, and takes `create`."""

PAGE_CHARACTERS = 30_000
"""Claude Code warns above 10,000 tokens of a tool's output."""
QUOTES = 3

_INSTRUCTIONS = """\
consolidate finds the instructions that this person keeps repeating to coding agents, and keeps their notes.
When asked to draft their rules: call next_packet, do what its prompt says, hand the result to submit_packet, and \
repeat until no packet is left. Then call ask_person. Drafts become candidates, and only the person turns a \
candidate into a rule."""
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)

Offset = Annotated[int, Field(ge=0, description="Where to start: the `next_offset` of the page before.")]


class SubmittedRule(BaseModel):
    rule: str = Field(description="One imperative sentence.")
    evidence: list[int] = Field(description="The numbers of the packet's messages that state it.")
    known: str = Field(default="none", description="The id of the known rule that it restates, or `none`.")
    supersedes: list[int] = Field(default=[], description="Only if the packet's prompt asks for it.")


class Tools:
    """Each call opens the store anew: calls run on threads of their own, and the server outlives upgrades."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener

    def list_lessons(self, call: CallContext, offset: Offset = 0) -> Reply:
        """List the rules that the person has confirmed for this project."""
        with self._workspace() as context:
            active = [each for each in editing.list_lessons(context) if each.status is LessonStatus.ACTIVE]
            return _page(
                "lessons",
                (lesson_reply(context, each) for each in active[offset:]),
                offset,
                len(active),
                _room(call),
            )

    def list_candidates(self, call: CallContext, offset: Offset = 0) -> Reply:
        """List the possible rules that wait for the person's yes or no, best first. They are not rules yet."""
        with self._workspace() as context:
            found = verdicts.list_candidates(context)
        return _page("candidates", map(_brief, found[offset:]), offset, len(found), _room(call))

    def status(self) -> Reply:
        """Show each agent's queue, whether the scheduler runs, and recent faults of the hooks."""
        with self._workspace() as context:
            return {"agents": issues.count_issues(context)} | health.status_reply(context)

    def next_packet(self, call: CallContext) -> Reply:
        """Find or draft the person's rules: lease a batch of their past messages.

        Do what its `prompt` says, give the rules to submit_packet, and call this again until `issue` is null.
        Then call ask_person.
        """
        with self._workspace() as context:
            if leased := leasing.next_packet(context, _most_bytes(call)):
                # The prompt holds the messages already.
                step = "Give that JSON's rules to submit_packet."
                return {"issue": leased.issue, "prompt": leased.prompt, "next": step}
            if totals(context).turns:
                step = "No packet is free. Now call ask_person."
            else:
                step = "No transcripts have been read yet: `consolidate run --all` does that."
            return {"issue": None, "next": step}

    def submit_packet(self, issue: int, rules: list[SubmittedRule]) -> Reply:
        """Hand in the rules drafted from a leased packet, or an empty list. Then call next_packet again."""
        reply = json.dumps({"rules": [rule.model_dump() for rule in rules]})
        with self._workspace() as context:
            submitted = leasing.submit_packet(context, issue, reply)
        if submitted.note:
            raise ToolError(submitted.note)
        if submitted.promotion and submitted.promotion.failures:
            raise ToolError(
                f"The drafts are saved, but not yet ranked: {submitted.promotion.failures[0].cause}"
            )
        return submitted.as_json()

    def ask_person(self) -> Reply:
        """Have the possible rules put to the person, one by one, in this session. End your turn after this call.

        They answer by typing. You cannot answer for them, and must not write the rules to any file yourself.
        """
        with self._workspace() as context:
            waiting = len(verdicts.list_candidates(context))
        step = (
            "End your turn. Tell the person to answer the question that consolidate shows, or to type `rule next` "
            "for one. If none shows then, this tool has no hooks, and `consolidate review` in a terminal asks them."
        )
        return {
            "open": waiting,
            "next": step if waiting else "Tell the person that no possible rule is waiting.",
        }

    def remember(
        self,
        text: str,
        tags: list[str] | None = None,
        entities: list[str] | None = None,
        key: Annotated[
            str | None, Field(description="Makes it a fact that supersedes the last with this key.")
        ] = None,
    ) -> Reply:
        """Save a note about this project, for `search` to find later. A note is not a rule, and fades unless used."""
        with self._workspace(create=True) as context:
            saved = notes.remember(
                context, text, tags=tags or (), entities=entities or (), key=key, source="mcp"
            )
            return notes.memory_reply(context, saved)

    def search(self, call: CallContext, query: str, limit: int = queries.DEFAULT_LIMIT) -> Reply:
        """Search this project's notes, facts, corrections and documents."""
        with self._workspace() as context:
            answer = queries.search(context, query, limit=limit)
        reply = queries.answer_reply(answer)
        room = _room(call) // max(1, len(answer.hits))
        for result in reply["results"]:
            if len(result["text"]) > room:
                result["text"] = result["text"][:room] + "…"
        return reply | ({"notes": answer.notes} if answer.notes else {})

    def history(self, call: CallContext, query: str, limit: int = queries.DEFAULT_LIMIT) -> Reply:
        """Look up what the person has typed in this project's past sessions, such as what was decided and when."""
        with self._workspace() as context:
            # Outside any project it would search them all, which only the person may ask for.
            found = history.history(context, query, limit=limit) if current_project(context) else []
        return {"results": history.brief_replies(found, query, _room(call))}

    @contextmanager
    def _workspace(self, *, create: bool = False) -> Iterator[Context]:
        try:
            with self._opener(create=create) as context:
                yield context
        except ConsolidateError as error:
            # The SDK shows the model this kind of error only.
            raise ToolError(str(error)) from error


def build_server(opener: Opener) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "consolidate", instructions=_INSTRUCTIONS, version=version("consolidate-agents"), log_level="WARNING"
    )
    ours = Tools(opener)
    searches = (ours.search, ours.history)
    for reading in (ours.list_lessons, ours.list_candidates, ours.status, *searches, ours.ask_person):
        server.add_tool(reading, annotations=_READS)
    for adding in (ours.next_packet, ours.submit_packet, ours.remember):
        server.add_tool(adding, annotations=_ADDS)
    return server


def _most_bytes(call: CallContext) -> int | None:
    """Return how much text the calling tool passes on to its model. Past that, it cuts out the middle."""
    client = params.client_info.name.lower() if (params := call.session.client_params) else ""
    return next(
        (tool.mcp_bytes for tool in tools.every() if tool.mcp_client and tool.mcp_client in client), None
    )


def _room(call: CallContext) -> int:
    return min(PAGE_CHARACTERS, _most_bytes(call) or PAGE_CHARACTERS)


def _brief(candidate: Candidate) -> Reply:
    reply = candidate_reply(candidate)
    del reply["moment_ids"]
    reply["evidence"] = [
        each | {"quote": shorten(each["quote"], 300)} for each in reply["evidence"][-QUOTES:]
    ]
    return reply


def _page(name: str, rows: Iterable[Reply], offset: int, total: int, room: int) -> Reply:
    page: list[Reply] = []
    for row in rows:
        if (room := room - len(json.dumps(row, indent=2))) < 0 and page:
            break
        page.append(row)
    end = offset + len(page)
    return {name: page, "total": total, "next_offset": end if end < total else None}
