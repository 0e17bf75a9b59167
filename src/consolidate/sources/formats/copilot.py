"""Copilot CLI's event logs."""

import re
from functools import cached_property, partial

from consolidate.records.turns import Omission, Via
from consolidate.sources import files
from consolidate.sources.conduct import Conduct
from consolidate.sources.files import open_utf8, parse_object
from consolidate.sources.formats.base import Json, RecordReader, child, string, total
from consolidate.sources.injected import is_command
from consolidate.sources.times import parse_time
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy

_HEADLESS = "You are running in non-interactive mode"
# What stands in the place of /review, /fleet and /research.
_COMMAND_LABEL = lazy(r"^(?:Review|Fleet deployed|Researching): ", re.MULTILINE)
_ANSWER = "User responded: "
_FEEDBACK = "The user rejected this tool call. User feedback: "
_CANNED_FEEDBACK = "The user denied permission."


class Copilot(RecordReader):
    tool = "copilot"
    resumes = True

    @classmethod
    def owns(cls, record: Json) -> bool:
        return (
            record.get("type") in ("session.start", "user.message", "assistant.message") and "data" in record
        )

    def take(self, record: Json) -> None:
        data, dialogue = child(record, "data"), self.dialogue
        if "session" not in self.notes:
            self._start(data if record.get("type") == "session.start" else {})
        if dialogue.conduct:
            self._take_call(record, data, dialogue.conduct)
        # A subagent's events share the file.
        match None if record.get("agentId") else record.get("type"):
            case "user.message":
                via = Via.QUEUED if data.get("delivery") in ("steering", "queued") else Via.PROMPT
                self._say(record, string(data, "content"), via, self._untyped(data))
            case "assistant.message":
                dialogue.agent(string(data, "content"))
                dialogue.model(string(data, "model"))
                dialogue.usage(0, total(data, "outputTokens"))
            case "tool.execution_start" if data.get("toolName") == "ask_user":
                self.notes["question"] = string(data, "toolCallId")
                dialogue.agent(string(child(data, "arguments"), "question"))
            case "tool.execution_complete":
                self._take_result(record, data)
            case "hook.end" if reason := string(child(data, "output"), "reason"):
                self.notes["hook"] = digest(reason)
            case "abort":
                dialogue.interrupt()
            case "session.shutdown":
                metrics = child(data, "modelMetrics")
                dialogue.usage(
                    sum(total(child(metrics, model, "usage"), "inputTokens") for model in metrics), 0
                )

    def _take_call(self, record: Json, data: Json, conduct: Conduct) -> None:
        call, conduct.branch = string(data, "toolCallId"), self.notes.get("branch", "")
        match record.get("type"):
            case "session.context_changed":
                self.notes["branch"] = string(data, "branch")
            case "tool.execution_start":
                conduct.call(
                    *(call, string(data, "toolName"), data.get("arguments"), record.get("timestamp")),
                    folder=self.notes.get("shell", ""),
                    subagent=bool(record.get("agentId")),
                )
            case "tool.execution_complete":
                conduct.result(
                    call, data.get("success") is not False, string(child(data, "result"), "content")
                )

    def _start(self, data: Json) -> None:
        unnamed = self.path.absolute().parent.name if self.path.stem == "events" else self.path.stem
        self.notes["session"] = string(data, "sessionId") or unnamed
        context = child(data, "context")
        self.notes.update(branch=string(context, "branch"), shell=string(context, "cwd"))
        if folder := string(context, "gitRoot") or string(context, "cwd"):
            self.notes["cwd"] = folder
        if (host := string(context, "repositoryHost")) and (repository := string(context, "repository")):
            self.note_remote(f"https://{host}/{repository}")
        self.enter_noted()
        self.dialogue.work_on(string(context, "branch"), string(context, "headCommit"))

    def _take_result(self, record: Json, data: Json) -> None:
        result, error = string(child(data, "result"), "content"), string(child(data, "error"), "message")
        if error.startswith(_FEEDBACK) and not error.endswith(_CANNED_FEEDBACK):
            self._say(record, error.removeprefix(_FEEDBACK), Via.REJECTION)
        elif result.startswith(_ANSWER) and data.get("toolCallId") == self.notes.get("question"):
            self._say(record, result.removeprefix(_ANSWER), Via.ANSWER)

    def _say(self, record: Json, text: str, via: Via, reason: Omission | None = None) -> None:
        event, time = string(record, "id"), record.get("timestamp")
        self.dialogue.person(
            text, ts=parse_time(time), identity=event and f"{event} {time}", via=via, reason=reason
        )

    def _untyped(self, message: Json) -> Omission | None:
        text, notes = string(message, "content"), self.notes
        if (interaction := string(message, "interactionId")) in self._modes:
            notes["mode"] = self._modes[interaction]
        if message.get("source") not in (None, "user") or notes.pop("hook", None) == digest(text):
            return Omission.NOTICE
        if is_command(text) or (
            _COMMAND_LABEL.search(text) and text not in (string(message, "transformedContent") or text)
        ):
            return Omission.COMMAND
        return Omission.HEADLESS if notes.get("mode") == "headless" else None

    @cached_property
    def _modes(self) -> dict[str, str]:
        """Only the system prompt tells a headless run, and it comes after the prompt that it goes with."""
        with open_utf8(self.path) as stream:
            lines = iter(partial(stream.readline, files.MAX_LINE_BYTES), b"")
            events = [parse_object(line) for line in lines if b'"system.message"' in line]
        return {
            string(data, "interactionId"): "headless"
            if _HEADLESS in string(data, "content")[:500]
            else "terminal"
            for data in (child(event, "data") for event in events if not event.get("agentId"))
        }
