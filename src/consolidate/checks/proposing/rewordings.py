"""Brings the many ways to put a rule into the few that the shapes read. Marks such as `C0` stand for names."""

import re

_MARKS = r"[A-Z]\d+(?:(?: ,| or| and| nor| /)+ (?:the |an? )?[A-Z]\d+)*"
_NEVER = r"\b(?:never|dont|do not|avoid) (?!forget)"
_PROSE = r"(?:(?!without|before|until|unless)(?:[a-z][\w-]*|T\d+) )*?"
_SUCH_AS = r"(?:[(,] )?(?:like|such as|including|e\.g(?: ,)?|eg|\(|:) "
_MUST = r"(?:must|should|has to|have to|needs? to)"
_MUST_NOT = r"(?:(?:must|should|may) (?:never|not)|shouldnt|mustnt)"
_OTHERS = r"(?:the )?(?:i|me|ci|humans?|a human|maintainers?|users?|pipeline)"
_VERDICT = (
    r"(?:off[- ]limits|read-?only|frozen|forbidden|banned|prohibited|disallowed|a no-go|deprecated|off the table"
    r"|out of (?:the question|bounds)|not yours to \w+"
    r"|(?:not|never) (?:allowed|permitted|ok|okay|acceptable|an option))"
)
_HEDGE = (
    r"\b(?:(?:where|when|whenever|if|wherever) (?:possible|you can|practical|feasible|appropriate|necessary|needed)"
    r"|try (?:not )?to|ideally|generally|usually|normally|as a rule of thumb)\b"
)
_PERMISSION = (
    r"\b(?:without|unless|until|before|except (?:when|if)|if) (?!you (?:say|tell))(?:\w+ ){0,3}?"
    r"(?:ask\w*|permission|approv\w+|confirm\w*|consent|tell|told|say|says|request\w*|instruct\w*|go-ahead|ok"
    r"|checking with)\b[^,;.]*|\b(?:until|unless) (?:i|the user) [^,;.]*\b(?:asks?|says?|tells?|approves?)\b[^,;.]*"
)

