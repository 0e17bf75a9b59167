"""Choosing a chat model from what `--with` says."""

from collections.abc import Mapping

from consolidate import tools
from consolidate.errors import UsageError
from consolidate.inference.chat import ChatModel
from consolidate.inference.commands import CommandChat, ToolChat, find_program
from consolidate.settings import DraftingSettings

_PRESETS = {tool.program: tool for tool in tools.every() if tool.program}
CHOICES = f"{', '.join(_PRESETS)}, ollama:MODEL, openai:MODEL or 'command:CMD'"


def choose_chat(named: str, settings: DraftingSettings, env: Mapping[str, str]) -> ChatModel:
    """Return the model that `named` stands for. Nothing is started or sent until it is asked."""
    backend, _, rest = (part.strip() for part in named.partition(":"))
    if backend in _PRESETS:
        return ToolChat(_PRESETS[backend], rest, env=env, timeout=settings.timeout)
    if backend == "command" and rest:
        return CommandChat(rest, env=env, timeout=settings.timeout)
    if backend == "ollama" and rest:
        from consolidate.inference.ollama import OllamaChat, base_url

        return OllamaChat(rest, url=base_url(env.get("OLLAMA_HOST", "")), timeout=settings.timeout)
    if backend == "openai" and rest:
        from consolidate.inference.openai import OpenAIChat, connect

        return OpenAIChat(rest, connect(rest, settings.base_url, env, settings.timeout, table="drafting"))
    raise UsageError(f"{backend[:40]!r} names no model. --with and drafting.model take {CHOICES}.")


def installed_tools(env: Mapping[str, str]) -> list[str]:
    return [program for program in _PRESETS if find_program(program, env)]
