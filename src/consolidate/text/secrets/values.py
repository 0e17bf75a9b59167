"""Judging a string by its looks alone: random, made up as a password is, or only standing for a secret."""

import re
from collections.abc import Callable

from consolidate.text.patterns import lazy
from consolidate.text.spans import Span

MASK = "[redacted]"

HEX_ID = lazy(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}", re.IGNORECASE)

_WORD_BYTES = bytes(byte < 128 and (chr(byte).isalnum() or chr(byte) in "_-+/.~") for byte in range(256))
_LETTERS = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Each letter, then those that commonly follow it: 97.5% of the pairs in the words of Python's standard library.
_FOLLOWERS = """abcdfgiklmnprstuvwxy baceijloprsuy cacdehiklmorstuy dabdeilnorstuy eabcdefgiklmnopqrstuvwxy
    faefilorstuy gaeghilnorsu haeiortu iabcdefglmnoprstvxz jeou kaeilnsw labcdefilnopstuy mabdeilmopstu
    nacdefgiklnopstuvy oabcdefgiklmnoprstuvw pacdehiloprstuy qu rabcdefgiklmnoprstuvwy sacdefghiklmnoprstuwy
    tacdefhilmnoprstuwy uabcdefgilmnoprst vaeio wadehinors xaceipt yeimnpst zei"""
_RARE_PAIR = lazy("|".join(f"{each[0]}(?=[^{each[1:]}])" for each in _FOLLOWERS.split()))
_NUMBER = lazy(r"[0-9]{4,}")
# Variables, templates, paths, addresses and code.
_REFERENCE = lazy(
    r"\$(?:[{(]|env:|[A-Z_][A-Z0-9_]*\Z|[a-z_]+\Z|[a-z]+[A-Z_][A-Za-z_]+\Z|\d\Z)"
    r"|[<{\[(].*[>}\])]\Z|[<{\[(][\w -]*\Z|\{\{"
    r"|%\w+%|%[(s]|#\{|[*•.…xX_-]+\Z|.*(?:\.\.\.|…)\Z|[~.]{0,2}/[a-z._]|/[A-Z][a-z]+/|[A-Z]:\\|\w{2,10}://|--?[a-z-]+\Z"
    r"|[A-Za-z_][A-Za-z_.:?!]*(?:\d{1,3}[A-Za-z_.]*)?(?:[(\[](?:[\"'`$]|[A-Za-z_.]*(?:[,(\[]|\Z))|[(\[<][\w.=|-]*[)\]>])"
    r"|(?:process|os|env|self|this|config|settings|secrets|var|import\.meta)\.|(?![A-Z][a-z]+\.[A-Z][a-z]+\Z)\$?[A-Za-z_]+(?:(?:\??\.|->|::)[A-Za-z_]+)+!?\Z"
    r"|(?i:(?:[a-z]+[_-]+)?your[_-][a-z_-]*\Z|[a-z]*[_-]?[*x]{3,}\Z|redacted\Z"
    r"|(?:true|false|none|null|nil|undefined|yes|no|str|string|text|bytes|int|number|bool|boolean|any|await|new"
    r"|required|optional|password|varchar|secretstr)\??\Z)"
)
# These have a digit and are often named next to a password.
_TERM = lazy(
    r"(?i:(?:sha|md|aes|rsa|hs|rs|es|ed|x|base|utf|argon|pbkdf|oauth|auth|tls|ssl|http|ipv|u?int|float|python|node|win"
    r"|secp|bip|chacha|ntlmv|rfc|iso|pkcs|fido|web|ec|s|v|es|gpt|pg|postgres|mysql|sqlite|pr|step|phase|line|l)"
    r"-?[0-9][0-9.]*(?:i?d|i|k1|r1|gcm|sum|url|mb\d\w*)?|[a-z]\d{1,2}[a-z]|1password|\d{4}-\d\d-\d\dT[\d:.+-]+Z?|[0-9][0-9.,x]*[a-z]{0,5}\+?)\Z"
)
_NAME = lazy(
    r"[@#.]?(?:[A-Za-z]{1,24}+[0-9]{0,2}+|[0-9]{1,8}+[a-z]?+)(?:[-_./:'’+]{1,2}+(?:[A-Za-z]{1,24}+[0-9]{0,2}+|[0-9]{1,8}+[a-z]?+))++/?"
)
_ADDRESS = lazy(
    r"[\w.+-]+@[\w-]+\.[a-z.]{2,}(?:[:/]\S*)?|@?[\w./-]+@(?:v?\d+(?:\.[\w.-]+)|v\d|latest)|.*\.[a-z]{1,4}(?::[\d:-]+)?"
)
_NUMBERED_NAME = lazy(
    r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{1,5}+)++\d{1,3}(?:[A-Z][a-z]{2,}+)++|(?:[A-Z]?[a-z]{2,}+){2,}+\d[A-Z]{1,2}|(?:[A-Z]?[a-z]{2,}+){2,}+V\d"
)
_SYMBOL = lazy(r"[@#$%^&*!?+~]")
_HEX_NAME = lazy(r"[0-9a-f]{7,12}|[0-9a-f]{40}")


