"""A change to a file as the lines that differ, from which it can be taken back, even after further edits."""

from difflib import SequenceMatcher
from pathlib import Path
from typing import TypedDict

from consolidate.lessons.files.markdown import MarkdownFile, split_lines
from consolidate.records.files import FileChange
from consolidate.system.files import read_file
from consolidate.text.digests import digest


class Hunk(TypedDict):
    at: int
    """Where `added` starts in the changed file."""
    above: str
    """The digest of the two lines before that."""
    removed: str
    added: str


class Patch(TypedDict):
    """Plain dictionaries, as the journal keeps them."""

    path: str
    made: list[str]
    """The file and its folders, as far as they did not exist, innermost first."""
    hunks: list[Hunk]


def patch_of(change: FileChange) -> Patch:
    """Call it before the change is made."""
    old, new = (
        MarkdownFile.parse(content or b"", change.path).lines for content in (change.before, change.after)
    )
    # Matching is quadratic at worst, so what is the same at the start is left out of it.
    same = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), 0)
    hunks = [
        Hunk(
            at=same + c,
            above=_above(new, same + c),
            removed="".join(old[same + a : same + b]),
            added="".join(new[same + c : same + d]),
        )
        for kind, a, b, c, d in SequenceMatcher(None, old[same:], new[same:]).get_opcodes()
        if kind != "equal"
    ]
    made = [str(path) for path in (change.path, *change.path.parents) if not path.exists()]
    return Patch(path=str(change.path), made=made, hunks=hunks)


def reversal(patch: Patch) -> FileChange:
    """Put back what was removed, and take out what was added unless somebody has changed it since."""
    path = Path(patch["path"])
    before = read_file(path)
    file = MarkdownFile.parse(before or b"", path)
    lines = file.lines
    for hunk in reversed(patch["hunks"]):
        at, found = _locate(lines, hunk)
        lines[at : at + len(split_lines(hunk["added"])) * found] = split_lines(hunk["removed"])
    if lines or not patch["made"]:
        return FileChange(path=path, before=before, after=file.to_bytes())
    return FileChange(
        path=path, before=before, after=b"", remove=True, spare_folders=tuple(map(Path, patch["made"][1:]))
    )


def _locate(lines: list[str], hunk: Hunk) -> tuple[int, bool]:
    """Return the likeliest place of a hunk, and whether its added lines are there."""
    added = split_lines(hunk["added"])

    def fit(at: int) -> tuple[bool, bool, int]:
        has_added = lines[at : at + len(added)] == added
        return has_added, _above(lines, at) == hunk["above"], -abs(at - hunk["at"])

    exact = hunk["at"] <= len(lines) and all(fit(hunk["at"])[:2])
    at = hunk["at"] if exact else max(range(len(lines) + 1), key=fit)
    return at, fit(at)[0]


def _above(lines: list[str], at: int) -> str:
    # Two lines, because a blank one tells nothing of the place.
    return digest(*lines[max(at - 2, 0) : at])
