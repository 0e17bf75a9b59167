"""The seam for chat models: a prompt and perhaps a schema go in, and text and usage come out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from consolidate.errors import ModelError
from consolidate.text.markers import DRAFT_MARKER
from consolidate.text.tokens import estimate_tokens

MAX_REPLY_BYTES = 1024 * 1024
SMALL_REPLY_TOKENS = 2048
"""Where a small model is stopped, since it may never stop by itself."""

Schema = Mapping[str, Any]


class UnavailableError(ModelError):
    """The back end cannot be reached or will not serve us. No other prompt would fare better."""


class TimedOutError(ModelError):
    """The back end took longer than it may."""


class UnusableReplyError(ModelError):
    """The model answered, but not with anything that can be used. The message quotes none of the reply."""


@dataclass(frozen=True)
class Completion:
    text: str
    input_tokens: int
    output_tokens: int
    estimated: bool
    """True if the back end did not count the tokens itself."""
    cut_off: bool = False
    """True if the model reached its limit before it had finished."""

    @classmethod
    def to(
        cls, prompt: str, text: str, sent: object = None, received: object = None, *, cut_off: bool = False
    ) -> "Completion":
        """Take the back end's counts of tokens if it gave any, and estimate them otherwise."""
        if isinstance(sent, int) and isinstance(received, int) and sent > 0:
            return cls(text, sent, max(received, 0), estimated=False, cut_off=cut_off)
        return cls(text, estimate_tokens(prompt), estimate_tokens(text), estimated=True, cut_off=cut_off)


class ChatModel(ABC):
    name: str
    """For messages. It never holds a command line or a key."""
    small: bool = False
    """True for a model that is likely to have a short context and to need help."""

    def ask(self, prompt: str, schema: Schema | None = None) -> Completion:
        """Send one prompt, or raise a ModelError. Only servers enforce the schema, so describe it in the prompt."""
        return self._send(prompt if prompt.startswith(DRAFT_MARKER) else f"{DRAFT_MARKER}\n{prompt}", schema)

    @abstractmethod
    def _send(self, prompt: str, schema: Schema | None) -> Completion: ...


@dataclass
class Meter:
    """Counts what a run spends on a chat model, and stops it at its caps."""

    max_calls: int
    max_tokens: int
    calls: int = 0
    tokens: int = 0
    estimated: bool = False
    """True if any of the tokens were not counted by the back end."""

    def cap_in_the_way(self, prompt: str) -> str | None:
        """Name the setting that forbids sending this prompt, if one does."""
        if self.calls >= self.max_calls:
            return f"drafting.max_calls ({self.max_calls:,})"
        if self.tokens + estimate_tokens(prompt) > self.max_tokens:
            return f"drafting.max_tokens ({self.max_tokens:,})"
        return None

    def ask(self, model: ChatModel, prompt: str, schema: Schema | None = None) -> Completion:
        """Ask, and count the call. One that fails may still be billed, unless it never reached the model."""
        try:
            reply = model.ask(prompt, schema)
        except UnavailableError:
            raise
        except BaseException:
            self.count(Completion.to(prompt, ""))
            raise
        self.count(reply)
        return reply

    def count(self, reply: Completion) -> None:
        self.calls += 1
        self.tokens += reply.input_tokens + reply.output_tokens
        self.estimated |= reply.estimated
