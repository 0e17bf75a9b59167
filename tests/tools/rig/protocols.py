"""The four wire formats in which the tools talk to a model, and what each vendor is known to refuse."""

import json
import re
from dataclasses import dataclass, field
from itertools import count
from uuid import uuid4

_ids = count(1)


@dataclass(frozen=True)
class Call:
    """A call of one of the tool's own tools. Text as `input` is for a free-form one."""

    name: str
    input: dict | str
    id: str = field(default_factory=lambda: f"call_{uuid4().hex}")


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


class Request:
    """One request. `is_aside` marks those for a title or a route, which take no part in the conversation."""

    messages_key = "messages"
    tool_name = r"[\w-]{1,64}"

    def __init__(self, path, body):
        self.path, self.body = path, body
        self.messages = body.get(self.messages_key, [])
        self.text = "\n".join(strings(body))

    @property
    def news(self):
        """All that the model is told since it last spoke: a prompt, a tool's result or a hook's words."""
        spoke = [place for place, message in enumerate(self.messages) if self.is_models(message)]
        return "\n".join(strings(self.messages[spoke[-1] + 1 if spoke else 0 :]))

    def is_models(self, message):
        return message.get("role") in ("assistant", "model")

    @property
    def is_aside(self):
        return not self.tools

    def refusal(self):
        if not self.messages:
            return f"{self.messages_key} must not be empty"
        if len(set(self.tools)) < len(self.tools):
            return "tool names must be unique"
        return next(
            (f"bad tool name {name}" for name in self.tools if not re.fullmatch(self.tool_name, name)), None
        )


class Anthropic(Request):
    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", [])]

    def refusal(self):
        blocks = (
            block for each in self.messages if isinstance(each["content"], list) for block in each["content"]
        )
        if any(block.get("text") == "" for block in blocks):
            return "text content blocks must be non-empty"
        return super().refusal()

    def events(self, reply):
        if isinstance(reply, Call):
            block = {"type": "tool_use", "id": reply.id, "name": reply.name, "input": {}}
            delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}, "tool_use"
        else:
            block, delta, reason = (
                {"type": "text", "text": ""},
                {"type": "text_delta", "text": reply},
                "end_turn",
            )
        usage = {"input_tokens": 9, "output_tokens": 1}
        message = {
            "id": f"msg_{next(_ids)}",
            "type": "message",
            "role": "assistant",
            "content": [],
            "usage": usage,
        }
        return [
            {"type": "message_start", "message": message | {"model": self.body["model"]}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class Responses(Request):
    messages_key = "input"

    @property
    def tools(self):
        listed = [tool for holder in (self.body, *self.messages) for tool in holder.get("tools") or []]
        return [each.get("name", each["type"]) for tool in listed for each in tool.get("tools", [tool])]

    @property
    def is_aside(self):
        return "format" in self.body.get("text", {})

    def is_models(self, message):
        return message.get("role") == "assistant" or message.get("type", "").endswith("_call")

    def events(self, reply):
        if isinstance(reply, Call) and isinstance(reply.input, dict):
            space, _, name = reply.name.rpartition(".")
            item = {"type": "function_call", "call_id": reply.id, "namespace": space, "name": name}
            item["arguments"] = json.dumps(reply.input)
        elif isinstance(reply, Call):
            item = {"type": "custom_tool_call", "call_id": reply.id, "name": reply.name, "input": reply.input}
        else:
            content = [{"type": "output_text", "text": reply}]
            item = {"type": "message", "role": "assistant", "id": f"msg_{next(_ids)}", "content": content}
        response = {"id": f"resp_{next(_ids)}"}
        usage = {"input_tokens": 9, "output_tokens": 1, "total_tokens": 10}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]


class Google(Request):
    messages_key = "contents"
    tool_name = r"[A-Za-z_][\w.:-]{0,127}"

    @property
    def tools(self):
        return [
            each["name"]
            for tool in self.body.get("tools", [])
            for each in tool.get("functionDeclarations", [])
        ]

    @property
    def is_aside(self):
        return ":streamGenerateContent" not in self.path

    def refusal(self):
        if any(tool.get("functionDeclarations") == [] for tool in self.body.get("tools", [])):
            return "tools[0].tool_type: required one_of 'tool_type' must have one initialized field"
        return super().refusal()

    def events(self, reply):
        if self.is_aside:  # The router's answer.
            reply = json.dumps({"complexity_reasoning": "x", "complexity_score": 1})
        part = (
            {"functionCall": {"name": reply.name, "args": reply.input}}
            if isinstance(reply, Call)
            else {"text": reply}
        )
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 9, "candidatesTokenCount": 1, "totalTokenCount": 10}
        return [{"candidates": [candidate], "usageMetadata": usage}]


class ChatCompletions(Request):
    @property
    def tools(self):
        return [tool[tool["type"]]["name"] for tool in self.body.get("tools", [])]

    def refusal(self):
        return "[] is too short - 'tools'" if self.body.get("tools") == [] else super().refusal()

    def events(self, reply):
        delta, reason = {"content": reply}, "stop"
        if isinstance(reply, Call):
            function = {"name": reply.name, "arguments": json.dumps(reply.input)}
            delta = {"tool_calls": [{"index": 0, "id": reply.id, "type": "function", "function": function}]}
            reason = "tool_calls"
        chunk = {"id": f"chat_{next(_ids)}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        usage = {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10}
        return [
            chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
            "[DONE]",
        ]


BY_PATH = {
    r"/v1/messages(\?.*)?": Anthropic,
    r"/v1/responses": Responses,
    r"/v1beta/models/.*:(streamG|g)enerateContent.*": Google,
    r"/v1/chat/completions": ChatCompletions,
}
