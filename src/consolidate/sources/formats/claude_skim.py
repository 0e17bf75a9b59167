"""The quick way through Claude Code's lines: decoding only the fields that tell what a line is.

Nearly all of a transcript is replies and tool output. Any other line, and any that does not fit these types,
is left to the reader.
"""

import msgspec
from msgspec import Raw, Struct

from consolidate.sources.dialogue import Dialogue
from consolidate.sources.formats.base import Lines

SYNTHETIC = "<synthetic>"
"""The model of a notice that Claude Code writes itself."""


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    is_error: bool | None = None
    name: str = ""
    input: Raw = Raw()
    """A tool call's arguments, as JSON that has yet to be decoded."""


class Usage(Struct, gc=False):
    input_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    output_tokens: int = 0


class Message(Struct, gc=False):
    content: list[Block]
    model: str = ""
    id: str = ""
    usage: Usage | None = None


class Details(Struct, gc=False):
    answers: Raw = Raw()


class Attachment(Struct, gc=False):
    type: str = ""


class Line(Struct, gc=False, rename="camel"):
    type: str
    is_sidechain: bool = False
    message: Message | None = None
    tool_use_result: Details | list[Raw] | str | None = None
    attachment: Attachment | None = None


def skim(lines: Lines, dialogue: Dialogue) -> Lines:
    """Report replies, pass over what holds no words of the person's, and yield the other lines."""
    decode = msgspec.json.Decoder(Line).decode
    for number, data in lines:
        try:
            line = decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            yield number, data
            continue
        kind, message = line.type, line.message
        if line.is_sidechain or message is None:
            if line.attachment and line.attachment.type == "queued_command":
                yield number, data
        elif kind == "assistant":
            if message.model != SYNTHETIC:
                _report(message, dialogue)
        elif kind == "user" and _may_hold_words(message, line.tool_use_result):
            yield number, data


def _report(reply: Message, dialogue: Dialogue) -> None:
    if words := [block.text for block in reply.content if block.text]:
        dialogue.agent("\n".join(words))
    dialogue.model(reply.model)
    if used := reply.usage:
        given = used.input_tokens + used.cache_read_input_tokens + used.cache_creation_input_tokens
        dialogue.usage(given, used.output_tokens, reply=reply.id)


def _may_hold_words(message: Message, details: object) -> bool:
    """They can be a block beside a tool's result, the reason for a refusal, or the answer to a question."""
    for block in message.content:
        if block.type != "tool_result" or block.is_error:
            return True
    return isinstance(details, Details) and bool(details.answers)
