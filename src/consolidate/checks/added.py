"""Whether a text holds a check's string: as a word of its own, and if the string is code, as code."""

from __future__ import annotations

_KEYWORDS = frozenset(
    ("any", "as", "debugger", "except", "export", "goto", "import", "var", "unsafe", "enum", "lambda")
)
_HASH = r"(?<!\S)#[^\n]*"
# An edit often starts inside a block comment, whose lines start with a star.
_SLASHES = r"(?<![:\\])//[^\n]*|(?<![\w*/])/\*.*?(?:\*/|\Z)|^[ \t]*\*(?: [^\n]*|$)"
_DOUBLE = r'"(?:\\.|[^"\\\n])*"'
_SINGLE = r"(?<![^\W_bfr])'(?:\\.|[^'\\\n])*'"
_NOT_CODE = {
    "py pyi": rf"\"\"\".*?\"\"\"|{_DOUBLE}|{_SINGLE}|{_HASH}",
    "rb ex exs": f"{_DOUBLE}|{_SINGLE}|{_HASH}",
    "js jsx mjs cjs ts tsx mts cts php dart": f"{_DOUBLE}|{_SINGLE}|{_SLASHES}",
    "rs go java kt kts scala swift cs c h cc cpp hpp": f"{_DOUBLE}|{_SLASHES}",
    # In these, a quoted string is often code too.
    "sh bash zsh yml yaml toml tf": _HASH,
    "vue svelte astro html css scss less": f"{_SLASHES}|<!--.*?-->",
    "sql lua": r"--[^\n]*",
}
"""Comments and strings, by the file's suffix."""


def adds(path: str, added: str, removed: str, part: str) -> bool:
    return part in added and _count_in_file(path, added, part) > _count_in_file(path, removed, part)


def places(text: str, part: str) -> list[int]:
    """`print(` is not in `pprint(`, nor `: any` in `: anyOf`."""
    found, at = [], text.find(part)
    while at >= 0:
        before, after = text[at - 1 : at] if at else "", text[at + len(part) : at + len(part) + 1]
        if not ((before.islower() and part[0].islower()) or (part[-1].islower() and after.isalpha())):
            found.append(at)
        at = text.find(part, at + 1)
    return found


def _count_in_file(path: str, text: str, part: str) -> int:
    found, suffix = places(text, part), path.rpartition(".")[2]
    pattern = next((each for suffixes, each in _NOT_CODE.items() if suffix in suffixes.split()), None)
    if not (found and pattern and _is_code(part)):
        return len(found)
    import re

    # The first character stays, since the string may start with the quote.
    code = re.sub(pattern, lambda match: match[0][0].ljust(len(match[0]), "\0"), text, flags=re.M | re.S)
    return sum(code[at] != "\0" for at in found)


def _is_code(part: str) -> bool:
    """Tell `as any` or `console.log`, which a comment can only mention, from `TODO` or `@ts-ignore`."""
    if part.lstrip().startswith(("#", "//", "/*", "@")) or part.isupper() or "://" in part:
        return False
    is_call = "(" in part or "::" in part or (part[-1] == "!" and part[:-1].isidentifier())
    is_name = "." in part and part.strip(".").replace(".", "_").isidentifier()
    return is_call or is_name or not _KEYWORDS.isdisjoint(word.strip(":<>[];") for word in part.split())
