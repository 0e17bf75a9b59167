"""Masking secrets with the standard library alone, so that the prompt hook can afford it.

Every pattern either starts at the edge of a token or has bounded repeats, which keeps the time linear.
When more is masked than before, raise `store.masking.VERSION`, so that every store is masked again.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from consolidate.text.patterns import lazy
from consolidate.text.secrets.labelled import labelled_secrets
from consolidate.text.secrets.labels import find_labels
from consolidate.text.secrets.random import SHORTEST, random_secrets
from consolidate.text.secrets.tabled import tabled_secrets
from consolidate.text.secrets.values import MASK, is_generated, is_reference, long_words
from consolidate.text.spans import Span

_PRIVATE_KEY = lazy(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?s:(?!-----).){0,16000}+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # One that was cut short ends where its lines do.
    r"|(?:(?:\s|\\[nr])++(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}|[A-Za-z0-9+/=]{16,}+))*+)"
)
# Judging randomness misses a key now and then. The prefix of a common issuer leaves no doubt.
_TOKEN = lazy(
    r"""(?<![A-Za-z0-9_-])(?:
        sk-(?=[\w-]{0,80}(?:[0-9A-Z]|[a-z]{16}))[\w-]{16,}   # OpenAI, Anthropic and their imitators
      | [sr]k_(?:live|test)_\w{16,} | whsec_[A-Za-z0-9+/=]{20,}
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{22,}
      | gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.[\w-]+)*
      | AIza[\w-]{30,} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,}
      | (?:hf|gsk|r8|npm|sbp|dop_v1|lin_api|ntn|shpat)_[A-Za-z0-9]{30,}
      | (?:xai|pplx)-[A-Za-z0-9]{30,} | (?:lsv2_[a-z]{2}|sb_secret|pcsk)_[\w-]{20,}
      | pypi-Ag[\w-]{30,} | AGE-SECRET-KEY-1[A-Z0-9]{50,}
      | x(?:ox[abeprs]|app)-[0-9A-Z][\w-]{10,} | (?:dckr_pat_|hv[sb]\.|ATATT)[\w=-]{20,} | dapi[0-9a-f]{32}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
# Places where a syntax, and no label, says that a secret follows. Each has a plain word that is looked for first.
_PLACES = (
    # The password runs to the last @, because people leave an @ or a slash in it unescaped.
    ("://", r"://[^\s:/@]{0,200}:(?!\d{1,5}[/?#])(?P<value>[^\s\"]{1,400})@"),
    ("://", r"://(?P<generated>[\w-]{20,200})@"),
    ("@tcp(", r"(?<=\w):(?P<value>[^\s:\"]{1,100})@tcp\("),
    ("earer ", r"\b[Bb]earer {1,4}(?P<generated>[\w.~+/=-]{8,})"),
    ("uthorization", r"uthorization[\"']?: ?[\"']?(?i:basic|bearer|token) {1,4}(?P<value>[\w.~+/=-]{8,})"),
    ("curl", r"\bcurl\b[^\n]{0,200}? (?:-u|--user) ?[\"']?[^\s:]{1,100}:(?P<value>[^\s\"']+)"),
    ("mysql", r"\bmysql\w{0,5} (?:[^\n|;&]{0,200}? )?-p(?![a-z]*=)[\"']?(?P<value>[^\s\"']+)"),
    (
        " -p ",
        r"\b(?:sshpass|\w{2,8} login|mongo\w{0,7}) (?:[^\n|;&]{0,200}? )??-p [\"']?(?P<value>[^\s\"']+)",
    ),
    (" -P ", r"\b(?:sqlcmd|bcp|mosquitto_\w{3}) (?:[^\n|;&]{0,200}? )??-P [\"']?(?P<value>[^\s\"']+)"),
    ("-stdin", r"\becho (?:-n )?[\"']?(?P<value>[^\s\"']{1,200})[\"']? ?\|[^\n|]{1,200}--password-stdin"),
    (":5432:", r":5432:[^\s:]{1,64}:[^\s:]{1,64}:(?P<value>\S+)"),  # a line of .pgpass
    ("redis-cli", r"\bredis-cli (?:[^\n|;&]{0,200}? )??-a [\"']?(?P<value>[^\s\"']+)"),
)


def mask(text: str) -> str:
    """Replace each secret with `[redacted]`, and keep the words around it."""
    return masking_passes(text, find_secrets)[0]


def masking_passes(text: str, find: Callable[[str], Iterable[Span]]) -> tuple[str, list[list[Span]]]:
    """Return the masked text, and the spans that each pass replaced in the text as that pass got it.

    Masking brings words closer to a label. It is repeated until nothing is found, so doing it again changes nothing.
    """
    passes = []
    while spans := [(start, end) for start, end in _joined(find(text)) if text[start:end] != MASK]:
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        text = MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        passes.append(spans)
    return text, passes


def find_secrets(text: str) -> Iterator[Span]:
    """Yield the spans of secrets, in no order. They may overlap."""
    if "PRIVATE KEY" in text:
        yield from (match.span() for match in _PRIVATE_KEY.finditer(text))
    words = long_words(text, SHORTEST)
    for start, end in words:
        while token := _TOKEN.search(text, start, end + 2):
            yield token.span()
            start = token.end()
    for cue, pattern in _PLACES:
        if cue in text:
            for match in re.finditer(pattern, text):
                value = match[1].rstrip(".")
                if not is_reference(value) and (match.lastgroup == "value" or is_generated(value)):
                    yield match.start(1), match.start(1) + len(value)
    labels = find_labels(text)
    if words:
        yield from random_secrets(text, words, labels)
    if labels:
        yield from labelled_secrets(text, labels)
        yield from tabled_secrets(text, labels)


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start < end:
            joined.append((start, end))
    return joined
