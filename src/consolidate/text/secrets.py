"""Masking secrets with the standard library alone, so that the prompt hook can afford it.

Every pattern either starts at the edge of a token or has bounded repeats, which keeps the time linear.
"""

import re

MASK = "[redacted]"

_WORD_BYTES = bytes(chr(byte).isalnum() or chr(byte) in "_-+/." for byte in range(256))
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?s:(?!-----).){0,16000}+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # One that was cut short ends where its lines do.
    r"|(?:(?:\s|\\[nr])++(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}|[A-Za-z0-9+/=]{16,}+))*+)"
)
_TOKEN = re.compile(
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
_TOKEN_CHARS = 16
# The password runs to the last @, because people leave an @ or a slash in it unescaped.
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,200}:(?!\d{1,5}[/?#])(?P<value>[^\s\"]{1,400})@")
_URL_TOKEN = re.compile(r"://(?P<value>[\w-]{20,200})@", re.ASCII)
_BEARER = re.compile(r"\bbearer {1,4}(?P<value>[\w.~+/=-]{8,})", re.IGNORECASE | re.ASCII)
_AUTHORIZATION = re.compile(
    r"\bauthorization[\"']?: ?[\"']?(?:basic|bearer|token) {1,4}(?P<value>[\w.~+/=-]{8,})",
    re.IGNORECASE | re.ASCII,
)
_LOGIN = re.compile(
    r"\b(?:curl\b[^\n]{0,200}? (?:-u|--user) [\"']?[^\s:]{1,100}:|mysql\w{0,5} (?:[^\n|;&]{0,200}? )?-p(?![a-z]*=)"
    r"|(?:sshpass|docker login) (?:[^\n|;&]{0,200}? )??-p )[\"']?(?P<value>[^\s\"']+)"
)
# An id or a hash looks just like a key, so one of an unknown service is told by the words before it.
_KEY_CUE = re.compile(r"(?:key|token|secret|password|credential|cookie|webhook)s?(?![a-z])", re.IGNORECASE)
_CUE_CHARS = 40
_KEY_CHARS = 24
_HEX_KEY = re.compile(r"[0-9a-f]{32}")
_JUMBLE = re.compile(r"(?:[a-z]{1,2}+[A-Z0-9]{1,8}+){4}")
_NAME = (
    r"pass(?:word|wd|phrase)|(?<=_)(?:pass|pwd)|(?-i:[Pp]wd)(?==)|secret|token|credentials?|key(?:_base)?"
    r"|(?<=[?&])sig"
)
_NAME_WORDS = (b"pass", b"pwd", b"secret", b"token", b"credential", b"key", b"sig=")
_ASSIGNMENT = re.compile(
    rf"(?P<name>{_NAME})"
    r"(?P<sign>[\"'\]*]{0,2} {0,8}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,8}|(?: for(?: [\w.-]{1,30}){1,3}?)? is | )",
    re.IGNORECASE,
)
_ASSIGNED = re.compile(
    r"(?P<quote>[\"'`])(?P<quoted>[^\n\"'`]{1,500})(?P=quote)|[\"'`]?(?P<bare>[^\s\"'`]{1,500})"
)
_REST_OF_VALUE = re.compile(r"[\w+/=-]+")
_NAME_START = re.compile(r"[\w-]*\Z", re.ASCII)
_SECRET_KEY = re.compile(
    r"(?:api|access|secret|private|auth|account|signing|encryption|master|role)[_ -]?\Z", re.I
)
_QUERY_END = re.compile(r"[&;]\w{1,40}=")
# Values that stand for a secret without being one: variables, templates, paths, addresses and code.
_REFERENCE = re.compile(
    r"\$(?:[{(]|[A-Z_]+\Z|[a-z_]+\Z)|[<{\[(]|%\w+%|\*+\Z|\.\.\.|[~.]{0,2}/[a-z._]|https?://"
    r"|[A-Za-z_][\w.]*[(\[]|(?:process|os|env|self|this|config|settings|secrets)\."
    r"|(?i:true|false|none|null|undefined|str|string|required|optional)\Z"
)
# A sentence goes on after "password:", but a line of YAML or of a login ends with the word.
_LONE_WORD = re.compile(r"[A-Za-z]{7,100}+[ \t\r]{0,8}$", re.MULTILINE)
_NO_WORD = re.compile(r"[a-z]{21}")
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{1,20}+|[A-Z]{1,20}+|[^\x00-\x7f])[_./ '-]?)++")


def mask(text: str) -> str:
    """Replace each secret with `[redacted]`, and keep the words around it."""
    # Looking for a plain word first is many times quicker than a pattern that finds nothing.
    lower = text.lower()
    if "private key" in lower:
        text = _PRIVATE_KEY.sub(MASK, text)
    words = "\n".join([text[start:end] for start, end in long_words(text, _TOKEN_CHARS)])
    if words and _TOKEN.search(words):
        text = _TOKEN.sub(MASK, text)
    if "://" in text:
        text = _URL_TOKEN.sub(_mask_if_random, _URL_PASSWORD.sub(_mask_value, text))
    if "curl" in text or "-p" in text:
        text = _LOGIN.sub(_mask_value, text)
    if "bearer" in lower or "authorization" in lower:
        text = _BEARER.sub(_mask_if_random, _AUTHORIZATION.sub(_mask_value, text))
    text = _mask_assignments(text)
    return _mask_unknown_keys(text) if len(words) >= _KEY_CHARS else text


def long_words(text: str, least: int) -> list[tuple[int, int]]:
    """List the spans of the unbroken runs of characters that are long enough to be a key or a token."""
    shape, run = text.encode("ascii", "replace").translate(_WORD_BYTES) + b"\0", b"\1" * least
    spans, end = [], 0
    while (start := shape.find(run, end)) >= 0:
        spans.append((start, end := shape.find(b"\0", start)))
    return spans


def _mask_unknown_keys(text: str) -> str:
    pieces, done = [], 0
    for start, end in long_words(text, _KEY_CHARS):
        word = text[start:end].rstrip(".")
        cue = _KEY_CUE.search(text, max(0, start - _CUE_CHARS), start) or "/webhooks/" in word
        if cue and _looks_like_a_key(word):
            pieces += [text[done:start], MASK]
            done = start + len(word)
    return "".join([*pieces, text[done:]])


def _looks_like_a_key(word: str) -> bool:
    if word.islower() or word.isupper():
        return bool(_HEX_KEY.fullmatch(word))
    is_dense = word.replace("/", "").isalnum() and 3 * sum(map(str.isupper, word)) > len(word)
    return is_dense or bool(_JUMBLE.search(word))


def _mask_value(match: re.Match[str]) -> str:
    if _REFERENCE.match(match["value"]):
        return match[0]
    start, end = match.span("value")
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


def _mask_if_random(match: re.Match[str]) -> str:
    return _mask_value(match) if _looks_random(match["value"].rstrip(".")) else match[0]


def _looks_random(value: str) -> bool:
    capitals = sum(map(str.isupper, value))
    is_jumbled = len(value) >= 20 and 4 * capitals > len(value) and not value.isupper()
    return is_jumbled or bool(_NO_WORD.search(value)) or not _WORDS.fullmatch(value)


def _assignments(text: str) -> list[re.Match[str]]:
    # Unlike text.lower(), this keeps every character in its place.
    lower, starts = text.encode("ascii", "replace").lower(), []
    for word in _NAME_WORDS:
        at = -1
        while (at := lower.find(word, at + 1)) >= 0:
            starts.append(at)
    return [match for at in sorted(starts) if (match := _ASSIGNMENT.match(text, at))]


def _mask_assignments(text: str) -> str:
    pieces, done = [], 0
    for name in _assignments(text):
        if name.start() < done or not (assigned := _ASSIGNED.match(text, name.end())):
            continue
        start = assigned.start("quoted" if assigned["quoted"] else "bare")
        value = assigned["quoted"] or _QUERY_END.split(assigned["bare"], 1)[0].rstrip(".,;:)]}?")
        if value and _is_secret(name, value, quoted=bool(assigned["quoted"])):
            pieces += [text[done:start], MASK]
            done = start + len(value)
            if done == assigned.end() and (rest := _REST_OF_VALUE.match(text, done)):
                done = rest.end()
    return "".join([*pieces, text[done:]])


def _is_secret(assignment: re.Match[str], value: str, *, quoted: bool) -> bool:
    """Judge a value by its name: the surer the name, the less random the value needs to look."""
    if _REFERENCE.match(value) or MASK[:-1] in value:
        return False
    name, sign = assignment["name"], assignment["sign"]
    before = assignment.string[max(0, assignment.start() - 60) : assignment.start()]
    prefix = _NAME_START.search(before)
    full_name = (prefix[0] if prefix else "") + name
    is_password = name.lower().startswith("p")
    is_variable = full_name.isupper()
    has_digit = any(map(str.isdigit, value))
    if name.lower() == "key" and not _SECRET_KEY.search(before):
        return (is_variable or before.endswith(("?", "&"))) and len(value) >= 16 and has_digit and "=" in sign
    if (sign == " " or sign.endswith(" is ")) and not full_name.startswith("--"):
        is_mixed = has_digit and not value.isdigit() and "/" not in value
        return is_mixed and len(value) >= (6 if is_password else 20 if sign == " " else 12)
    if sign == "=" and (is_variable or is_password):
        return is_password or len(value) >= 6
    if is_password:
        return (
            (quoted and " " not in value)
            or (is_variable and sign != " ")
            or (":" in sign and bool(_LONE_WORD.match(assignment.string, assignment.end())))
            or (len(value) >= 4 and _looks_random(value))
        )
    is_random = _looks_random(value) and (has_digit or len(value) >= 20)
    return len(value) >= 8 and " " not in value and (is_random or (quoted and len(value) >= 16))
