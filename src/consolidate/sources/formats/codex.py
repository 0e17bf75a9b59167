"""Codex's rollout files, in all three generations."""

from functools import cached_property

from consolidate.records.turns import Distance, Omission, Via
from consolidate.sources.conduct import Conduct
from consolidate.sources.dialogue import without_spacing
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
from consolidate.sources.injected import between, without_options
from consolidate.sources.times import parse_time
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_BULK = lazy(
    rb'\{"timestamp": ?"[^"]*", ?(?:"ordinal": ?\d+, ?)?"type": ?"'
    rb'(?:compacted|world_state|\w+", ?"payload": ?\{"type": ?"'
    rb'(?:reasoning|agent_reasoning|exec_\w+|patch_\w+|(custom_tool_call\w*|function_call_output)))"'
)
_PLAN_APPROVAL = "Implement the plan."
_IMPORTED = "external-import-turn-"
_AUTOMATION = "Automation:"
_OWN_WORDS = "user_note:"
_UUID_LENGTH = 36
_FAILURES = (
    *(
        "Script failed",
        "apply_patch verification failed",
        "aborted",
        "exec command rejected",
        "patch rejected",
    ),
    "Command blocked by",
)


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
            if "subagent" in self.notes and not self.dialogue.conduct:
                return
            bulk = _BULK.match(line)
            if not (bulk and line.endswith(RECORD_ENDS)) or (
                bulk[1] and (self._questions or self.dialogue.conduct)
            ):
                yield number, line

    def take(self, record: Json) -> None:
        kind, payload, ts = record.get("type"), child(record, "payload"), record.get("timestamp")
        if kind == "session_meta" or (kind is None and "id" in record):
            self._take_header(payload or record)
        if self.dialogue.conduct:
            self._take_call(payload or record, ts or self.notes.get("started"), self.dialogue.conduct)
        if "subagent" in self.notes:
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
        elif kind == "retained_context" and payload.get("type") == "verified_answer":
            self._take_verified(payload, ts)
        elif kind == "message" and record.get("role") == "user":
            # Only the oldest generation has no events. In the others this item is a second copy.
            parts = texts(record.get("content"))
            for part in parts:
                if part.startswith("<environment_context>"):
                    self._settle(between(part, "<cwd>", "</cwd>") or "")
            self._say(parts, self.notes.get("started"))
        else:
            self._take_item(record, self.notes.get("started"))

    def _take_call(self, item: Json, ts: object, conduct: Conduct) -> None:
        call, kind = string(item, "call_id"), string(item, "type")
        conduct.branch = self.notes.get("branch", "")
        if kind in ("function_call", "custom_tool_call", "local_shell_call"):
            arguments = item.get("input") or item.get("action") or parse_object(string(item, "arguments"))
            conduct.call(
                call, string(item, "name") or "shell", arguments, ts, subagent="subagent" in self.notes
            )
        elif kind.endswith("_call_output") and conduct.awaits(call):
            output = "\n".join(texts(item.get("output")))
            conduct.result(call, not output.startswith(_FAILURES), output)

    def _take_header(self, header: Json) -> None:
        # A fork has its own header first, then those of its ancestors. The last names the family.
        self.notes["family"] = string(header, "forked_from_id") or string(header, "id")
        if "session" in self.notes:
            return
        parent = string(child(header, "source", "subagent", "thread_spawn"), "parent_thread_id")
        self.notes["session"] = parent or string(header, "id") or self.dialogue.session
        self.notes["branch"] = string(child(header, "git"), "branch")
        self.notes["started"] = string(header, "timestamp")
        self.note_remote(string(child(header, "git"), "repository_url"))
        self._settle(string(header, "cwd"))
        self.dialogue.work_on(self.notes["branch"], string(child(header, "git"), "commit_hash"))
        if header.get("forked_from_id"):
            self.notes["fork"] = ""
        sources = (header.get("source"), header.get("thread_source"), *child(header, "source"))
        self.notes.update((kind, "") for kind in ("subagent", "exec", "automation") if kind in sources)

    def _settle(self, folder: str) -> None:
        if folder:
            self.notes.setdefault("cwd", folder)
        self.enter_noted()

    def _take_event(self, event: Json, ts: object) -> None:
        match event.get("type"):
            case "user_message":
                self._say([string(event, "message")], ts)
            case "item_completed" if child(event, "item").get("type") == "UserMessage":
                self._say(texts(child(event, "item").get("content")), ts)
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
                    given = texts(child(answers, string(question, "id")).get("answers"))
                    options = [*labels(question), "None of the above"]
                    typed = (without_options(answer, options).removeprefix(_OWN_WORDS) for answer in given)
                    self._answer(string(item, "call_id"), question, "\n".join(filter(None, typed)), ts)

    def _take_verified(self, record: Json, ts: object) -> None:
        """An answer is filed here too, or only here. What comes before the note is an option that was ticked."""
        call = string(record, "call_id")
        asked = self._questions.get(call, [])
        if not any(map(_is_secret, asked)):
            for question in children(record, "questions"):
                self._answer(call, question, string(question, "answer").partition(_OWN_WORDS)[2], ts)

    def _answer(self, call: str, question: Json, text: str, ts: object) -> None:
        answered = f"answered {digest(call, without_spacing(text))}"
        if text.strip() and not _is_secret(question) and answered not in self.notes:
            self.notes[answered] = ""
            self.dialogue.agent(string(question, "question"))
            self._say([text], ts, Via.ANSWER)

    def _reply(self, text: str) -> None:
        self.dialogue.agent(text)
        self.dialogue.model(self.notes.get("model", ""))

    def _say(self, parts: list[str], ts: object, via: Via = Via.PROMPT) -> None:
        """A fork gives its copies new times, so a turn is known by its id, or else by what led up to it."""
        notes, turn_id = self.notes, self.notes.get("turn", "")
        if len(turn_id) >= _UUID_LENGTH and turn_id != notes.get("spoken"):
            identity = turn_id
        else:
            identity = f"{notes.get('family') or self.dialogue.session} {notes.get('previous')}"
            if len(turn_id) >= _UUID_LENGTH and via is Via.PROMPT:
                via = Via.QUEUED
        self.dialogue.distance = Distance.FORK if "fork" in notes else Distance.ORIGINAL
        reason = self._untyped("\n".join(parts).strip(), turn_id)
        if key := self.dialogue.person(parts, ts=parse_time(ts), identity=identity, via=via, reason=reason):
            notes.update(previous=key, spoken=turn_id)

    def _untyped(self, text: str, turn_id: str) -> Omission | None:
        if text == _PLAN_APPROVAL:
            return Omission.PLAN
        if turn_id.startswith(_IMPORTED):
            return Omission.IMPORTED
        # A schedule opens its thread, and the person may then type in it.
        is_scheduled = "automation" in self.notes and (
            "opened" not in self.notes or text.startswith(_AUTOMATION)
        )
        self.notes["opened"] = ""
        return Omission.HEADLESS if is_scheduled or "exec" in self.notes else None


def _is_secret(question: Json) -> bool:
    return bool(question.get("isSecret") or question.get("is_secret"))
