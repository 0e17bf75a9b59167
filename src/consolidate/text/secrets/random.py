"""Secrets that a machine made: random strings, and strings of hex digits that a label sets apart from ids."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from consolidate.text.patterns import lazy
from consolidate.text.secrets.labels import Kind, Label
from consolidate.text.secrets.values import HEX_ID, is_jumbled
from consolidate.text.spans import Span

SHORTEST = 16

_ALONE_CHARS = 20
"""Without a label, a shorter string cannot be told from an abbreviation or a short id."""
_HEX_CHARS = 24
_NEAR_CHARS = 70
_PART = lazy(r"[A-Za-z0-9]+")
_SEGMENT = lazy(r"[^/]+")
_BASE64 = lazy(r"[A-Za-z0-9+/]+")
_FILE = lazy(r"\.[a-z]{2,4}[0-9]?\Z")
# Most long words are names and paths that need no closer look.
_PLAIN = lazy(
    r"(?:[A-Z]?[a-z]{3,14}+(?![a-z0-9])|[a-z]{1,2}+(?![A-Za-z0-9])|[A-Z]{1,14}+(?![A-Za-z0-9])|[_./~-])++"
)
_PREFIXED_HEX = lazy(r"(?:[A-Za-z][A-Za-z0-9]{0,11}[_.-]){0,3}(?:0x)?[0-9a-fA-F-]{16,}")
_ID_WORD = (
    r"(?i:commits?|sha\d*|md5|h1|hash(?:es)?|checksum|digest|integrity|etag|rev|revert|revision|cherry-pick|head"
    r"|request|trace|nonce|[gu]uid|cid|fingerprint|address|ssh-\w+|nistp\d+|base64|коммит\w*)"
    r"|\b[Ii]d|_id|Id|ID"
)
# What comes just before an id, a hash or a public key.
_ID_BEFORE = lazy(rf"(?:{_ID_WORD})s?(?: is| was)?[\W_]{{0,6}}\Z")
_SESSION_BEFORE = lazy(r"(?i:session|conversation|thread)[\s`]{1,3}\Z")
_COMMIT_BEFORE = lazy(r"(?:\b(?:in|since|at|after|before|by|from|onto|on)|@)[\s`(]{0,3}\Z")
_ID_START = lazy(
    r"(?:sha\d+|toolu|srvtoolu|msg|call|req|resp|run|ses|prt|thread|asst|file|chatcmpl|org|user|cus|price|prod|sub|pi|evt"
    r"|acct|dpl|prj|team|pk|PR[A-Z_]*|I[C_]?)[_-]|(?:baf[a-z]|k51|c[lm])[a-z0-9]{20,}\Z|(?:Qm|12D3)\w{44}|0[0-7][0-9A-Z]{24}\Z"
)
_PAGE_BEFORE = lazy(
    r"/(?:[a-z]|files?|design|board|folders|docs?|document|share|channel|track|playlist|ipfs|pages?)/\Z"
)
_WEBHOOK = lazy(r"//hooks?\.|[/.]webhooks?[/.]")
_AFTER_VERSION = lazy(r"/v\d/\Z")
_NAMED_AFTERWARDS = lazy(
    r"[\"'`*]{0,2} ?(?:(?:is|as|was|es|como|ist|als|est|comme|é|è|это|как|—|<-|#|//) |\(|[是はがを는은])[^\n.,;]{0,24}"
)
_SENTENCE_END = lazy(r"[.!?;] |\n\s*\n")
_SAYS_WHAT_KEY = lazy(r" (?:change|point|fix|commit|part|thing|idea|difference|one)s?\b|Error")
_KEY_OF_DATA = lazy(
    r"(?i:primary|foreign|cache|partition|sort|row|idempotency|public|pub|object|react)[ _-]?\Z"
)


def random_secrets(text: str, words: Sequence[Span], labels: Sequence[Label]) -> Iterator[Span]:
    """`words` are the unbroken runs of at least `SHORTEST` characters."""
    for start, end in words:
        word = text[start:end].rstrip(".")
        if _PLAIN.fullmatch(word):
            continue
        end = start + len(word)
        before = text[max(0, start - 200) : start + 2].split()[-1][:-2]
        if "/" in word and "://" in before + word[:2] and not before.endswith("="):
            yield from _in_url(word, start, before)
        elif ("/" not in word or _is_base64(word)) and _is_secret(text, start, end, labels):
            yield start, end + text.startswith("=", end) + text.startswith("==", end)


def _is_base64(word: str) -> bool:
    """Tell base64, which has a slash now and then, from a path."""
    is_dense = bool(_BASE64.fullmatch(word)) and 6 * word.count("/") < len(word)
    return is_dense and 5 * sum(map(str.isupper, word)) > len(word) and is_jumbled(word)


def _in_url(word: str, offset: int, opening: str) -> Iterator[Span]:
    """A random part of an address lets one in, unless it only names a page. All of a webhook's is the secret."""
    is_webhook = bool(_WEBHOOK.search(opening + word))
    for segment in _SEGMENT.finditer(word):
        part, before = segment[0], word[max(0, segment.start() - 12) : segment.start()]
        is_random, is_hex = _is_random(part, _ALONE_CHARS), bool(HEX_ID.fullmatch(part))
        if is_webhook and (is_random or is_hex):
            yield offset, offset + len(word)
            return
        is_page = _PAGE_BEFORE.search(before) or _ID_START.match(part)
        if (is_random and not is_page) or (is_hex and len(part) == 32 and _AFTER_VERSION.search(before)):
            yield offset + segment.start(), offset + segment.end()


