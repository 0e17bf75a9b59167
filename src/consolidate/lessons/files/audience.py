"""Whether a rule is for the team or for one person."""

import re
from pathlib import Path

# Accounts of CI runners and container images are the same for the whole team.
_COMMON_ACCOUNT = r"(?:runner|node|vscode|linuxbrew|shared|public)(?![\w.-]*\w)"
_HOME_PATH = re.compile(
    rf"(?<![\w.-])(?:(?:/var|/export|/mnt/[a-z]|/[a-z])?/(?:home|Users)/|(?i:[a-z]:[\\/]+users[\\/]+)"
    rf"|(?i:wsl[.$\w]*\\[\w.-]+\\home\\))(?!(?i:{_COMMON_ACCOUNT}))\w|(?<![\w.-])/root/"
)
_OWN = re.compile(
    r"\b(?:I(?:['’]ll| will| prefer| like| myself)|let me|(?:ask|tell|show|call|to|for|with) me|my|myself)\b"
    r"|(?<!\w)(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)[\\/]",
    re.IGNORECASE,
)


def holds_home_path(text: str, home: Path) -> bool:
    """Say whether a rule names somebody's home folder, which is wrong on every other machine."""
    own = len(home.parts) > 2 and re.search(rf"(?<![\w.-]){re.escape(str(home))}(?![\w-])", text)
    return bool(own or _HOME_PATH.search(text))


def sounds_personal(text: str) -> bool:
    """Say whether a rule speaks of the person or their machine. This is a hint, and decides nothing."""
    return bool(_OWN.search(text))
