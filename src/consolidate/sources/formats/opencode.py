"""opencode's sessions, as an export or as the JSON tree of older versions."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from consolidate.records.turns import Distance, Omission, Via
from consolidate.sources.conduct import Conduct
from consolidate.sources.dialogue import Dialogue
from consolidate.sources.files import BadRecordError, parse_json, read_whole
from consolidate.sources.formats.base import Json, RecordReader, child, children, labels, string, texts, total
from consolidate.sources.injected import without_options
from consolidate.sources.times import parse_time

Message = tuple[Json, list[Json]]
"""A message's own fields, and its parts."""

_FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "


class Opencode(RecordReader):
    tool = "opencode"

    @classmethod
    def owns(cls, record: Json) -> bool:
        if "messages" in record:
            return "id" in child(record, "info")
        return "id" in record and "time" in record and bool({"directory", "projectID"} & record.keys())

    def take(self, record: Json) -> None:
        if "messages" in record:
            messages = [
                (child(item, "info"), children(item, "parts")) for item in children(record, "messages")
            ]
            take_session(self.dialogue, child(record, "info"), messages)
        else:
            take_session(self.dialogue, record, self._stored_messages(record))

    def _stored_messages(self, session: Json) -> Iterator[Message]:
        for message in sorted(self._stored("message", session), key=lambda m: (_created(m), string(m, "id"))):
            yield message, self._stored("part", message)

    def _stored(self, kind: str, owner: Json) -> list[Json]:
        storage = self.path.absolute().parent.parent.parent
        found = []
        for file in sorted((storage / kind / Path(string(owner, "id")).name).glob("*.json")):
            try:
                found.append(parse_json(read_whole(file)))
            except BadRecordError as error:
                self.dialogue.skipped.append((None, f"{file.relative_to(storage)}: {error}"))
        return [item for item in found if isinstance(item, dict)]


def take_session(dialogue: Dialogue, session: Json, messages: Iterable[Message]) -> None:
    parent = string(session, "parentID")
    if parent and not dialogue.conduct:
        return
    dialogue.session = parent or string(session, "id")
    if folder := string(session, "directory"):
        dialogue.work_in(folder)
    # `opencode run` has nobody to answer the agent's questions, so it denies them.
    denied = [
        rule.get("permission") for rule in children(session, "permission") if rule.get("action") == "deny"
    ]
    scripted = Omission.HEADLESS if "question" in denied else None
    for message, parts in messages:
        # A fork copies messages under new ids, with their old times.
        created = _created(message)
        dialogue.distance = Distance.FORK if created < _created(session) else Distance.ORIGINAL
        words = [
            string(p, "text")
            for p in parts
            if p.get("type") == "text" and not (p.get("synthetic") or p.get("ignored"))
        ]
        if dialogue.conduct:
            _take_calls(dialogue.conduct, parts, created, subagent=bool(parent))
        if parent:
            continue
        if message.get("role") == "user":
            _say(dialogue, words, created, "", Via.PROMPT, reason=scripted)
        elif message.get("role") == "assistant" and message.get("summary") is not True:
            _take_reply(dialogue, message, "\n".join(words))
            for part in parts:
                _take_tool(dialogue, part, created)


def _take_calls(conduct: Conduct, parts: list[Json], created: int, *, subagent: bool) -> None:
    for part in parts:
        if state := child(part, "state"):
            call, name = (
                string(part, "callID") or string(part, "id"),
                string(part, "tool") or string(part, "name"),
            )
            conduct.call(call, name, state.get("input"), created or None, subagent=subagent)
            if state.get("status") in ("completed", "error"):
                conduct.result(
                    call, state["status"] == "completed" and not child(state, "metadata").get("exit")
                )


def _take_reply(dialogue: Dialogue, message: Json, text: str) -> None:
    tokens = child(message, "tokens")
    dialogue.agent(text)
    dialogue.model(string(message, "modelID") or string(child(message, "model"), "id"))
    dialogue.usage(
        total(tokens, "input") + total(child(tokens, "cache"), "read", "write"),
        total(tokens, "output", "reasoning"),
    )
    if child(message, "error").get("name") == "MessageAbortedError":
        dialogue.interrupt()


def _take_tool(dialogue: Dialogue, part: Json, created: int) -> None:
    state = child(part, "state")
    error = (string(state, "error") or string(child(state, "error"), "message")).removeprefix("Error: ")
    if error.startswith(_FEEDBACK):
        _say(dialogue, error.removeprefix(_FEEDBACK), created, "rejection", Via.REJECTION)
    answers = child(state, "metadata").get("answers")
    if "question" in (part.get("tool"), part.get("name")) and isinstance(answers, list):
        for place, (question, answer) in enumerate(
            zip(children(child(state, "input"), "questions"), answers, strict=False)
        ):
            text = without_options(", ".join(texts(answer)), labels(question))
            _say(dialogue, text, created, f"answer {place}", Via.ANSWER, string(question, "question"))


def _say(
    dialogue: Dialogue,
    text: str | list[str],
    created: int,
    place: str,
    via: Via,
    asked: str = "",
    reason: Omission | None = None,
) -> None:
    dialogue.person(
        text,
        ts=parse_time(created or None),
        identity=f"{created} {place}" if created else None,
        via=via,
        asked=asked,
        reason=reason,
    )


def _created(record: Json) -> int:
    return total(child(record, "time"), "created")
