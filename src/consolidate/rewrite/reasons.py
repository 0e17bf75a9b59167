"""Why each line was added to a prompt, in sentences."""

from collections import defaultdict
from collections.abc import Sequence

from consolidate.records.rewrites import Rewrite
from consolidate.text.patterns import lazy

# A proof's steps are indented under its conclusion. What is negated starts with `\+`, and so does not match.
_ASSERTION = lazy(r" +(says|request|model|project)\('?(.+?)'?\)(?:  % .*)?")
_GROUNDS = {
    "says": "the prompt says {}",
    "request": "it is about {}",
    "model": "the model is {}",
    "project": "the project is {}",
}
_KINDS = {
    "implement": "writing code",
    "fix": "a fix",
    "refactor": "refactoring",
    "test": "tests",
    "review": "a review",
    "plan": "a plan",
    "commit": "a commit",
    "pull_request": "a pull request",
    "release": "a release",
    "ci": "CI",
    "database": "the database",
    "ui": "the user interface",
    "api": "an API",
    "question": "a question",
    "long": "a long task",
}


def reasons(rewrite: Rewrite) -> list[str]:
    return [
        f"“{change.text}” {_why(grounds.proof)}."
        for change, grounds in zip(rewrite.changes, rewrite.evidence, strict=True)
    ]


def _why(proof: Sequence[str]) -> str:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for name, value in (step.groups() for step in map(_ASSERTION.fullmatch, proof) if step):
        word = f"“{value}”" if name == "says" else _KINDS.get(value, value) if name == "request" else value
        found[name][word] = None
    grounds = [text.format(_listed(*found[name])) for name, text in _GROUNDS.items() if name in found]
    return (
        f"applies because {', and '.join(grounds)}" if grounds else "applies by a rule in your own rule files"
    )


def _listed(*words: str) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
