"""What a session has done so far, as far as checks depend on it."""

from __future__ import annotations

from consolidate.checks import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

EVENTS = ("edit", "read", "ran")


class Session:
    def __init__(self) -> None:
        self.ran: dict[str, int] = {}
        """Each command that has succeeded, with how many edits came before its last run."""
        self._files: dict[str, list[str]] = {"edit": [], "read": []}
        self._searched: dict[tuple[str, ...], tuple[int, int]] = {}

    def note(self, kind: str, text: str) -> None:
        if kind == "ran":
            self.ran[text] = len(self._files["edit"])
        else:
            self._files[kind].append(text)

    def latest(self, kind: str, globs: Sequence[str]) -> int:
        """Return the number of the last edit or read of such a file, from 1, or 0 if there was none."""
        files, key = self._files[kind], (kind, *globs)
        searched, latest = self._searched.get(key, (0, 0))
        if searched < len(files):
            for number in range(len(files), searched, -1):
                if paths.matches(globs, files[number - 1]):
                    latest = number
                    break
            self._searched[key] = len(files), latest
        return latest
