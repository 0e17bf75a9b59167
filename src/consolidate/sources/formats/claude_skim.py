"""Sorting Claude Code's lines by their bytes, which is several times quicker than parsing them.

A quote inside a JSON string has a backslash before it, so a needle such as `"type":"text"` can only match
structure, never content. A line is passed over only on such a match, and any doubt means parsing it.
"""

import re
from typing import NamedTuple

_HEAD_BYTES = 1200
_ANSWERS = re.compile(rb'"toolUseResult": ?\{"(?:questions|answers|annotations)"')


class Reply(NamedTuple):
    id: str
    model: str
    input_tokens: int
    output_tokens: int
    has_text: bool


class Skimmer:
    def __init__(self, first_line: bytes) -> None:
        # Claude Code writes no spaces, but programs that rewrite its files do.
        gap = b" " if b'": ' in first_line[:40] else b""

        def needle(text: bytes) -> bytes:
            return text.replace(b"~", gap)

        self._sidechain = needle(b'"isSidechain":~true')
        self._result = needle(b'"role":~"user",~"content":~[{"t')
        self._text = needle(b'"type":~"text"')
        self._error = needle(b'"is_error":~true')
        self._usage = needle(b'"usage":~{"input_tokens":')
        self._reply = re.compile(
            needle(
                rb'"message":~\{(?:(?:"model":~"([\w.:/@\[\]-]+)"|"id":~"([\w-]+)"|"type":~"message"'
                rb'|("role":~"assistant")),~){4}"content":~\['
            )
        )
        self._tokens = re.compile(
            needle(
                rb'"usage":~\{"input_tokens":~(\d{1,15}),~"cache_\w+_input_tokens":~(\d{1,15}),~'
                rb'"cache_\w+_input_tokens":~(\d{1,15}),~(?:"cache_creation":~\{[^{}]*\},~)?"output_tokens":~(\d{1,15})'
            )
        )

    def sort(self, line: bytes) -> Reply | bool:
        """Return a reply's figures, or else whether the line is sure to hold nothing that anyone said."""
        at = line.find(b'"message":', 0, _HEAD_BYTES)
        if at < 0:
            return b'"message"' not in line and b"queued_command" not in line
        before = line[:at]
        if b"{" in before[1:]:  # The message is nested in something else, such as a subagent's progress.
            return b'"data":' in before and b'"progress"' in before
        if self._sidechain in before:
            return True
        if reply := self._reply.match(line, at):
            tokens = self._tokens.match(line, max(0, line.rfind(self._usage)))
            model, name, role = reply.groups()
            if not (tokens and model and name and role):
                return False
            fresh, written, cached, output = map(int, tokens.groups())
            return Reply(name.decode(), model.decode(), fresh + written + cached, output, self._text in line)
        return line.find(self._result, at, at + 60) > 0 and self._is_plain_result(line, at)

    def _is_plain_result(self, line: bytes, start: int) -> bool:
        end = line.find(b'"toolUseResult":', start)
        if end < 0:
            end = len(line)
        elif _ANSWERS.match(line, end):
            return False
        return line.find(self._text, start, end) < 0 and line.find(self._error, start, end) < 0
