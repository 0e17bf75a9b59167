"""Reading the value that a label is tied to, in any markup."""

import re
from enum import Enum

from consolidate.text.patterns import lazy
from consolidate.text.secrets.labels import Label

# What lies between a label and its value, whatever the markup: the rest of the name, what closes it, and a sign.
_TIE = lazy(
    r"""(?P<suffix>(?:[_-]?[A-Za-z0-9]){0,30}+)
    (?P<closing>(?:\\?["'`*_\])»”’]|</\w{1,12}>){0,4}+)
    (?:[ ]\([^()\n]{1,30}\)[*_]{0,2})?
    (?:
        (?P<pair>(?:[\s,/>{-]|\\n){0,40}+[<"']?(?i:value|val|content|default|string)["']?[ ]?[:=>])
      | (?P<typed>(?:\??:[ ]?&?[A-Za-z][\w.\[\]<>|?' ]{0,30}?
            |[ ](?:string|String|text|TEXT|\[\d*\])|\[\d*\])[ ]=(?=[ "']))
      | [ \t]{0,40}+(?P<sign>:=|=>|[?:]?=(?!=)|:(?!:)|[：＝]|(?<=[ ])<-)
      | [ \t]{0,40}+(?P<dash>→|(?<=[ ])(?:->|[-–—](?=[ ]))|\|(?!\|)|(?<=\t))
      | (?P<argument>(?<=["'])[ ]?,|\((?=["'])|[ ]?(?:={2,3}|\|\||\?\?|or)(?=[ ]?["']))
      | (?P<tag>(?:[ ]\w{1,20}="[^"\n]{0,40}"){0,3}>(?:<!\[CDATA\[)?|(?<=>)(?=\s{0,40}<\w))
      | \??(?=[ \r]{0,4}\n)
      | (?P<verb>(?:(?:[ ][\w.'-]{1,30}){0,5}?[ ](?:is|was|es|é|è|est|ist|lautet|är|er|jest|je|это|adalah|là)
            |[ ](?:to|now|будет))(?:[ ](?:now|still|just))?(?::|(?=[ ]))|[ ]?(?:是|为|為|改成|は|[는은])[:：]?)
      | (?P<phrase>(?:[ ][\w.'-]{1,30}){1,5}[*]{0,2}[ ]?[:：=](?=\s))
      | (?P<space>(?=[ ]))
    )
    (?:[*_]{1,2}(?=\s)|</\w{1,12}>)?
    (?P<gap>(?:[ \t]|[|>][-+]?(?=\r?\n)|```\w{0,12}(?=\r?\n)|\r?\n
        |(?<=\s)[-*>](?=[ ])|<(?:td|dd|code|b|string)>){0,80}+)""",
    re.VERBOSE,
)
_VALUE = lazy(
    r"""(?:[bru@NL]|[A-Z]\w{0,12}\()?(?P<quote>"{3}|\\?["'`])(?P<quoted>(?:(?!(?P=quote))[^\n]){1,2000}+)(?P=quote)
    | [“‘«「„][ ]?(?P<curly>[^\n“”’»」]{1,200}?)[ ]?[“”’»」]
    | (?:["'`]|\*\*(?=\w))?
      (?P<bare>(?:(?!</|\*\*(?!\w)|\]\]>|\\n|[&;][\w ]{1,40}=)
        [^\s"'`\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]){1,200}+)""",
    re.VERBOSE,
)
_CLOSING_TAG = lazy(r"[^<]{0,100}+</")
_NAME_START = lazy(r"(?<![A-Za-z0-9_-])[A-Za-z0-9_-]*+\Z")
_LINE_END = lazy(r"\**[ \t\r]{0,40}(?:\n|\Z|\||</|#)")


class Tie(Enum):
    """How a value is tied to its label."""

    SETTING = "NAME=x, --name x, <name>x</name>, or a pair of name and value. It is never an expression."
    ASSIGNMENT = "name: x, name = x, or name: str = x"
    ARGUMENT = "f('name', x), name(x), or name == x"
    SENTENCE = "the name is x, name for the shop: x, name - x, or | name | x |"
    BELOW = "x is on a later line"
    SPACE = "name x"


class TiedValue:
    def __init__(self, text: str, label: Label, tie: re.Match[str], found: re.Match[str]) -> None:
        group = found.lastgroup or "bare"
        self.quoted = group != "bare"
        self.written = found[group]
        """The value with any punctuation that follows it."""
        self.value = self.written if self.quoted else trimmed(self.written)
        self.start = found.start(group)
        self.end = self.start + len(self.value)
        self.ends_line = bool(_LINE_END.match(text, self.end))
        self.before = text[max(0, label.start - 40) : label.start].rpartition("\n")[2]
        """What the line says before the label."""
        self.prefix = start[0] if (start := _NAME_START.search(self.before)) else ""
        self.word = text[label.start : label.end].lower()
        self.suffix: str = tie["suffix"]
        self.name = self.prefix + text[label.start : label.end] + self.suffix
        self.sign = text[tie.end("closing") : tie.start("gap")].strip()
        self.tie = self._tie(text, tie)

    def _tie(self, text: str, tie: re.Match[str]) -> Tie:
        is_shell = tie["sign"] == "=" and text[tie.start("sign") - 1] != " "
        if "\n" in tie["gap"]:
            return Tie.BELOW
        if tie["pair"] or tie["tag"] is not None or (is_shell and not tie["gap"]):
            return Tie.SETTING
        if tie["sign"] or tie["typed"]:
            return Tie.ASSIGNMENT
        if tie["argument"]:
            return Tie.ARGUMENT
        if self.prefix.startswith("-") or self.before.endswith("ENV " + self.prefix):
            return Tie.SETTING
        return Tie.SPACE if tie["space"] is not None else Tie.SENTENCE


def tied_value(text: str, label: Label) -> TiedValue | None:
    if not (tie := _TIE.match(text, label.end)) or tie["gap"].count("\n") > 3:
        return None
    if not (found := _VALUE.match(text, tie.end())):
        return None
    # Without a closing tag, <password> is a placeholder.
    if tie["tag"] and not _CLOSING_TAG.match(text, found.end()):
        return None
    return TiedValue(text, label, tie, found)


def trimmed(value: str) -> str:
    """Drop the punctuation of the sentence or the code around a bare value."""
    return value.rstrip(".,;:)]}?\\|")
