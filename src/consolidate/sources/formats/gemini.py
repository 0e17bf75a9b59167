"""Gemini CLI's chats: the change log, and the single object of older versions."""

import hashlib
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath

from consolidate.records.turns import Omission, Project, Via
from consolidate.sources.conduct import Conduct
from consolidate.sources.files import open_utf8, parse_object, read_lines, read_note
from consolidate.sources.formats.base import Json, RecordReader, child, children, labels, string, texts, total
from consolidate.sources.injected import between, is_command, without_marked, without_options
from consolidate.sources.times import parse_time
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy

_MACHINE_PREFIXES = (
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
    "System: ",
    "?",
)
_STEERING = ("User steering update:", "User hints:")
_FILE_CONTENTS = "--- Content from referenced files ---"
_FEEDBACK = "Plan rejected. User feedback: "
_FEEDBACK_TAIL = lazy(r"\s+(?:The plan is stored at: |Revise the plan based on the feedback)")
_PATH = lazy(r"(?<![\w.:/])(?:/[\w.@+-]{1,100}){1,30}")
_SEARCHED_BYTES = 1 << 18


class Gemini(RecordReader):
    """Takes each message once and does not replay the log, because a replay would lose compacted turns."""

    tool = "gemini"

    @classmethod
    def owns(cls, record: Json) -> bool:
        marks = ("projectHash", "startTime", "messages", "kind")
        return "sessionId" in record and "type" not in record and any(mark in record for mark in marks)

    @cached_property
    def _first_seen(self) -> dict[str, int]:
        """For each message, how many turns there were when it first came. It comes again with each change."""
        return {}

    def take(self, record: Json) -> None:
        if self.owns(record) and "kind" not in self.notes:
            self.notes["kind"] = string(record, "kind")
            # A subagent's chat lies in a folder that is named after its parent.
            folder = self.path.absolute().parent
            is_nested = self._is_subagents and folder.parent.name == "chats"
            self.dialogue.session = folder.name if is_nested else string(record, "sessionId")
            self._find_project(
                folder.parents[1] if is_nested else folder.parent, string(record, "projectHash")
            )
        for message in children(record, "messages") or [record]:
            if not self._is_subagents:
                self._take_message(message)
            if self.dialogue.conduct:
                self._take_calls(message, self.dialogue.conduct)

    @property
    def _is_subagents(self) -> bool:
        return self.notes.get("kind") == "subagent"

    def _take_calls(self, message: Json, conduct: Conduct) -> None:
        for call in children(message, "toolCalls"):
            key, ts = string(call, "id"), message.get("timestamp")
            conduct.call(key, string(call, "name"), call.get("args"), ts, subagent=self._is_subagents)
            for result in children(call, "result"):
                output = string(child(result, "functionResponse", "response"), "output")
                conduct.result(key, call.get("status") == "success", output)

    def _take_message(self, message: Json) -> None:
        dialogue, name = self.dialogue, string(message, "id")
        is_current = not name or self._first_seen.setdefault(name, len(dialogue.turns)) == len(dialogue.turns)
        parts = texts(message.get("displayContent") or message.get("content"))
        match message.get("type"):
            case "user" if is_current:
                self._take_prompt(message, parts)
            case "gemini":
                if is_current:
                    tokens = child(message, "tokens")
                    dialogue.agent("".join(parts))
                    dialogue.model(string(message, "model"))
                    dialogue.usage(total(tokens, "input"), total(tokens, "output", "thoughts"), reply=name)
                for call in children(message, "toolCalls"):
                    self._take_results(
                        message, children(call, "result"), children(child(call, "args"), "questions")
                    )
            case "info" if parts == ["Request cancelled."]:
                dialogue.interrupt()

    def _take_prompt(self, message: Json, parts: list[str]) -> None:
        results = [part for part in children(message, "content") if "functionResponse" in part]
        self._take_results(message, results, [])
        text, via = without_marked(parts).partition(_FILE_CONTENTS)[0], Via.PROMPT
        reason = None
        # A stop hook's reason is sent as a prompt, and displayed as the one before it.
        sent, shown = "\n".join(texts(message.get("content"))), digest(text)
        if self.notes.get("shown") == shown and text not in sent and not is_command(text):
            text, reason = sent, Omission.NOTICE
        elif text.startswith(_STEERING):
            text, via = between(text, "<user_input>", "</user_input>") or "", Via.QUEUED
        elif is_command(text):
            reason = Omission.COMMAND
        elif (
            results
            or text.startswith(_MACHINE_PREFIXES)
            or text == "Please continue."
            or "<state_snapshot>" in text
        ):
            reason = Omission.NOTICE
        if text and not results:
            self.notes["shown"] = shown
        name, time = string(message, "id"), message.get("timestamp")
        self.dialogue.person(
            text, ts=parse_time(time), identity=name and f"{name} {time}", via=via, reason=reason
        )

    def _take_results(self, message: Json, results: list[Json], questions: list[Json]) -> None:
        """A result is stored with its call and again as a message, so it is known by the call's id."""
        ts = parse_time(message.get("timestamp"))
        for result in results:
            response = child(result, "functionResponse")
            output = string(child(response, "response"), "output")
            call = f"{self.dialogue.session} {response.get('id')}"
            if output.startswith(_FEEDBACK) and response.get("name", "exit_plan_mode") == "exit_plan_mode":
                feedback = _FEEDBACK_TAIL.split(output.removeprefix(_FEEDBACK), 1)[0]
                self.dialogue.person(feedback, ts=ts, identity=call, via=Via.REJECTION)
            elif response.get("name") == "ask_user":
                answers = child(parse_object(output), "answers")
                for place, question in enumerate(questions):
                    text = without_options(string(answers, str(place)), labels(question) or ["Yes", "No"])
                    self.dialogue.person(
                        text,
                        ts=ts,
                        identity=f"{call} {place}",
                        via=Via.ANSWER,
                        asked=string(question, "question"),
                    )

    def _find_project(self, own: Path, project_hash: str) -> None:
        """Records hold only a folder's hash. A folder is believed if Gemini noted it or the hash fits."""
        known = child(read_note(own.parent.parent / "projects.json"), "projects")
        marker = own / ".project_root"
        with open_utf8(self.path) as stream:
            mentioned = _PATH.findall(
                stream.read(_SEARCHED_BYTES).decode(errors="replace").replace("\\n", " ")
            )
        guesses = chain(
            known,
            (
                str(up)
                for path in map(PurePosixPath, dict.fromkeys(mentioned))
                for up in (path, *path.parents)
            ),
        )
        folders = chain(
            read_lines(marker)[:1] if marker.is_file() else [],
            (folder for folder, name in known.items() if name == own.name),
            (
                guess
                for guess in guesses
                if hashlib.sha256(guess.encode(errors="replace")).hexdigest() == project_hash
            ),
        )
        if folder := next(filter(None, folders), None):
            self.dialogue.work_in(folder)
        elif project_hash:
            self.dialogue.project = Project(name=f"gemini-{project_hash[:12]}")
