"""Counting what a run spends on a chat model, and stopping it at its caps."""

from dataclasses import dataclass

from consolidate.inference.chat import ChatModel, Completion, Schema, UnavailableError
from consolidate.text.tokens import estimate_tokens


@dataclass
class Meter:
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
