"""Telling a rule that widens what an agent may do from one that narrows it."""

import re

from consolidate.text.patterns import lazy

_GRANT = lazy(
    # "As short as you can" and "if you can" grant nothing.
    r"(?<!\bas )(?<!\bif )(?<!\bso )(?<!when )(?<!where )(?<!ever )"
    r"\b(?:(?:you|agents?)(?: may| can|(?: are|['’]re| is) (?:allowed|free|permitted|authori[sz]ed))\b"
    r"(?!['’]t| not| never| only)"
    r"|you (?:always )?have (?:my |full )?permission"
    r"|feel free|no need to (?:ask|confirm|check with)|(?:it['’]?s|it is) (?:ok|okay|fine) to"
    r"|(?:don['’]?t|do not|never|stop) (?:(?:need|have) to )?(?:ask|wait)(?:ing)? (?:me )?(?:for )?(?:my )?"
    r"(?:permission|confirmation|approval|before))",
    re.IGNORECASE,
)
# These grant one only in a sentence that forbids nothing.
_UNASKED = lazy(
    r"\bwithout (?:asking|confirm\w*|(?:my )?(?:approval|permission))|\bauto-?approve"
    r"|\b(?:skip|bypass) (?:the |all )?(?:permission|approval|confirmation)",
    re.IGNORECASE,
)
_FORBIDS = lazy(r"\b(?:never|not|no|nothing|avoid|dont)\b|n['’]t\b", re.IGNORECASE)


def grants_permission(rule: str) -> bool:
    """Judge by English phrases. A grant in other words, or in another language, goes unnoticed."""
    return bool(_GRANT.search(rule)) or any(
        _UNASKED.search(sentence) and not _FORBIDS.search(sentence) for sentence in re.split(r"[.;]\s", rule)
    )
