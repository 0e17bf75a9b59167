"""The paths that a line names, and where in the project they lead."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from consolidate.lessons.files.statements import Statement

_URL = re.compile(r"\w+://\S+")
_PATH = re.compile(
    r"(?<![\w./~$<>{}*@\\:-])@?((?:\.{1,2}/)*\.?\w[\w.+-]*(?:/[\w.+-]+)*/?)(?![\w<{\[\\])", re.ASCII
)
_FILE = re.compile(r"\w\.[A-Za-z]\w{0,7}$")


def named_paths(line: Statement) -> list[str]:
    """Return the words that could be paths: those with a slash or a suffix. Of a glob, that is its folder."""
    words = (found.rstrip(".") for found in _PATH.findall(_URL.sub(" ", line.text)))
    return list(dict.fromkeys(word for word in words if "/" in word or _FILE.search(word)))


class PathIndex:
    """Finds files and folders by the end of their path, since people often leave out its start."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = set(files)
        self.folders: set[str] = set()
        for folder in map(posixpath.dirname, self.files):
            while folder and folder not in self.folders:
                self.folders.add(folder)
                folder = posixpath.dirname(folder)
        self._by_name = defaultdict(list)
        for path in sorted(self.files | self.folders):
            self._by_name[posixpath.basename(path)].append(path)

    def matches(self, named: str, start: str = "") -> list[str]:
        """Return what a name leads to from a folder or from the root, or else everything that ends so."""
        for top in (start, ""):
            if (
                exact := posixpath.normpath(posixpath.join(top, named))
            ) in self.files or exact in self.folders:
                return [exact]
        name = posixpath.normpath(named)
        return [path for path in self._by_name.get(posixpath.basename(name), ()) if path.endswith(f"/{name}")]
