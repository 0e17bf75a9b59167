"""The three-way merge of one lesson's line: the store, the file, and what was last seen in the file."""

from collections.abc import Callable, Collection

from consolidate.lessons.files.block import MAX_RULE_LENGTH


def is_hand_edit(
    line: str, *, last_seen: str | None, wordings: Collection[str], committed: Callable[[], str | None]
) -> bool:
    """Say whether somebody has reworded a line. `committed` gives the line as git's HEAD has it."""
    if line == last_seen or len(line) > MAX_RULE_LENGTH:
        return False
    if line not in wordings:
        return True
    # An earlier wording is what a switch or a stash brings back. If git did not bring it, it was typed.
    return last_seen is not None and line != committed()
