"""Telling what a person typed from the logs, code and quotations that they pasted beside it."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_FENCE = re.compile(r"```|~~~")
_MACHINE_START = re.compile(
    r"""\s*(?:
        [>$#%❯➜⎿⏺●│┃|✓✔✗✘×✖❌✅⚠+@]\s | [─━═┌└├╭╰] | @@ | \+\+\+ | ---\s | ===+ | //\s | /\* | \#\#\[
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
_CODE_END = re.compile(r"(?:[{}]|[)\]];|=>|\[)\s*$")
_INTRODUCES_PASTE = re.compile(
    r"""(?:\b(?:logs?|output|errors?|trace(?:back)?|says|said|prints|printed|shows|warning|stderr
            | (?:got|get|getting|seeing)\sthis | (?:this|review|reviewer|bot)\s(?:feedback|comments?)
            | лог\w{0,2}|ошибк\w+|вывод|salida|registro|erro|fehler|erreur)\b
          | 日志|报错|ログ|エラー|로그|에러
        )[^.!?。\n]{0,30}[:：]\s*$""",
    re.IGNORECASE | re.VERBOSE,
)
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
_SYMBOLS = frozenset("{}[]<>=|\\;_$^~│─━═█░")


def typed_lines(text: str) -> Iterator[Span]:
    """Yield the span of each line, or part of a line, that reads as the person's own words."""
    fenced = False
    announced = False  # The last typed line said that a paste follows.
    in_paste = False  # An announced paste lasts until the next blank line.
    after_machine = False
    lines = [(match.group().rstrip(), match.start()) for match in _LINE.finditer(text)]
    machine = [*(_is_machine_line(line) for line, _ in lines), False]
    for index, (line, start) in enumerate(lines):
        if not line:
            in_paste = after_machine = False
            continue
        if fenced or _FENCE.search(line):
            position = 0
            for fence in _FENCE.finditer(line):
                if not fenced and line[position : fence.start()].strip():
                    yield start + position, start + fence.start()
                fenced, position = not fenced, fence.end()
            if not fenced and line[position:].strip():
                yield start + position, start + len(line)
            announced = in_paste = False
            continue
        if machine[index] or (after_machine and (line[0] in " \t" or machine[index + 1])):
            # Output that shows its own shape needs no announcement, and what follows it may be typed.
            announced, after_machine = False, True
            continue
        after_machine = False
        if (announced and not _LIST_ITEM.match(line)) or in_paste:
            announced, in_paste = False, True
            continue
        announced = bool(_INTRODUCES_PASTE.search(line[-120:]))
        yield start, start + len(line)


def _is_machine_line(line: str) -> bool:
    if _MACHINE_START.match(line[:200]) or _CODE_END.search(line[-20:]):
        return True
    prose = re.sub(r"`[^`]{1,200}`|\[redacted\]", "x", line)
    return sum(character in _SYMBOLS for character in prose) > max(4, 0.12 * len(prose))
