"""A looser test than masking, for a rule that is about to be shared. It only warns, so it may err more often."""

import re

from consolidate.text.patterns import lazy
from consolidate.text.secrets.label_values import Tie, tied_value, trimmed
from consolidate.text.secrets.labels import Kind, Label, find_labels
from consolidate.text.secrets.masking import mask
from consolidate.text.secrets.values import HEX_ID, is_jumbled, is_reference, stands_out

_WORD = lazy(r"[A-Za-z0-9!#$%&*+?@^_~-]{8,}")
_COMMIT = lazy(r"(?i:commit|sha\d*|revision)\W{1,3}\Z")
_CLAUSE_END = lazy(r"[\"'`]?(?:[.,;:!)，。]|\s*\Z| (?:and|for|on|in|when|to|but|so|at|if|with)\b)")
_USER_AND_WORD = lazy(r"(?: \w{1,12}){0,3}:? [\w.@-]{2,40}(?: / |:)(?P<value>\S{4,})")
# What people say about a password, as opposed to what one is.
_SAID_OF_IT = lazy(
    r"[a-z]+(?:ed|ing|ion|ions|ly|ment|able|less|ity)|secret|private|safe|secure|wrong|empty|blank|invalid|valid|correct"
    r"|optional|mandatory|sensitive|unknown|present|absent|fields?|resets?|hash(?:es)?|managers?|stores?|vault|files?"
    r"|prompts?|polic(?:y|ies)|rules?|inputs?|forms?|flows?|length|strength|checks?|changes?|login|auth|here|there"
    r"|anywhere|again|instead|first|values?|only|below|above|itself|yourself|too|either|out|from|into|with|that|this",
    re.IGNORECASE,
)


def may_hold_secret(rule: str) -> bool:
    return (
        mask(rule) != rule
        or any(_is_odd(rule, word) for word in _WORD.finditer(rule))
        or any(_has_value(rule, label) for label in find_labels(rule))
    )


def _is_odd(rule: str, found: re.Match[str]) -> bool:
    word = found[0].strip("*_!?")
    if HEX_ID.search(word):
        return not _COMMIT.search(rule, max(0, found.start() - 12), found.start())
    # Names of products have a digit too: Web3Auth, non-i18n.
    is_name = "-" in word or (word.isalnum() and sum(map(str.isdigit, word)) == 1)
    return (stands_out(word) and not is_name) or (len(word) >= 16 and word.isalnum() and is_jumbled(word))


def _has_value(rule: str, label: Label) -> bool:
    if label.kind is Kind.LOGIN:
        pair = _USER_AND_WORD.match(rule, label.end)
        return pair is not None and not is_reference(trimmed(pair["value"]))
    tied = tied_value(rule, label)
    if (
        not tied
        or tied.suffix
        or len(tied.value) < 4
        or is_reference(tied.written)
        or is_reference(tied.value)
    ):
        return False
    is_variable = tied.value.isupper() and "_" in tied.value
    if is_variable or _SAID_OF_IT.fullmatch(tied.value) or tied.value.startswith(".") or "/" in tied.value:
        return False
    if label.kind is Kind.KEY and "api" not in tied.before[-5:].lower():
        return False
    if tied.tie is Tie.SETTING:
        return True
    # "Pass" and "pin" are mostly verbs, and the word after "token" is mostly the rest of a noun.
    is_plain_label = label.kind is Kind.PASSWORD and tied.word not in ("pass", "pin", "passwords")
    is_said = tied.sign in (":", "=", "is") and not (tied.word in ("pass", "pin") and tied.sign == "is")
    return (is_plain_label or is_said) and (tied.quoted or bool(_CLAUSE_END.match(rule, tied.end)))