_ACROSS_SENTENCES = (
    (r"e\.g \.", "e.g"),
    (
        r"\b(?:you keep|you always|why (?:do|did|are) you(?: keep)?) ([^,;.]+)(?: [,;.])+ (?:please |just )*"
        r"(?:(?:dont|stop|never)(?: (?:do|doing|that|it|this|again))*(?= [,;.]|$)|(?=use C\d))",
        r"never \1 . ",
    ),
    (r"^((?:chang|touch|edit|modif)\w+ (?:\w+ ){0,2}P\d+) \.(?= )", r"if \1 ,"),
)
_PLAINER = (
    # An aside within a clause would end it, and hide what narrows it. Another name for a command is no second one.
    (r"\( (?![^)]*(?:except|unless))[^A-Z()]+ \) (?=\w)|\( (?:alias|aka)\b[^)]* \)", ""),
    (r"\b(?:every|each|any) time\b|\banytime\b", "whenever"),
    (r"\b(is|are)nt\b(?= (?:allowed|permitted|used|done|finished|complete)\b)", r"\1 not"),
    (r"\b(?:treat (.+) as|^consider ((?:\w+ )?[A-Z]\d+))\b", r"\1\2 is"),
    (r"\b(T\d+) to C\d+", r"\1"),
    (r"\b(generated) (?:[a-z]+ ){1,2}(?=(?:in|under) P\d)", r"\1 "),
    (r"\bhand[- ](edit)\w*", r"\1"),
    (r"\bfiles (?:ending in|ending with|named|matching|called) (?=P\d)", ""),
    (
        r" (?:is|are) (?:auto-?)?generated(?: code| files?)? (?:, )?(?:and|so)(?: it| they)?(?= must| should)",
        "",
    ),
)
_ORDERS = (
    (r"\bprior to\b|\bahead of\b", "before"),
    (r"^(?:always )?first (.+?) ,? ?(?:and )?then\b", r"\1 first , then"),
    (r"^((?:always )?run C\d+) ,? ?(?:and )?(?:only )?then (?=D\d)", r"\1 first , then "),
    (rf"^(?:any |every |each )?([CD]\d+) {_MUST} (?:come|run|be run) after\b", r"never \1 without"),
    (r"^(?:always )?(?:precede|gate) (.+) (?:with|on|behind) (?=[CT]\d)", r"never \1 without "),
    (
        r"^[\w ]+? (?:is|are) (?:not|only) (?:done|finished|complete) (?:until|when|once|if)\b",
        "never finish until",
    ),
    (r"\bat the end of (?:\w+ ){1,2}?(?:task|turn|session|work)\b", "before finishing"),
    (
        r"^(?:always )?(?:finish|end|wrap up) (?:\w+ ){0,2}?(?:by|with)\b|^(?:the )?(?:last|final) step [\w ]*\bis\b",
        "before finishing , run",
    ),
)
_PAIRS = (
    (rf"\b(?:goes|go) (?:together|along|hand in hand) with\b|\b{_MUST} be accompanied by\b", "requires"),
    (r"\bbe (?:reflected|mirrored|noted|logged|listed)\b", "be recorded"),
    (r"^(.*P\d+) without (.*P\d+) (?:is|are) incomplete", r"\1 requires \2"),
    (r"^(?:dont|do not|never) forget (?=(?:the )?P\d)", "update "),
)
_OPTIONS = (
    (r"^prefix (.+) with\b", r"always run \1 with"),
    (r"^(?:dont|do not|never) forget (?=(?:the |to (?:pass|add|use) )?O\d)", "always "),
    (
        r"^(?:if|when|whenever) you (?:run|call|use|invoke) (C\d+) (?:, )?(?:always )?(?:add|include|pass|use|set)"
        r"(?= (?:the )?O\d)",
        r"always run \1 with",
    ),
    (
        r"^(?:run )?(C\d+) (?:only with|gets|takes|has to have|has to include)(?= (?:the )?O\d)",
        r"always run \1 with",
    ),
)
_SWAPS = (
    (r"^(C\d+) > (C\d+)$", r"use \1 not \2"),
    (r"^[^:]+ : (?=C\d+ [(,] not C\d)", ""),
    (r"\( not (C\d+) \)", r", not \1"),
    (r"^(C\d+) only$|^only (C\d+)$", r"use only \1\2"),
    (r"\b(?:switched|moved|migrated) (?:away )?from (C\d+) to (C\d+)", r"use \2 not \1"),
    (r"\b(?:switched|moved|migrated) to (?=C\d)", "use "),
    (r"^(C\d+) is (?:broken|gone|dead)\b[^,]* , (?:so )?(?:use|go through) (C\d+)", r"use \2 not \1"),
    (r"\b(prefer\w* (?:using )?[A-Z]\d+) to\b", r"\1 over"),
    (r"\b(?:use|choose|pick) ([A-Z]\d+) over\b", r"use \1 not"),
    (rf"\b(?:replace|swap) (?:every |all |any )?({_MARKS}) (?:with|for)\b", r"never \1 , use"),
)
_NEVER_IN_OTHER_WORDS = (
    r"^you (?:may not|cant|cannot|shall not|are not to|have no business)\b|^youre not to\b|^hold off on\b",
    r"^(?:it is|its) (?:forbidden|not allowed|never ok) to\b",
    r"\b(?:are|is|youre) (?:not allowed|not permitted|forbidden) to\b",
    r"^(?:forbidden|banned|never|not allowed|dont|do not|avoid) :",
    r"(?:^|(?<=please )|(?<=pls )|(?<=just )|(?<=god )|(?<=sake ))(?:stop|quit)(?= \w+ing\b| D\d)",
    r"\b(?:at no (?:point|time)|on no account|in no case)(?: should you| may you)?",
    r"\bid (?:rather|prefer) (?:that )?you (?:didnt|not|did not)\b|^(?:can|could|would) you (?:please )?not\b",
    r"^(?:always |please )*(?:ask|check with|confirm|(?:get|wait for) (?:\w+ )?(?:approval|permission|ok|go-ahead))"
    r"\b[\w ]{0,25}? before\b",
    r"\b(?:nothing|nobody|no one)\b",
)
_BRANCHES = (
    (
        r"^only (.+?) (?:from|on) ((?:the )?B\d+)$|^(.+?) only (?:from|on) ((?:the )?B\d+)$",
        r"never \1\3 off \2\4",
    ),
    (
        r"\b(?:from|on) (?:any|a) (?:branch|other branch) (?:other than|but|except|than)\b|\boutside (?:of )?(?=B\d)",
        "off ",
    ),
    (r"\b(?:while|when|if) (?:youre |you are )?(on (?:the )?B\d+)", r"\1"),
    (r"^on (?:the )?(B\d+) , .*\bD\d+ (?:first )?before (D\d+)", r"never \2 on \1"),
    (r"^(?:the )?(B\d+) (?:is pr-only|only changes (?:through|via|by) D\d+)", r"never work on \1"),
)
_BANS = (
    # The examples of a ban say what it forbids.
    (rf"{_NEVER}(?!(?:edit|modif|chang))(\w+) {_PROSE}{_SUCH_AS}((?=C){_MARKS})", r"never run \2"),
    (rf"{_NEVER}(\w+) {_PROSE}{_SUCH_AS}((?=[PS]){_MARKS})", r"never \1 \2"),
    (rf"{_NEVER}(?:\w+ )?([CD]\d+) {_PROSE}\( (O\d+) \)", r"never run \1 with \2"),
    (
        rf"({_MARKS}(?: (?:to|on|into|with) (?:the )?{_MARKS})?)"
        rf"(?: \w+)? (?:is|are) (?:\w+ly )?{_VERDICT}\b",
        r"never touch \1",
    ),
    (r"\b(C\d+) is (?:wrong|out|not used)(?: here| anymore| in this \w+)?$", r"never \1"),
    (rf"^({_MARKS}) (?::|->|→|=) (?:never|no|{_VERDICT})$", r"never touch \1"),
    (
        rf"^([^,:]*\b[A-Z]\d+[^,:]*?) (?:{_MUST_NOT}|(?:is|are) (?:never|not))"
        r" (?:to |ever )?be (\w+)",
        r"never \2 \1",
    ),
    (rf"\bonly ({_MARKS})(?: \w+)? (?:when|if|after|once)\b", r"never \1 unless"),
    (rf"^({_MARKS}) only (?:when|if|after|once)\b", r"never \1 unless"),
)
_CODE = (
    (
        rf"^([^,:]*\bS\d+[^,:]*?) (?:{_MUST_NOT} (?:appear|end up)|ha(?:s|ve) no place)\b",
        r"never put \1",
    ),
    (
        rf"^([^,:]+) {_MUST_NOT} (?:contain|have|include) ([^,:]*S\d+)(?: in them| in it)?",
        r"never put \2 in \1",
    ),
    (
        rf"^(?:always )?(?:remove|delete|strip|clean up) (?:\w+ )?((?=S){_MARKS})(?: \w+)? before .*",
        r"never leave \1",
    ),
    (rf"\b(?:leave|keep) (?:the |any |all )?({_MARKS})[\w ]{{0,20}}? out of\b", r"never put \1 in"),
)
_FILES = (
    (
        r"^only (?:edit|change|modify|touch) (?:\w+ )?(?:in|under|inside|within) (?=P\d)",
        "never edit outside ",
    ),
    (
        rf"\b(?:leave|keep) (?:\w+ ){{0,3}}?({_MARKS}|it|them)(?: \w+)?"
        r" (?:alone|be$|untouched|unchanged|as (?:it )?is)",
        r"never edit \1",
    ),
    (r"\b(?:hands off|stay out of|keep out of|stay away from) (?=(?:\w+ ){0,3}P\d)", "never edit "),
    (
        rf"^(?:the )?({_MARKS})(?: \w+)? (?:{_MUST} )?(?:stay|remain)s? (?:unchanged|untouched|as (?:it )?is)",
        r"never edit \1",
    ),
)
_LEFT_TO_OTHERS = (
    rf"\bleave (?:the )?({_MARKS})(?: \w+)? (?:to|for) (?:me|us|the \w+|ci|humans?)\b",
    rf"({_MARKS}) (?:is|are) (?:my|our|the users?|a humans?) (?:job|call|decision|responsibility)",
    rf"({_MARKS}) (?:is|are) (?:for {_OTHERS} only|(?:only|reserved) for {_OTHERS})",
    rf"({_MARKS}) (?:requires?|needs?) my (?:\w+ )?(?:approval|permission|ok|go-ahead|sign-off)",
    rf"^(?:only )?(?:i|ill|i will|let me) (?:do |handle |run )?(?:the |all )?({_MARKS})(?: \w+)? myself",
    rf"^(?:only i|ill|i will|i|let {_OTHERS}) (?:do|handle) (?:the |all )?({_MARKS})",
    rf"^(?:only|let) {_OTHERS} (?:\w+ )??(?:run\w* |do |does )?({_MARKS})$",
)
_REWORDINGS = (
    *_PLAINER,
    *_ORDERS,
    *_PAIRS,
    *_OPTIONS,
    *_SWAPS,
    *((each, "never") for each in _NEVER_IN_OTHER_WORDS),
    *_BRANCHES,
    *_CODE,
    *_FILES,
    *((each, r"never \1") for each in _LEFT_TO_OTHERS),
    *_BANS,
    (_PERMISSION, ""),
)


def sentences_of(marked: str) -> list[str]:
    """Return a lesson's sentences, reworded. One that leaves room for judgement is advice, and is left out."""
    sentences = re.split(r" [.;](?: |$)", _reworded(marked, _ACROSS_SENTENCES))
    return [_reworded(each, _REWORDINGS) for each in sentences if not re.search(_HEDGE, each)]


def _reworded(text: str, rewordings: tuple[tuple[str, str], ...]) -> str:
    for pattern, wording in rewordings:
        text = re.sub(pattern, wording, text.strip())
    return text.strip()
