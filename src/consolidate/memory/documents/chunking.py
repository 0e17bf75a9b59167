"""Cutting a document's sections into chunks."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from consolidate.errors import SourceError
from consolidate.memory.documents.reading import MAX_CHUNK, Document, type_of
from consolidate.records.memories import Memory, MemoryKind
from consolidate.text.digests import digest
from consolidate.text.terms import storable

_MAX_NAME = 200
_BETWEEN = "\n\x1e\n"
_CUTS = ("\n", ". ", "。", " ")


def chunks(
    document: Document,
    path: PurePath,
    project: str,
    kind: MemoryKind,
    now: float,
    redact: Callable[[str], str],
) -> list[Memory]:
    """An id comes from the path, headings and text, so an edit elsewhere in the file leaves it as it is."""

    def name(text: str) -> str:
        return redact(storable(text))[:_MAX_NAME]

    title, module = name(document.title or path.stem), name(document.module or path.parent.name)
    found: dict[str, Memory] = {}
    for section in document.sections:
        headings = list(dict.fromkeys([title, *map(name, section.headings)]))
        # A private key can run over several paragraphs, so they are read together.
        blocks = redact(storable(_BETWEEN.join(section.blocks))).split(_BETWEEN)
        for text in _packed(blocks):
            key = digest(project, str(path), kind, module, *headings, text)
            found[key] = Memory(
                project=project,
                id=key,
                kind=kind,
                content=text,
                source=str(path),
                source_type=type_of(path),
                title=title if kind is MemoryKind.CORRECTION else headings[-1],
                context=" > ".join(headings),
                module=module,
                created_at=now,
                last_used=now,
            )
    if kind is MemoryKind.CORRECTION and not found and document.title:
        raise SourceError(f"{path} has a title and no text. Write the correction below its front matter.")
    return list(found.values())


def _packed(blocks: Iterable[str]) -> Iterator[str]:
    text = ""
    for piece in (piece for block in blocks for piece in _pieces(block) if piece.strip()):
        if text and len(text) + len(piece) + 2 > MAX_CHUNK:
            yield text
            text = ""
        text = f"{text}\n\n{piece}" if text else piece
    if text:
        yield text


def _pieces(block: str) -> Iterator[str]:
    """Cut a long block at a line's end, or failing that at a sentence's, or a word's."""
    start = 0
    while len(block) - start > MAX_CHUNK:
        limit = start + MAX_CHUNK
        ends = (
            at + len(cut) for cut in _CUTS if (at := block.rfind(cut, start + MAX_CHUNK // 3, limit)) >= 0
        )
        end = next(ends, limit)
        yield block[start:end].rstrip()
        start = end
    yield block[start:]
