"""Telling what a person typed from the logs, code and quotations that they pasted beside it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from consolidate.text.patterns import lazy
from consolidate.text.spans import Span

_LINE = lazy(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_FENCE = lazy(r"```|~~~")
_MACHINE_START = lazy(
    r"""\s*(?:
        [>$#%❯➜⎿⏺●│┃|✓✔✗✘×✖❌✅⚠+@]\s | [─━═┌└├╭╰] | @@ | \+\+\+ | ---\s | ===+ | ==>\s | //\s | /\* | \#\#\[
      | [\u2139\u23e9-\u23ff\u2600-\u27bf\u2a2f\u2800-\u28ff]
      | [\U0001f300-\U0001f445\U0001f451-\U0001f5ff\U0001f680-\U0001f6ff\U0001f980-\U0001faff]
      | \[?\d{4}[-/]\d\d[-/]\d\d | \[?\d\d:\d\d:\d\d | \[\d\d/\d\d/\d\d | [A-Z][a-z]{2}\s+\d+\s\d\d:\d\d
      | \[?(?:ERROR|ERR|WARN|WARNING|INFO|DEBUG|TRACE|FATAL|FAIL|FAILED|PASS|NOTICE)\b
      | \[(?i:error|warn|warning|info|debug|trace|fatal|notice|hint|log)\]
      | (?i:error|warning|warn|hint|fatal|panic|usage|remote|stderr|stdout|deprecated)(?:\[\w+\])?:
      | (?:npm|pnpm|yarn)\s(?:ERR|WARN|warn|error|notice) | [\w.]*(?:Error|Exception|Warning):
      | Traceback\s\( | File\s".*",\sline\s\d | at\s\S+\s\(.*:\d+ | at\s\S+:\d+ | E\s{3}
      | [\w./\\-]+\.\w+:\d+(?::\d+)?: | [\w.-]+@[\w.-]+[:\s].{0,80}[$%\#]\s
    )""",
    re.VERBOSE,
)
_CODE_END = lazy(r"(?:[{}]|[)\]];|=>|\[)\s*$")
_INTRODUCES_PASTE = lazy(
    r"""(?:\b(?:logs?|output|errors?|trace(?:back)?|says|said|prints|printed|shows|warning|stderr
            | (?:got|get|getting|seeing)\sthis | (?:this|review|reviewer|bot)\s(?:feedback|comments?)
            | лог\w{0,2}|ошибк\w+|вывод|salida|registro|erro|fehler|erreur)\b
          | 日志|报错|ログ|エラー|로그|에러
        )[^.!?。\n]{0,30}[:：]\s*$""",
    re.IGNORECASE | re.VERBOSE,
)
_LIST_ITEM = lazy(r"(?:[-*•]|\d{1,2}[.)])\s")
_SYMBOL = lazy(r"[{}\[\]<>=|\\;_$^~│─━═█░]")
# What makes a line lean towards output, or with a negative weight towards the person. None decides alone.
_OWN_LABEL = (
    r"NOTE|NB|PS|FYI|BTW|TODO|IMPORTANT|CRITICAL|REMEMBER|REMINDER|RULES?|ALSO|AGAIN|ALWAYS|NEVER|STOP|EDIT"
)
_SIGNS = tuple(
    (weight, lazy(pattern))
    for weight, pattern in (
        (
            1.5,
            rf"\A\s*(?!(?:{_OWN_LABEL})\b)(?:[A-Z][A-Z_ ]{{2,24}}:\s|\[[\w .:/@-]{{1,30}}\]:?\s|</?[\w-]+>\Z)",
        ),
        (1.0, r"\A(?:\s{2,}|\t)(?![\s*•-]|\d{1,2}[.)])"),
        (0.8, r"\A\s*(?:[A-Z][a-z]+(?:ing|ed|fully)|Found|Built|Done|Ran)\b"),
        (0.7, r"\d\.\d+\.\d|\d\s?(?:[kKMG]i?B|ms|s|%)(?!\w)|\b[0-9a-f]{7,}\b|\S {3,}\S|\.\.\.\Z|\w=\S"),
        (0.5, r"\A[\w@/.:-]{2,40}:\s|\w/[\w.-]+/\w"),
        (-0.5, r"\A\s*(?:[-*•]|\d{1,2}[.)])\s"),
        (
            -1.5,
            rf"(?i:\b(?:i|we|me|my|our|let['’]?s|please|pls|(?:can|could)\syou)\b(?![/.-]\w))|[?？]\s*\Z|\A(?:{_OWN_LABEL})\b",
        ),
        (-1.5, r"[^\W\x00-\x7f]"),
        (
            -1.0,
            r"(?i)\A(?:no\b,|(?:always|never|don['’]?t|do not|use|make sure|remember|keep|fix|also|and|but)\s)",
        ),
    )
)
_PLAIN_LINE = -0.25
_SURE = 100.0
_SWITCH = 1.0
"""What it costs to part two lines that follow each other. A blank line is a likelier end for a paste."""
_SWITCH_AT_BLANK_LINE = 0.3
_SHORTEST_UNMARKED_BLOCK = 3


def typed_lines(text: str) -> Iterator[Span]:
    """Yield the span of each line, or part of a line, that reads as the person's own words."""
    fenced = False
    announced = False  # The last typed line said that a paste follows.
    in_paste = False  # An announced paste lasts until the next blank line.
    lines = [(match.group().rstrip(), match.start()) for match in _LINE.finditer(text.rstrip()) if match[0]]
    for (line, start), is_output in zip(lines, _output([line for line, _ in lines]), strict=True):
        if not line:
            in_paste = False
        elif fenced or _FENCE.search(line):
            position = 0
            for fence in _FENCE.finditer(line):
                if not fenced and line[position : fence.start()].strip():
                    yield start + position, start + fence.start()
                fenced, position = not fenced, fence.end()
            if not fenced and line[position:].strip():
                yield start + position, start + len(line)
            announced = in_paste = False
        elif is_output:
            # Output that shows its own shape needs no announcement, and what follows it may be typed.
            announced = False
        elif (announced and not _LIST_ITEM.match(line)) or in_paste:
            announced, in_paste = False, True
        else:
            announced = line.endswith((":", "：")) and bool(_INTRODUCES_PASTE.search(line[-120:]))
            yield start, start + len(line)


def _output(lines: Sequence[str]) -> list[bool]:
    """Tell for each line whether it lies in a block of output. A blank line or a fence ends a block."""
    found: list[bool] = []
    for is_break, group in groupby(lines, key=lambda line: not line or bool(_FENCE.search(line))):
        paragraph = list(group)
        sure = [not is_break and _is_machine_line(line) for line in paragraph]
        if is_break or all(sure) or not (any(sure) or len(paragraph) >= _SHORTEST_UNMARKED_BLOCK):
            found += sure
            continue
        for place in range(1, len(paragraph)):
            sure[place] |= sure[place - 1] and paragraph[place][0] in " \t"
        leanings = [
            _SURE if is_sure else _leaning(line) for line, is_sure in zip(paragraph, sure, strict=True)
        ]
        is_last = len(found) + len(paragraph) == len(lines)
        found += _likeliest_blocks(leanings, _SWITCH if is_last else _SWITCH_AT_BLANK_LINE)
    return found


def _leaning(line: str) -> float:
    return _PLAIN_LINE + sum(weight for weight, sign in _SIGNS if sign.search(line[:300]))


def _likeliest_blocks(leanings: Sequence[float], cost_at_end: float) -> list[bool]:
    """Choose the output lines that gain most leaning, less the cost of each switch (Viterbi's algorithm)."""
    typed, output = 0.0, -_SURE
    came_from_output = []
    for leaning in leanings:
        came_from_output.append((output - _SWITCH > typed, output >= typed - _SWITCH))
        typed, output = max(typed, output - _SWITCH), max(output, typed - _SWITCH) + leaning
    states = [output - cost_at_end > typed]
    for sources in reversed(came_from_output[1:]):
        states.append(sources[states[-1]])
    return states[::-1]


def _is_machine_line(line: str) -> bool:
    if _MACHINE_START.match(line[:200]) or _CODE_END.search(line[-20:]):
        return True
    prose = re.sub(r"`[^`]{1,200}`|\[redacted\]", "x", line)
    return len(_SYMBOL.findall(prose)) > max(4, 0.12 * len(prose))
