"""Sorting Claude Code's lines by their bytes, which is quicker than parsing them.

A quote inside a JSON string has a backslash before it, so a needle such as `"type":"text"` can only match
structure, never content. A line is passed over only on such a match, and any doubt means parsing it.
"""

import functools
import re
from collections.abc import Callable

from consolidate.sources.dialogue import Dialogue

# In these patterns `~` stands for the gap after a colon or a comma.
_FIELD = rb'"[^"]++":~(?:"[^"]*+"|false|true|null),~'
_START = (
    rb'\{(?:"parentUuid":~"[^"]*+",~|FIELD|)"isSidechain":~false,~(?:FIELD)*+"message":~\{(?:'
    # A reply, with its keys in either of the orders that Claude Code has used.
    rb'"model":~"\w[^"]*+",~"id":~"(?P<reply>[^"]++)",~"type":~"message",~"role":~"assistant",'
    rb'|"id":~"(?P<older>[^"]++)",~"type":~"message",~"role":~"assistant",~"model":~"\w'
    # A tool's result that is neither a refusal nor an answer.
    rb'|"role":~"user",~"content":~\[\{(?:(?!"content")FIELD)*+"content":~"'
    rb"(?!The user doesn|Permission for this|User has answered|Your questions))"
)
_TOKENS = (
    rb'"usage":~\{"input_tokens":~(\d{1,15}),~"cache_creation_input_tokens":~(\d{1,15}),~'
    rb'"cache_read_input_tokens":~(\d{1,15}),~(?:"cache_creation":~\{[^}]*+\},~)?"output_tokens":~(\d{1,15})'
)
_MODEL = re.compile(rb'"model": ?"([^"]*)"')
_SHORT_LINE_BYTES = 1000
_DETAILS_BYTES = 200
_MAX_HELD_REPLIES = 64


class Skimmer:
    def __init__(self, dialogue: Dialogue, sample: bytes, parse_reply: Callable[[bytes], bool]) -> None:
        """`parse_reply` reports a reply's line in full, and says whether it held any words."""
        self._dialogue = dialogue
        self._parse_reply = parse_reply
        self._held: list[tuple[bytes, bytes]] = []
        # Claude Code writes no spaces, but programs that rewrite its files do.
        gap = b" " if b'": ' in sample[:40] else b""
        self._start, self._tokens = _compile(_START, gap).match, _compile(_TOKENS, gap).match
        self._text = b'"type":~"text"'.replace(b"~", gap)
        self._usage = b'"usage":~{"input_tokens":'.replace(b"~", gap)
        self._next_block = b'},~{"t'.replace(b"~", gap)
        self._message_end = b'}]},~"uuid":'.replace(b"~", gap)
        self._sidechain = b'"isSidechain":~true'.replace(b"~", gap)
        self._progress = b'"type":~"progress",~"data":'.replace(b"~", gap)

    def skim(self, line: bytes) -> bool:
        """Hold a reply back, or pass over plain tool output, and say whether the line is dealt with."""
        start = self._start(line)
        if start is None:
            return self._is_aside(line)
        if start.lastindex:
            self._held.append((start[start.lastindex], line))
            if len(self._held) >= _MAX_HELD_REPLIES:
                self.flush()
            return True
        # The person's words can hide in the answers to a question, or in a second block.
        if len(line) <= _SHORT_LINE_BYTES and b'"answers":' in line:
            return False
        # One byte is found far faster than several, and the first brace often closes the message.
        brace = line.find(b"}", start.end())
        if line.find(b'{"questions":', brace, brace + _DETAILS_BYTES) >= 0:
            return False
        return line.startswith(self._message_end, brace) or line.rfind(self._next_block, brace) < 0

    def flush(self) -> None:
        """Report the replies held back: the figures of all, and the words of the last that has any."""
        held, self._held = self._held, []
        if not held:
            return
        if model := _MODEL.search(held[0][1]):
            self._dialogue.model(model[1].decode(errors="replace"))
        # Each block of a reply has a line of its own, and the last has the final figures.
        report, match, usage = self._dialogue.usage, self._tokens, self._usage
        for name, line in dict(held).items():
            if (tokens := match(line, line.rfind(usage))) is None:
                self._parse_reply(line)
            else:
                fresh, written, cached, output = tokens.groups()
                report(int(fresh) + int(written) + int(cached), int(output), reply=name.decode("latin-1"))
        for _, line in reversed(held):
            if self._text in line and self._parse_reply(line):
                break

    def _is_aside(self, line: bytes) -> bool:
        """Whether the line is a subagent's, or a kind of record that holds no message."""
        before = line[: max(0, line.find(b"{", 1))]
        if self._sidechain in before or self._progress in before:
            return True
        return b'"message"' not in line and b"queued_command" not in line


@functools.cache
def _compile(pattern: bytes, gap: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern.replace(b"FIELD", _FIELD).replace(b"~", gap))