def long_words(text: str, least: int) -> list[Span]:
    """List the spans of the unbroken runs of characters that are long enough to be a key or a token."""
    shape, run = text.encode("ascii", "replace").translate(_WORD_BYTES) + b"\0", b"\1" * least
    spans, end = [], 0
    while (start := shape.find(run, end)) >= 0:
        spans.append((start, end := shape.find(b"\0", start)))
    return spans


def is_jumbled(word: str, most_speakable: float = 0.45) -> bool:
    """Tell a random string from a name. Cut at its capitals, digits and signs, a name falls into syllables."""
    word = _NUMBER.sub(" ", HEX_ID.sub(" ", word[:400]))
    pieces = _LETTERS.findall(word)
    speakable = sum(
        max(0, len(piece) - 3 * len(_RARE_PAIR.findall(piece.lower()))) for piece in pieces if len(piece) > 2
    )
    return bool(pieces) and speakable < most_speakable * sum(map(str.isalnum, word))


def mask_named(name: str, value: str, mask: Callable[[str], str]) -> str:
    """Mask a field's value. A password is recognised only by its key, so the two are tried together."""
    text = mask(value)
    return text if mask(f'{name}: "{text}"').endswith(f'"{text}"') else MASK


def is_reference(value: str) -> bool:
    """Whether it stands for a secret without being one."""
    return MASK[:-1] in value or bool(_REFERENCE.match(value[:128]))


def is_generated(value: str) -> bool:
    """Whether a value of a token's name looks like a machine's work, rather than like words."""
    if len(value) < 8 or " " in value or not value.isascii() or _TERM.match(value):
        return False
    if re.fullmatch(r"[a-z-]+-\d{1,3}", value):  # A design token, such as spacing-4.
        return False
    if HEX_ID.search(value) or _has_digit(value):
        return not _ADDRESS.fullmatch(value) or is_jumbled(value)
    return len(value) >= 16 and is_jumbled(value)


def is_made_up(value: str) -> bool:
    """Whether a value is unlike any word, as a password has to be: it mixes letters with digits or signs."""
    if len(value) < 4 or " " in value or not any(map(str.isalpha, value)) or _TERM.match(value):
        return False
    return (
        _has_digit(value)
        or bool(_SYMBOL.search(value.rstrip("!?")))
        or (len(value) >= 8 and value.isascii() and value.isalpha() and is_jumbled(value, 0.25))
    )


def stands_out(word: str) -> bool:
    """Whether a word in a sentence is made up, and is not a name, number or address of the kind that code has."""
    return (
        6 <= len(word) <= 128
        and is_made_up(word)
        and not (word.isalpha() and (word.islower() or word.isupper() or word.istitle()))
        and not is_reference(word)
        and not (_NAME.fullmatch(word) or _ADDRESS.fullmatch(word) or _NUMBERED_NAME.fullmatch(word))
        and not (_HEX_NAME.fullmatch(word) and not word.rstrip("0123456789").isalpha())
        and not HEX_ID.search(word)
        and word.count("/") < 2
        and (_has_digit(word) or word[0] not in "@#$*&!")
        and not any(mark in word for mark in ("**", "[", "${", "REDACTED", "%2", "%3"))
    )


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))
