"""Claude Code's session files."""

from functools import cached_property

from consolidate.records.turns import Distance, Omission, Via
from consolidate.sources.conduct import Conduct
from consolidate.sources.formats.base import (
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
from consolidate.sources.formats.claude_skim import REFUSALS, SYNTHETIC, skim
from consolidate.sources.injected import is_command, without_options
from consolidate.sources.times import parse_time
from consolidate.text.patterns import lazy

_SUBAGENT_FILE = lazy(r"/(?:subagents/(?:.*/)?agent-[^/]*|agent-[0-9a-f]+)\.jsonl\Z")
_OPENING_TYPES = ("summary", "file-history-snapshot", "queue-operation", "attachment")
_MACHINE_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_UNATTENDED = ("sdk-", "claude-code-github-action")
_FEEDBACK = ("the user said:", "The user said:")
_CANNED_TAIL = "\n\nNote: The user's next message may contain a correction or preference"
_CANNED_FEEDBACK = "The user wants to clarify these questions"
_INPUT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class ClaudeCode(RecordReader):
    tool = "claude-code"
    resumes = True

    @classmethod
    def owns(cls, record: Json) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant") and isinstance(record.get("message"), dict):
            return True
        return kind in _OPENING_TYPES or (kind is not None and "sessionId" in record)

    def skim(self, lines: Lines) -> Lines:
        if self._is_subagents and not self.dialogue.conduct:
            return
        # Any record may be the first to name the folder, so all are parsed until one has.
        for number, line in lines:
            yield number, line
            if "cwd" in self.notes:
                yield from skim(lines, self.dialogue)

    def take(self, record: Json) -> None:
        notes, dialogue = self.notes, self.dialogue
        is_aside = self._is_subagents or bool(record.get("isSidechain"))
        if not (is_aside and "cwd" in notes):
            self._enter(record)
        if dialogue.conduct:
            self._take_calls(record, dialogue.conduct, subagent=is_aside)
        match None if is_aside else record.get("type"):
            case "assistant":
                self._take_reply(child(record, "message"))
            case "user":
                self._take_message(record)
            case "attachment":
                self._take_queued(record, child(record, "attachment"))

    @cached_property
    def _is_subagents(self) -> bool:
        return bool(_SUBAGENT_FILE.search(self.path.absolute().as_posix()))

    def _enter(self, record: Json) -> None:
        notes, dialogue = self.notes, self.dialogue
        # The shell's folder drifts during a session. The first one is where the person started it.
        session = string(record, "sessionId") or notes.get("session") or dialogue.session
        if (cwd := string(record, "cwd")) and notes.get("started") != session:
            notes.update(cwd=cwd, started=session)
            self.enter_noted()
        notes["session"] = dialogue.session = session

    def _take_calls(self, record: Json, conduct: Conduct, *, subagent: bool) -> None:
        if (
            self._is_subagents
            and _untyped(record) is Omission.HEADLESS
            and not self.dialogue.options.headless
        ):
            conduct.scripted.add(self.dialogue.session)
        conduct.branch = string(record, "gitBranch")
        for block in children(child(record, "message"), "content"):
            if block.get("type") == "tool_result":
                conduct.result(string(block, "tool_use_id"), not block.get("is_error"))
            elif block.get("type") == "tool_use":
                call = string(block, "id"), string(block, "name"), block.get("input")
                conduct.call(*call, record.get("timestamp"), folder=string(record, "cwd"), subagent=subagent)

    def _take_reply(self, message: Json) -> None:
        if message.get("model") == SYNTHETIC:
            return
        usage, words = child(message, "usage"), "\n".join(texts(message.get("content"))).strip()
        self.dialogue.agent(words)
        self.dialogue.model(string(message, "model"))
        self.dialogue.usage(
            total(usage, *_INPUT_TOKENS), total(usage, "output_tokens"), reply=string(message, "id")
        )

    def _take_message(self, record: Json) -> None:
        message = child(record, "message")
        results = [block for block in children(message, "content") if block.get("type") == "tool_result"]
        for place, result in enumerate(results):
            if result.get("is_error"):
                self._take_rejection(record, place, "\n".join(texts(result.get("content"))))
        if details := child(record, "toolUseResult"):
            self._take_answers(record, details)
        blocks = texts(message.get("content"))
        via = Via.QUEUED if record.get("promptSource") == "queued" else Via.PROMPT
        if results:
            via = Via.REJECTION if results[-1].get("is_error") else Via.APPROVAL
        self._say(record, "text", blocks, via)

    def _take_rejection(self, record: Json, place: int, result: str) -> None:
        if not result.startswith(REFUSALS):
            return
        self.dialogue.interrupt()
        starts = [at + len(phrase) for phrase in _FEEDBACK if (at := result.find(phrase)) >= 0]
        feedback = result[min(starts) :].partition(_CANNED_TAIL)[0].strip() if starts else ""
        if not feedback.startswith(_CANNED_FEEDBACK):
            self._say(record, f"rejection {place}", [feedback], Via.REJECTION)

    def _take_answers(self, record: Json, result: Json) -> None:
        options = {
            string(question, "question"): labels(question) for question in children(result, "questions")
        }
        for place, (question, answer) in enumerate(child(result, "answers").items()):
            own_words = without_options(", ".join(texts(answer)), options.get(question, []))
            note = string(child(result, "annotations", question), "notes")
            if words := "\n".join(dict.fromkeys(filter(None, (own_words, note)))):
                self.dialogue.agent(question)
                self._say(record, f"answer {place}", [words], Via.ANSWER)

    def _take_queued(self, record: Json, attachment: Json) -> None:
        is_prompt = (
            attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
        )
        if is_prompt:
            prompt = texts(attachment.get("prompt"))
            reason = Omission.COMMAND if is_command("".join(prompt).strip()) else _untyped(attachment)
            self._say(record, "text", prompt, Via.QUEUED, reason)

    def _say(
        self, record: Json, place: str, parts: list[str], via: Via, reason: Omission | None = None
    ) -> None:
        if any(parts):
            uuid, time = string(record, "uuid"), record.get("timestamp")
            # A fork keeps ids and times, and changes the session.
            identity = f"{uuid} {time} {place}" if uuid or (time and via is Via.QUEUED) else None
            self.dialogue.distance = Distance.FORK if record.get("forkedFrom") else Distance.ORIGINAL
            self.dialogue.work_on(string(record, "gitBranch"))
            self.dialogue.person(
                parts, ts=parse_time(time), identity=identity, via=via, reason=reason or _untyped(record)
            )


def _untyped(record: Json) -> Omission | None:
    source, entrypoint = record.get("promptSource"), string(record, "entrypoint")
    if record.get("planContent"):
        return Omission.PLAN
    is_machine = source == "system" or child(record, "origin").get("kind", "human") != "human"
    if is_machine or any(map(record.get, _MACHINE_FLAGS)):
        return Omission.NOTICE
    # The source "sdk" is only a transport: the editor extension and the desktop app use it too.
    is_unattended = entrypoint.startswith(_UNATTENDED) or (source == "sdk" and not entrypoint)
    return Omission.HEADLESS if is_unattended else None
