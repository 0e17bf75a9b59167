"""The quick way through Claude Code's lines: decoding only the fields that tell what a line is.

Nearly all of a transcript is replies and tool output. Any other line, and any that does not fit these types,
is left to the reader.
"""

import msgspec
from msgspec import Raw, Struct

from consolidate.sources.conduct import Conduct
from consolidate.sources.dialogue import Dialogue
from consolidate.sources.files import parse_object
from consolidate.sources.formats.base import Lines
from consolidate.sources.injected import is_tools_own
from consolidate.tools.calls import is_action

SYNTHETIC = "<synthetic>"
"""The model of a notice that Claude Code writes itself."""
REFUSALS = (
    "The user doesn't want to proceed with this tool use.",
    "Permission for this tool use was denied.",
)
_MOST_HELD = 64


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    is_error: bool | None = None
    content: Raw = Raw()
    tool_use_id: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw()
    """A tool call's arguments, as JSON that has yet to be decoded."""


class Usage(Struct, gc=False):
    input_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    output_tokens: int = 0


class Message(Struct, gc=False):
    content: list[Block] | str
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
    is_meta: bool = False
    cwd: str = ""
    git_branch: str = ""
    timestamp: str = ""
    message: Message | None = None
    tool_use_result: Details | list[Raw] | str | None = None
    attachment: Attachment | None = None


def skim(lines: Lines, dialogue: Dialogue) -> Lines:
    """Report replies and tool calls, pass over what holds no words of the person's, and yield the other lines."""
    decode = msgspec.json.Decoder(Line).decode
    conduct, replies = dialogue.conduct, list[Message]()
    for number, data in lines:
        try:
            line = decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            pass
        else:
            message = line.message
            if conduct and message and not isinstance(message.content, str):
                _report_calls(line, message.content, conduct)
            if message is None:
                if line.attachment is None or line.attachment.type != "queued_command":
                    continue
            elif line.is_sidechain or (line.is_meta and not dialogue.options.left_out):
                continue
            elif line.type == "assistant":
                if dialogue.options.replies:
                    replies.append(message)
                if len(replies) >= _MOST_HELD:
                    _report(replies, dialogue)
                continue
            elif not _may_hold_words(message, line.tool_use_result, notices=dialogue.options.left_out):
                continue
        _report(replies, dialogue)
        yield number, data
    _report(replies, dialogue)


def _report_calls(line: Line, blocks: list[Block], conduct: Conduct) -> None:
    for block in blocks:
        if block.tool_use_id:
            conduct.result(block.tool_use_id, not block.is_error)
        elif block.name and is_action(block.name):
            conduct.branch, arguments = line.git_branch, parse_object(bytes(block.input))
            conduct.call(
                block.id, block.name, arguments, line.timestamp, folder=line.cwd, subagent=line.is_sidechain
            )


def _report(held: list[Message], dialogue: Dialogue) -> None:
    """Empty a list of replies: the model of the first counts, the words of the last, and the tokens of all."""
    replies = [reply for reply in held if reply.model != SYNTHETIC]
    held.clear()
    if not replies:
        return
    dialogue.model(replies[0].model)
    # Each block of a reply has a line of its own, and the last has the final figures.
    for key, used in {reply.id or id(reply): reply.usage for reply in replies if reply.usage}.items():
        given = used.input_tokens + used.cache_read_input_tokens + used.cache_creation_input_tokens
        dialogue.usage(given, used.output_tokens, reply=key if isinstance(key, str) else None)
    for reply in reversed(replies):
        parts = [reply.content] if isinstance(reply.content, str) else [block.text for block in reply.content]
        if words := "\n".join(filter(None, parts)).strip():
            dialogue.agent(words)
            break


def _may_hold_words(message: Message, details: object, *, notices: bool) -> bool:
    """They can be a block of text, the reason for a refusal, or the answer to a question."""
    if isinstance(message.content, str):
        return notices or not is_tools_own(message.content)
    for block in message.content:
        if block.text and (notices or not is_tools_own(block.text)):
            return True
        if block.is_error and not _is_other_error(block.content):
            return True
    return isinstance(details, Details) and bool(details.answers)


def _is_other_error(content: Raw) -> bool:
    try:
        return not msgspec.json.decode(content, type=str).startswith(REFUSALS)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return False
