"""Copilot CLI's event logs."""

from consolidate.records.turns import Via
from consolidate.sources.formats.base import Json, RecordReader, child, string, total
from consolidate.sources.times import parse_time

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
        if record.get("agentId"):  # A subagent's events share the file.
            return
        data, dialogue = child(record, "data"), self.dialogue
        if "session" not in self.notes:
            self._start(data if record.get("type") == "session.start" else {})
        match record.get("type"):
            case "user.message" if data.get("source") in (None, "user"):
                is_queued = data.get("delivery") in ("steering", "queued")
                self._say(record, string(data, "content"), Via.QUEUED if is_queued else Via.PROMPT)
            case "assistant.message":
                dialogue.agent(string(data, "content"))
                dialogue.model(string(data, "model"))
                dialogue.usage(0, total(data, "outputTokens"))
            case "tool.execution_start" if data.get("toolName") == "ask_user":
                self.notes["question"] = string(data, "toolCallId")
                dialogue.agent(string(child(data, "arguments"), "question"))
            case "tool.execution_complete":
                self._take_result(record, data)
            case "abort":
                dialogue.interrupt()
            case "session.shutdown":
                metrics = child(data, "modelMetrics")
                dialogue.usage(
                    sum(total(child(metrics, model, "usage"), "inputTokens") for model in metrics), 0
                )

    def _start(self, data: Json) -> None:
        unnamed = self.path.absolute().parent.name if self.path.stem == "events" else self.path.stem
        self.notes["session"] = string(data, "sessionId") or unnamed
        context = child(data, "context")
        if folder := string(context, "gitRoot") or string(context, "cwd"):
            self.notes["cwd"] = folder
        if (host := string(context, "repositoryHost")) and (repository := string(context, "repository")):
            self.note_remote(f"https://{host}/{repository}")
        self.enter_noted()

    def _take_result(self, record: Json, data: Json) -> None:
        result, error = string(child(data, "result"), "content"), string(child(data, "error"), "message")
        if error.startswith(_FEEDBACK) and not error.endswith(_CANNED_FEEDBACK):
            self._say(record, error.removeprefix(_FEEDBACK), Via.REJECTION)
        elif result.startswith(_ANSWER) and data.get("toolCallId") == self.notes.get("question"):
            self._say(record, result.removeprefix(_ANSWER), Via.ANSWER)

    def _say(self, record: Json, text: str, via: Via) -> None:
        event, time = string(record, "id"), record.get("timestamp")
        self.dialogue.person(text, ts=parse_time(time), identity=event and f"{event} {time}", via=via)
