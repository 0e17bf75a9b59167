"""Secrets that a label gives away. The closer a value is tied to its label, the less odd it needs to look."""

from collections.abc import Iterator, Sequence

from consolidate.text.patterns import lazy
from consolidate.text.secrets.label_values import Tie, TiedValue, tied_value, trimmed
from consolidate.text.secrets.labels import Kind, Label
from consolidate.text.secrets.values import MASK, is_generated, is_made_up, is_reference, stands_out
from consolidate.text.spans import Span

_WORD = lazy(r"[^\s\"'`,;:=<>|“”‘’«»\u2e80-\ud7af\uff00-\uffef]+")
_WORD_LIST = lazy(r"[a-z]{2,12}(?: [a-z]{2,12}){3,23}(?=[ \r]{0,4}(?:\n|\Z))")
_SENTENCE_END = lazy(r"[.!?;](?:\s|\Z)|[\n。]")
_NAMED_AFTERWARDS = lazy(
    r"(?<!\S)[\"'`]?(?P<value>[^\s\"'`]{6,60})[\"'`]? "
    r"(?:is|as|for|es|como|ist|als|est|comme|это|как)(?: \w{1,12}){0,3} \Z"
)
_USER_AND_PASSWORD = lazy(
    r"(?<![\w/@.:-])[\"'`]?[\w.@+-]{2,60}[\"'`]?"
    r"(?::| / |/(?=\S{0,30}(?:\d\d|[!@#$%&*]))|(?<=[\"']), ?(?=[\"']))[\"'`]?(?P<value>[^\s\"'`]{6,60})"
)
# With one of these the name is about a secret, and its value is none.
_ABOUT = lazy(
    r"(?i:file|path|dir|url|uri|name|field|input|label|len|size|count|type|ids?\b|ttl|expir|limit|usage|used|policy"
    r"|reset|min|max|regex|pattern|error|header|prefix|endpoint|enable|require|less|rate|algo|method|mode|stdin|env|cmd"
    r"|command|ref|version|time|_age|_at\b|budget|provider|store|encod)"
)
_SECRET_KEY = lazy(
    r"(?i:api|access|secret|private|auth|account|signing|encryption|master|role|licen[sc]e|app|client|shared|admin"
    r"|subscription|product)[_ -]?\Z"
)
_EVERYDAY_WORDS = frozenset({"pass", "pin", "pwd", "clave", "parola", "mnemonic", "pat", "sig", "salt"})
"""Labels that mostly mean something else."""
_WORDS_JOINED = lazy(r"[A-Za-z]{1,15}(?:[_./:][A-Za-z]{1,15})+")
_REST_OF_VALUE = lazy(r"[A-Za-z0-9_+/=-]*")
_SHORT_HEX = lazy(r"[0-9a-f]{12,39}")
_NETRC_LOGIN = lazy(r"\.\w+ login \S+ \Z")
_NEAR_CHARS = 70
_NEAR_WORDS = 9


def labelled_secrets(text: str, labels: Sequence[Label]) -> Iterator[Span]:
    done = 0
    for label in labels:
        if label.start >= done and (span := _tied_secret(text, label) or _nearby_secret(text, label)):
            done = span[1]
            yield span


def _tied_secret(text: str, label: Label) -> Span | None:
    tied = tied_value(text, label)
    if not tied or not tied.value or _ABOUT.search(tied.suffix):
        return None
    if is_reference(tied.written) or is_reference(tied.value):
        return None
    if tied.tie is Tie.BELOW and (not (tied.ends_line or tied.quoted) or "=" in tied.value.rstrip("=")):
        return None
    is_phrase = tied.word.endswith(("phrase", "mnemonic")) and tied.sign in (":", "=")
    if is_phrase and (words := _WORD_LIST.match(text, tied.start)):
        return words.span()
    kind = Kind.TOKEN if label.kind is Kind.KEY and _SECRET_KEY.search(tied.before) else label.kind
    if not _JUDGES[kind](tied):
        return None
    # Only the start of a very long value has been read.
    rest = _REST_OF_VALUE.match(text, tied.end)
    return tied.start, rest.end() if rest else tied.end


def _is_password(tied: TiedValue) -> bool:
    value, tie = tied.value, tied.tie
    is_variable = tied.name.isupper() and tied.name.isascii() and len(tied.name) > 4
    is_assigned = tie in (Tie.SETTING, Tie.ASSIGNMENT)
    if value.isdigit():
        is_count = tied.word == "pass" and not tied.prefix
        return len(value) >= 4 and not is_count and tie not in (Tie.SPACE, Tie.BELOW, Tie.ARGUMENT)
    if (tied.suffix and not is_variable) or (tied.word in _EVERYDAY_WORDS and not _is_qualified(tied)):
        is_entry = is_assigned and not tied.suffix and not tied.before.strip() and tied.name.islower()
        is_tied = tie is not Tie.SPACE or "user" in tied.before.lower()
        return (is_tied and stands_out(value)) or (is_entry and _is_lone_word(tied))
    if tie is Tie.SETTING or (is_assigned and is_variable):
        is_passed_on = value.lower() == tied.name.lower().lstrip("-")
        is_prose = not tied.sign and not tied.quoted and value.isalpha() and len(value) < 7
        return not (is_passed_on or is_prose)
    if tied.quoted:
        return _is_quoted_password(tied, is_variable=is_variable)
    if tie is Tie.ASSIGNMENT:
        return is_made_up(value) or (tied.sign != "=" and _is_lone_word(tied))
    if tie is Tie.BELOW:
        return (is_made_up(value) and "/" not in value) or (bool(tied.sign) and _is_lone_word(tied))
    if tie is Tie.SPACE and _NETRC_LOGIN.search(tied.before):
        return tied.ends_line
    is_passphrase = value.count("-") >= 3 or (is_made_up(value) and "/" not in value and tied.ends_line)
    return stands_out(value) or (tie is Tie.SENTENCE and len(value) >= 8 and is_passphrase)


