"""Actions. The worktree's path stays at home, and each store puts its own folder of the project in its place."""

import re
from collections.abc import Sequence

from consolidate.store import projects
from consolidate.store.database import Store
from consolidate.store.travel.kind import Key, Kind, Row

ROOT = "/@project"
"""It stays in commands that arrive before their project has a folder, so it holds no syntax of the shell."""


class Actions(Kind):
    def read(self, store: Store, project: str, key: Key) -> Row | None:
        row = super().read(store, project, key)
        return row and _moved(row, ROOT)

    def write(self, store: Store, project: str, rows: Sequence[Row]) -> list[Row]:
        root = projects.roots(store).get(project, ROOT)
        return super().write(store, project, [_moved(row, root) for row in rows])


def _moved(action: Row, root: str) -> Row:
    old, moved = action["root"], action | {"root": root}
    for name in ("folder", "text"):
        if len(old) > 1 and old in action[name]:
            moved[name] = re.sub(rf"(?<![\w.-]){re.escape(old)}(?![\w.-])", lambda _: root, action[name])
    return moved
