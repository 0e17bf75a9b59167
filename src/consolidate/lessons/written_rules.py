"""The rules that a project's instruction files already hold."""

from pathlib import Path

from consolidate.core.context import Context
from consolidate.errors import TargetError
from consolidate.lessons.files.block import MAX_RULE_LENGTH
from consolidate.lessons.files.loaded import LoadedFile, loaded_files
from consolidate.lessons.writing import site_at
from consolidate.records.candidates import WrittenRule
from consolidate.system.redaction import redact
from consolidate.text.patterns import lazy

_LEAST_CONFIDENCE = 0.2
_ONLY_LINKS = lazy(r"(?:\W*(?:\[[^][]*\]\([^()]*\)|https?://\S+|@\S+))+\W*(?:[-–—:] .*)?")


def instruction_files(context: Context, project: str) -> list[Path]:
    return [each.path for each in _loaded(context, project)]


def written_rules(context: Context, project: str) -> list[WrittenRule]:
    """Return each whole bullet and paragraph that the project's tools load. Headings and links are no rules."""
    found = []
    for file in _loaded(context, project):
        try:
            lines = [each.text for each in file.statements() if each.is_prose and not each.line_id]
        except TargetError:  # The files only inform a question, which can be asked without them.
            continue
        found += [
            WrittenRule(path=str(file.path), text=redact(text))
            for text in lines
            if len(text) <= MAX_RULE_LENGTH and not _ONLY_LINKS.fullmatch(text) and _reads_as_rule(text)
        ]
    return found


def _reads_as_rule(text: str) -> bool:
    """A file also describes the project, and that is no rule."""
    from consolidate.mining.miner import Miner
    from consolidate.mining.scorer import score_clause
    from consolidate.text.clauses import split_clauses

    plain = text.replace("*", "").lstrip("✅❌⚠️🚫 ")
    sentences = (plain[start:end] for start, end in split_clauses(plain, joints=False))
    return any(score_clause(sentence, Miner()).confidence >= _LEAST_CONFIDENCE for sentence in sentences)


def _loaded(context: Context, project: str) -> list[LoadedFile]:
    if (root := context.project_root(project)) is None:
        return []
    site = site_at(context, project, str(root))
    try:
        return loaded_files(site, site.in_use() or site.readers(), nested=False)
    except OSError:
        return []