def _is_qualified(tied: TiedValue) -> bool:
    """DB_PASS and `Pwd=` name a password, but "first-pass" and "PASS:" do not."""
    if tied.prefix.endswith("-"):
        return tied.prefix.startswith("-")
    return bool(tied.prefix) or (tied.tie is Tie.SETTING and tied.word in ("pass", "pwd"))


def _is_quoted_password(tied: TiedValue, *, is_variable: bool) -> bool:
    is_one_word = " " not in tied.value
    if tied.tie is Tie.ASSIGNMENT:
        # A capital starts a caption, as in a file of translations.
        return is_one_word or "=" in tied.sign or "phrase" in tied.word or not tied.value[0].isupper()
    if tied.tie is Tie.ARGUMENT:
        return is_one_word and (is_variable or is_made_up(tied.value) or tied.sign != ",")
    if tied.tie is Tie.SPACE:
        return (
            stands_out(tied.value)
            or tied.word in ("identified by", "securestring")
            or (is_variable and is_one_word)
        )
    is_name = bool(_WORDS_JOINED.fullmatch(tied.value))
    return not is_name and (is_one_word or tied.sign == "is")


def _is_lone_word(tied: TiedValue) -> bool:
    """A sentence goes on after "password:", but a line of YAML or of a login ends with the word."""
    value = tied.value
    return (
        (tied.ends_line or tied.quoted)
        and len(value) >= 6
        and value.isascii()
        and value.replace("-", "").replace(".", "").isalpha()
    )


def _is_token(tied: TiedValue) -> bool:
    value = tied.value
    is_odd = stands_out(value) or bool(_SHORT_HEX.fullmatch(value))
    if tied.tie is Tie.SPACE:
        return is_odd and len(value) >= 16
    if tied.tie is Tie.ARGUMENT and tied.name.isupper() and tied.sign in ("||", "??", "or"):
        return is_made_up(value)
    if tied.tie not in (Tie.SETTING, Tie.ASSIGNMENT) or tied.suffix or tied.word in _EVERYDAY_WORDS:
        return is_odd and len(value) >= 10
    if tied.tie is Tie.SETTING and tied.name.isupper():
        return len(value) >= 6 and not value.isdigit()
    is_literal = tied.quoted and len(value) >= 16 and " " not in value and not _WORDS_JOINED.fullmatch(value)
    return is_odd or is_literal or is_generated(value)


def _is_key(tied: TiedValue) -> bool:
    is_parameter = tied.name.isupper() or tied.before.endswith(("?", "&"))
    if tied.tie not in (Tie.SETTING, Tie.ASSIGNMENT) or not is_parameter or "PUB" in tied.name:
        return False
    return len(tied.value) >= 12 and (stands_out(tied.value) or bool(_SHORT_HEX.fullmatch(tied.value)))


def _is_credential(tied: TiedValue) -> bool:
    is_assigned = tied.tie in (Tie.SETTING, Tie.ASSIGNMENT)
    return is_assigned and tied.word.startswith(("cred", "auth")) and stands_out(tied.value)


_JUDGES = {Kind.PASSWORD: _is_password, Kind.TOKEN: _is_token, Kind.KEY: _is_key, Kind.LOGIN: _is_credential}


def _nearby_secret(text: str, label: Label) -> Span | None:
    """Find a word that stands out in the sentence of a password's label."""
    word = text[label.start : label.end].lower()
    if label.kind in (Kind.TOKEN, Kind.KEY) or (word in _EVERYDAY_WORDS and word != "clave"):
        return None
    limit = label.end + _NEAR_CHARS
    if stop := _SENTENCE_END.search(text, label.end, limit + 1):
        limit = stop.start() + 1
    if label.kind is Kind.LOGIN:
        pair = _USER_AND_PASSWORD.search(text, label.end, limit + 60)
        if pair and pair.start() < limit and stands_out(value := trimmed(pair["value"])):
            return pair.start("value"), pair.start("value") + len(value)
        return None
    for count, found in enumerate(_WORD.finditer(text, label.end, limit + 100)):
        if found.start() >= limit or count == _NEAR_WORDS or MASK in found[0]:
            break
        value = trimmed(found[0].removeprefix("**").removesuffix("**").lstrip("("))
        is_rest_of_name = found.start() == label.end and word.isascii()
        if not is_rest_of_name and stands_out(value) and not is_reference(found[0]):
            start = found.start() + found[0].index(value)
            return start, start + len(value)
    named = _NAMED_AFTERWARDS.search(text, max(0, label.start - 100), label.start)
    return named.span("value") if named and stands_out(named["value"]) else None
