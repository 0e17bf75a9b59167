"""Finds what you keep telling your coding agents, and turns it into rules they read.

The names in `__all__` are the whole Python API. Every other module may change between releases.
"""

# The prompt hook imports this package, so nothing is imported here until it is asked for, not even typing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.agents.base import ConsolidationAgent
    from consolidate.core.results import Result
    from consolidate.errors import ConsolidateError
    from consolidate.inference.ollama import OllamaEmbedder
    from consolidate.records.files import FileChange
    from consolidate.records.issues import Work
    from consolidate.service.api import Workspace

__all__ = [
    "ConsolidateError",
    "ConsolidationAgent",
    "FileChange",
    "OllamaEmbedder",
    "Result",
    "Work",
    "Workspace",
]

_HOMES = {
    "ConsolidateError": "errors",
    "ConsolidationAgent": "agents.base",
    "FileChange": "records.files",
    "OllamaEmbedder": "inference.ollama",
    "Result": "core.results",
    "Work": "records.issues",
    "Workspace": "service.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
