"""Sorting Claude Code's lines by their bytes, which is quicker than parsing them.

A quote inside a JSON string has a backslash before it, so a needle such as `"type":"text"` can only match
structure, never content. A line is passed over only on such a match, and any doubt means parsing it.
"""

import functools
import re
from collections.abc import Callable

from consolidate.sources.dialogue import Dialogue
from consolidate.sources.formats.base import RECORD_ENDS, Lines

# In these patterns `~` stands for the gap after a colon or a comma.
_FIELD = rb'"[^"]++":~(?:"[^"]*+"|false|true|null),~'
_START = (
    rb'\{(?:(?!"isSidechain")FIELD)*+"isSidechain":~false,~(?:FIELD)*+"message":~\{(?:'
    # A reply, with its keys in either of the orders that Claude Code has used.
    rb'"model":~"\w[^"]*+",~"id":~"(?P<reply>[^"]++)",~"type":~"message",~"role":~"assistant",'
    rb'|"id":~"(?P<older>[^"]++)",~"type":~"message",~"role":~"assistant",~"model":~"\w'
    rb'|RESULT)|\{(?:FIELD)*+"message":~\{RESULT'
)
# The same with the keys of current versions spelled out, which is twice as quick to match.
_USUAL_START = (
    rb'\{"parentUuid":~"(?s:.{36})",~"isSidechain":~false,~(?:"promptId":~"(?s:.{36})",~|)'
    rb'(?:"type":~"user",~|"type":~"assistant",~|)"message":~\{'
    rb'(?:"model":~"\w[^"]*+",~"id":~"([^"]++)",~"type":~"message",~"role":~"assistant",'
    rb'|"role":~"user",~"content":~\[\{"tool_use_id":~"[^"]*+",~"type":~"tool_result",~"content":~"PLAIN)'
)
# A tool's result that is neither a refusal nor an answer.
_RESULT = rb'"role":~"user",~"content":~\[\{(?:(?!"content")FIELD)*+"content":~"PLAIN'
_PLAIN = rb"(?!The user doesn|Permission for this|User has answered|Your questions)"
# What follows that result: another block, or the end of the message and the tool's own details.
_AFTER_BLOCK = (
    rb'\}(?:\]\},~(?:"uuid":~"[^"]*+",~"timestamp":~"[^"]*+",~|(?:(?!"toolUseResult")FIELD)*+)'
    rb'"toolUseResult":~(?!ANSWERS)(?P<plain>)|(?P<another>,~\{)"\w|\]\}?,~"\w)'
)
_ANSWERS = rb'\{"(?:questions|answers|annotations)"'
# A subagent's record, or a frequent kind that holds no message.
_ASIDE = (
    rb'\{(?:FIELD)*?(?:(?:"isSidechain":~true|"type":~"(?:progress|system|file-history-snapshot)"),~"\w'
    rb'|"attachment":~\{"type":~"(?!queued_command))'
)
_TOKENS = (
    rb'"usage":~\{"input_tokens":~(\d{1,15}),~"cache_creation_input_tokens":~(\d{1,15}),~'
    rb'"cache_read_input_tokens":~(\d{1,15}),~(?:"cache_creation":~\{[^}]*+\},~|)"output_tokens":~(\d{1,15})'
)
_MODEL = re.compile(rb'"model": ?"([^"]*)"')
_MESSAGE_ENDS = (b"}]}}\n", b"}]}}\r\n")
_MAX_HELD_REPLIES = 64


class Skimmer:
    def __init__(self, dialogue: Dialogue, sample: bytes, parse_reply: Callable[[bytes], bool]) -> None:
        """`parse_reply` reports a reply's line in full, and says whether it held any words."""
        self._dialogue = dialogue
        self._parse_reply = parse_reply
        # Claude Code writes no spaces, but programs that rewrite its files do.
        gap = b" " if b'": ' in sample[:40] else b""
        self._start, self._tokens = _compile(_START, gap).match, _compile(_TOKENS, gap).match
        self._usual = _compile(_USUAL_START, gap).match
        self._after_block, self._aside = _compile(_AFTER_BLOCK, gap).search, _compile(_ASIDE, gap).match
        self._text = b'"type":~"text"'.replace(b"~", gap)
        self._usage = b'"usage":~{"input_tokens":'.replace(b"~", gap)

    def skim(self, lines: Lines) -> Lines:
        """Report replies, pass over plain tool output, and yield the other lines."""
        usual, match, after_block = self._usual, self._start, self._after_block
        replies: list[tuple[bytes, bytes]] = []
        for number, line in lines:
            if not line.endswith(RECORD_ENDS):
                pass
            elif (start := usual(line) or match(line)) is None:
                if self._aside(line):
                    continue
            elif start.lastindex:
                replies.append((start[start.lastindex], line))
                if len(replies) >= _MAX_HELD_REPLIES:
                    self._report(replies)
                continue
            # One byte is found far faster than a pattern, and the first brace often closes the block.
            elif (after := after_block(line, line.find(b"}", start.end()))) is None:
                if line.endswith(_MESSAGE_ENDS):
                    continue
            # The person's words can hide in a second block, or in the answers to a question.
            elif after["plain"] is not None or not (after["another"] or b'"answers"' in line):
                continue
            self._report(replies)
            yield number, line
        self._report(replies)

    def _report(self, replies: list[tuple[bytes, bytes]]) -> None:
        """Empty a list of replies' ids and lines: the figures of all count, and the words of the last."""
        if not replies:
            return
        if model := _MODEL.search(replies[0][1]):
            self._dialogue.model(model[1].decode(errors="replace"))
        # Each block of a reply has a line of its own, and the last has the final figures.
        match, usage, ends = self._tokens, self._usage, (replies[0][0], replies[-1][0])
        inputs = outputs = 0
        for name, line in dict(replies).items():
            if (tokens := match(line, line.rfind(usage))) is None:
                self._parse_reply(line)
                continue
            fresh, written, cached, output = tokens.groups()
            given = int(fresh) + int(written) + int(cached)
            if name in ends:  # These two may have further lines outside the list.
                self._dialogue.usage(given, int(output), reply=name.decode("latin-1"))
            else:
                inputs += given
                outputs += int(output)
        self._dialogue.usage(inputs, outputs)
        for _, line in reversed(replies):
            if self._text in line and self._parse_reply(line):
                break
        replies.clear()


@functools.cache
def _compile(pattern: bytes, gap: bytes) -> re.Pattern[bytes]:
    for name, part in {b"RESULT": _RESULT, b"FIELD": _FIELD, b"PLAIN": _PLAIN, b"ANSWERS": _ANSWERS}.items():
        pattern = pattern.replace(name, part)
    return re.compile(pattern.replace(b"~", gap))
