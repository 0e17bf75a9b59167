"""The rules that a project's instruction files already hold."""

from collections.abc import Iterator
from pathlib import Path

from consolidate import tools
from consolidate.errors import TargetError
from consolidate.lessons.files.instructions import possible_files
from consolidate.records.candidates import WrittenRule
from consolidate.store import projects
from consolidate.store.database import Store
from consolidate.system.files import peek

_PATTERNS = [pattern for tool in tools.every() for pattern in tool.rule_files]
_LEAST_CONFIDENCE = 0.2
_LONGEST_FILE = 200_000


def instruction_files(store: Store, project: str) -> list[Path]:
    root = Path(projects.roots(store).get(project, ""))
    if not root.is_absolute():
        return []
    try:
        more = (path for pattern in _PATTERNS for path in sorted(root.glob(pattern)))
        return [path for path in dict.fromkeys([*possible_files(root), *more]) if path.is_file()]
    except (OSError, TargetError):
        return []  # The files only inform a question, which can be asked without them.


def written_rules(store: Store, project: str) -> list[WrittenRule]:
    """Return the sentences that read as rules. A file also describes the project, and that is no rule."""
    from consolidate.mining.miner import Miner
    from consolidate.mining.scorer import score_clause

    rules = (rule for path in instruction_files(store, project) for rule in sentences_in(path))
    return [rule for rule in rules if score_clause(rule.text, Miner()).confidence >= _LEAST_CONFIDENCE]


def sentences_in(path: Path) -> Iterator[WrittenRule]:
    from markdown_it import MarkdownIt

    from consolidate.text.clauses import split_clauses

    for token in MarkdownIt().parse(peek(path, report=True)[:_LONGEST_FILE]):
        pieces = [
            f"`{child.content}`"
            if child.type == "code_inline"
            else child.content or (" " if "break" in child.type else "")
            for child in token.children or ()
            if child.type != "html_inline"
        ]
        text = "".join(pieces).lstrip("✅❌⚠️🚫 ")
        for start, end in split_clauses(text, joints=False):
            yield WrittenRule(path=str(path), text=text[start:end])