def _is_secret(text: str, start: int, end: int, labels: Sequence[Label]) -> bool:
    word = text[start:end]
    is_hex = bool(_PREFIXED_HEX.fullmatch(word) and HEX_ID.search(word)) and not word.isdigit()
    if not (len(word) >= _HEX_CHARS if is_hex else _is_random(word, SHORTEST)):
        return False
    before = text[max(0, start - 24) : start]
    if _ID_BEFORE.search(before) or _ID_START.match(word) or before.endswith(("\\", "%", "]")):
        return False
    if not is_hex and _is_random(word, _ALONE_CHARS):
        return True
    if _SESSION_BEFORE.search(before):
        return False
    is_commit = is_hex and len(word) == 40
    if is_commit and _COMMIT_BEFORE.search(before):
        return False
    return _is_labelled(text, start, end, labels)


def _is_random(word: str, shortest: int) -> bool:
    if len(word) < shortest or _FILE.search(word):
        return False
    parts = _PART.findall(HEX_ID.sub("-", word))
    longest = max(parts, key=len, default="")
    if len(longest) >= shortest:
        return is_jumbled(longest)
    # Base64 for URLs has a dash or an underscore now and then, and a name has one after each word.
    has_both_cases = not (word.islower() or word.isupper())
    return (
        has_both_cases
        and len(longest) >= 9
        and sum(map(len, parts)) >= shortest - 2
        and is_jumbled(word, 0.4)
    )


def _is_labelled(text: str, start: int, end: int, labels: Sequence[Label]) -> bool:
    after = bisect_left(labels, start + 1, key=lambda label: label.start)
    for label in labels[max(0, after - 3) : after]:
        if start - label.end > _NEAR_CHARS or label.kind is Kind.LOGIN:
            continue
        between = text[label.end : start]
        if between.count("\n") > 3 or (_SENTENCE_END.search(between) and ":" not in between):
            continue
        if label.kind is not Kind.KEY or not (
            _SAYS_WHAT_KEY.match(between) or _KEY_OF_DATA.search(text, max(0, label.start - 12), label.start)
        ):
            return True
    named = _NAMED_AFTERWARDS.match(text, end)
    following = (label for label in labels[after : after + 3] if label.kind is not Kind.LOGIN)
    return named is not None and any(end <= label.start <= named.end() for label in following)
