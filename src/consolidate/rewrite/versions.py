"""Moves a rulebook on to new rule files."""

import difflib
from collections.abc import Mapping

from consolidate.records.rewrites import Rulebook, RuleSetChange
from consolidate.rewrite.compiler import compile_rules


def advance(book: Rulebook, files: Mapping[str, str], now: str) -> tuple[Rulebook, RuleSetChange | None]:
    """Compile the files, as the next version if they differ. Raises `RuleError` if they are not valid."""
    compiled = compile_rules(files, book.revisions)
    is_new = files != book.files or not book.packed
    after = book.model_copy(
        update={
            "version": book.version + is_new,
            "files": dict(files),
            "rules": tuple(compiled.rules),
            "facts": tuple(compiled.facts),
            "revisions": compiled.revisions,
            "warnings": tuple(compiled.warnings),
            "packed": compiled.ruleset.packed,
        }
    )
    if not is_new:
        return after, None
    old, new = ({rule.id: rule.version for rule in each.rules} for each in (book, after))
    changed = {rule: new.get(rule) for rule in {**old, **new} if old.get(rule) != new.get(rule)}
    lines = (
        line
        for name in sorted({*book.files, *files})
        for line in difflib.unified_diff(
            book.files.get(name, "").splitlines(),
            files.get(name, "").splitlines(),
            name,
            name,
            n=1,
            lineterm="",
        )
    )
    return after, RuleSetChange(version=after.version, ts=now, rules=changed, diff="\n".join(lines))
