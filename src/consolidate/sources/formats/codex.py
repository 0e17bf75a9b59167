"""Codex's rollout files, in all three generations."""

import re
from functools import cached_property

from consolidate.records.turns import Distance, Via
from consolidate.sources.files import parse_object
from consolidate.sources.formats.base import (
    RECORD_ENDS,
    Json,
    Lines,
    RecordReader,
    child,
    children,
    labels,
    string,
    texts,
    total,
)
from consolidate.sources.injected import between, typed_parts, without_options
from consolidate.sources.times import parse_time

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_BULK = re.compile(
    rb'\{"timestamp": ?"[^"]*", ?(?:"ordinal": ?\d+, ?)?"type": ?"'
    rb'(?:compacted|world_state|\w+", ?"payload": ?\{"type": ?"'
    rb'(?:reasoning|agent_reasoning|custom_tool_call\w*|exec_\w+|patch_\w+|(function_call_output)))"'
)
_PLAN_APPROVAL = "Implement the plan."
_UUID_LENGTH = 36


class Codex(RecordReader):
    tool = "codex"
    resumes = True

    @classmethod
    def owns(cls, record: Json) -> bool:
        if record.get("type") == "message":
            return any(part.get("type") == "input_text" for part in children(record, "content"))
        if record.get("type") in _ENVELOPES:
            return "payload" in record
        return {"id", "timestamp", "instructions"} <= record.keys() or record.get("record_type") == "state"

    @cached_property
    def _questions(self) -> dict[str, list[Json]]:
        """What the agent has asked and not yet had answered, by call."""
        return {}

    def skim(self, lines: Lines) -> Lines:
        for number, line in lines:
            if "unattended" in self.notes:
                return
            bulk = _BULK.match(line)
            if not (bulk and line.endswith(RECORD_ENDS)) or (bulk[1] and self._questions):
                yield number, line

    def take(self, record: Json) -> None:
        kind, payload, ts = record.get("type"), child(record, "payload"), record.get("timestamp")
        if kind == "session_meta" or (kind is None and "id" in record):
            self._take_header(payload or record)
        if "unattended" in self.notes:
            return
        if kind in ("turn_context", "event_msg") and (turn_id := string(payload, "turn_id")):
            self.notes["turn"] = turn_id
        if kind == "turn_context":
            self.notes["model"] = string(payload, "model")
            self._settle(string(payload, "cwd"))
        elif kind == "event_msg":
            self._take_event(payload, ts)
        elif kind == "response_item":
            self._take_item(payload, ts)
        elif kind == "message" and record.get("role") == "user":
            # Only the oldest generation has no events. In the others this item is a second copy.
            parts = texts(record.get("content"))
            for part in parts:
                if part.startswith("<environment_context>"):
                    self._settle(between(part, "<cwd>", "</cwd>") or "")
            self._say(typed_parts(parts), self.notes.get("started"))
        else:
            self._take_item(record, self.notes.get("started"))

    def _take_header(self, header: Json) -> None:
        # A fork has its own header first, then those of its ancestors. The last names the family.
        self.notes["family"] = string(header, "forked_from_id") or string(header, "id")
        if "session" in self.notes:
            return
        self.notes["session"] = string(header, "id") or self.dialogue.session
        self.notes["started"] = string(header, "timestamp")
        self.note_remote(string(child(header, "git"), "repository_url"))
        self._settle(string(header, "cwd"))
        if header.get("forked_from_id"):
            self.notes["fork"] = ""
        source = header.get("source")
        if (source == "exec" and not self.headless) or "subagent" in (
            source,
            header.get("thread_source"),
            *child(header, "source"),
        ):
            self.notes["unattended"] = ""

    def _settle(self, folder: str) -> None:
        if folder:
            self.notes.setdefault("cwd", folder)
        self.enter_noted()

    def _take_event(self, event: Json, ts: object) -> None:
        match event.get("type"):
            case "user_message":
                self._say(string(event, "message"), ts)
            case "item_completed" if child(event, "item").get("type") == "UserMessage":
                self._say(typed_parts(texts(child(event, "item").get("content"))), ts)
            case "agent_message":
                self._reply(string(event, "message"))
            case "turn_aborted" if event.get("reason") == "interrupted":
                self.dialogue.interrupt()
            case "token_count":
                # The same count is sent again with each change of the rate limits.
                last, running = (
                    child(event, "info", "last_token_usage"),
                    child(event, "info", "total_token_usage"),
                )
                mark = str(total(running, "input_tokens", "output_tokens"))
                if last and (not running or mark != self.notes.get("tokens")):
                    self.notes["tokens"] = mark
                    self.dialogue.usage(total(last, "input_tokens"), total(last, "output_tokens"))
                    self._reply("")

    def _take_item(self, item: Json, ts: object) -> None:
        match item.get("type"):
            case "message" if item.get("role") == "assistant":
                self._reply("\n".join(texts(item.get("content"))))
            case "function_call" if item.get("name") == "request_user_input":
                self._questions[string(item, "call_id")] = children(
                    parse_object(string(item, "arguments")), "questions"
                )
            case "function_call_output" if questions := self._questions.pop(string(item, "call_id"), []):
                answers = child(parse_object("".join(texts(item.get("output")))), "answers")
                for question in questions:
                    if not (question.get("isSecret") or question.get("is_secret")):
                        self._answer(
                            question, texts(child(answers, string(question, "id")).get("answers")), ts
                        )

    def _answer(self, question: Json, answers: list[str], ts: object) -> None:
        options = [*labels(question), "None of the above"]
        own_words = (without_options(answer, options).removeprefix("user_note: ") for answer in answers)
        if text := "\n".join(filter(None, own_words)):
            self.dialogue.agent(string(question, "question"))
            self._say(text, ts, Via.ANSWER)

    def _reply(self, text: str) -> None:
        self.dialogue.agent(text)
        self.dialogue.model(self.notes.get("model", ""))

    def _say(self, text: str, ts: object, via: Via = Via.PROMPT) -> None:
        """A fork gives its copies new times, so a turn is known by its id, or else by what led up to it."""
        if text.strip() == _PLAN_APPROVAL:
            return
        notes, turn_id = self.notes, self.notes.get("turn", "")
        if len(turn_id) >= _UUID_LENGTH and turn_id != notes.get("spoken"):
            identity = turn_id
        else:
            identity = f"{notes.get('family') or self.dialogue.session} {notes.get('previous')}"
            if len(turn_id) >= _UUID_LENGTH and via is Via.PROMPT:
                via = Via.QUEUED
        self.dialogue.distance = Distance.FORK if "fork" in notes else Distance.ORIGINAL
        if key := self.dialogue.person(text, ts=parse_time(ts), identity=identity, via=via):
            notes.update(previous=key, spoken=turn_id)
