"""Sessions in a few words, as in benchmarks/data/checks_*.yaml, and the checks that they break."""

from consolidate.checks.matching import Matcher
from consolidate.checks.session import Session
from consolidate.tools.calls import Action

ROOT = "/w/shop"


def actions(script, root=ROOT):
    """THEN joins the steps: `on BRANCH`, `edit PATH + TEXT`, `read PATH`, `stop`, `failed COMMAND` or a command."""
    found, branch = [], "feature"
    for step in script.split(" THEN "):
        verb, _, rest = step.partition(" ")
        if verb == "on":
            branch = rest
        elif verb in ("edit", "read", "stop"):
            path, _, added = rest.partition(" + ")
            found.append(Action(verb, path, root, branch, True, added))
        else:
            found.append(Action("run", rest if verb == "failed" else step, root, branch, verb != "failed"))
    return found


def breaks(checks, script):
    """Tell whether a session's last step breaks any of the checks."""
    matcher, session = Matcher(checks), Session()
    *earlier, last = actions(script)
    for action in earlier:
        for event in matcher.events(action, ROOT):
            session.note(*event)
    return any(matcher.judge(last, ROOT, lambda: session).values())


def is_right(checks, case):
    """Judge checks for a labelled lesson by what they do. Advice must have none."""
    if "breaks" not in case:
        return not checks
    return all(breaks(checks, each) for each in case["breaks"]) and not any(
        breaks(checks, each) for each in case["keeps"]
    )
