"""A Markdown file as lines that can be edited and saved with every other byte as it was."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.system.files import editable, readable
from consolidate.text.encoding import DecodedText
from consolidate.text.patterns import lazy

# Not str.splitlines, which also breaks at form feeds and U+2028. Markdown does not.
_LINE = lazy(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_INDENTED_COMMENT = lazy(r"(?:    |\t *)<!--")
_STRUCTURE = lazy("```|~~~|<!--|<{7}|>{7}")
_SKIMMED_FROM = 2**20


def split_lines(text: str) -> list[str]:
    return _LINE.findall(text)


def line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def front_matter_end(lines: list[str]) -> int:
    """Return the index of the first line after the front matter."""
    if not lines or lines[0].strip() != "---":
        return 0
    return next((index + 1 for index, line in enumerate(lines) if index and line.strip() == "---"), 0)


@dataclass
class MarkdownFile:
    path: Path
    lines: list[str]
    """With their line ends. Bytes that are not UTF-8 are held as surrogates."""
    saved: DecodedText

    @classmethod
    def parse(cls, content: bytes, path: Path) -> "MarkdownFile":
        saved = editable(content)
        if "\0" in saved.text:
            raise TargetError(
                f"{path} holds NUL bytes: it is binary, is not valid UTF-16, or mixes encodings. "
                "Save it as UTF-8."
            )
        return cls(path, split_lines(saved.text), saved)

    def to_bytes(self) -> bytes:
        return self.saved.encode("".join(self.lines))

    @property
    def newline(self) -> str:
        return next((end for line in reversed(self.lines) if (end := line_end(line))), "\n")

    def text(self, start: int, stop: int) -> str:
        """Return some lines as a person reads them."""
        part = "".join(self.lines[start:stop])
        return part if part.isascii() else readable(part).text

    def write(self, text: str) -> str:
        """Return new text in the form that `lines` holds, which differs in a Windows-1252 file."""
        if text.isascii() or self.saved.mark:
            return text
        used = [readable(line).encoding for line in self.lines if not line.isascii()]
        if 2 * used.count("utf-8") >= len(used):
            return text
        try:
            return text.encode("cp1252").decode("ascii", "surrogateescape")
        except UnicodeEncodeError as error:
            raise TargetError(
                f"{self.path} is in a legacy encoding that has no {text[error.start]!r}. Save it as UTF-8."
            ) from error

    def size(self, stop: int) -> int:
        """Return how many bytes the lines before an index take."""
        return len(self.saved.encode("".join(self.lines[:stop])))

    def code(self) -> tuple[frozenset[int], int | None]:
        """Return the indexes of the lines where a marker would be code, and that of a fence that is never closed."""
        text = "".join(self.lines)
        if len(text) > _SKIMMED_FROM:
            # Blanking the prose loses only the nesting of lists, and saves nearly all of the parser's time.
            text = "".join(line if _STRUCTURE.search(line) else " \n" for line in self.lines)
        return _code(text, len(self.lines))

    def error(self, index: int, problem: str) -> TargetError:
        return TargetError(f"{self.path}, line {index + 1}: {problem}")


@lru_cache(maxsize=4)
def _code(text: str, length: int) -> tuple[frozenset[int], int | None]:
    # Parsing takes a second a megabyte, and one command asks about the same text several times.
    if "```" not in text and "~~~" not in text and not _INDENTED_COMMENT.search(text):
        return frozenset(), None
    from markdown_it import MarkdownIt

    # Without html_block, a fence right under a tag such as <rules> is a fence, as its writer meant.
    parser = MarkdownIt("commonmark").disable(["inline", "html_block"])
    code: set[int] = set()
    for token in parser.parse(text + "\n\nend\n"):
        if token.type in ("fence", "code_block") and token.map:
            start, stop = token.map
            if token.level == 0 and token.type == "fence" and stop > length:
                return frozenset(code), start
            code.update(range(start, stop))
    return frozenset(code), None
