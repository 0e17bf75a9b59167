"""The word lists that only the comparison of notes needs. They are English."""

from consolidate.text.terms import STOP_WORDS
from consolidate.text.vocabulary import word_set


def _by_first(text: str) -> dict[str, str]:
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


COPULAS = word_set("is are was were be use uses used using prefer prefers")

# They carry so little that two wordings of one fact swap them freely.
LIGHT_WORDS = STOP_WORDS - {"before", "after"} | word_set(
    """always every any make makes sure remember note keep keeps kept store stored stores live lives located found
    need needs needed require requires required rely relies go goes going done happen happens take takes place
    set put currently now still really very through within inside under out up per there here like likes called
    named written handled hosted held given run runs running ran ever way new you're it's we're"""
)
SYNONYMS = _by_first(
    """database db, repository repo repos, production prod, configuration config configs, documentation docs doc,
    directory folder folders dir, authentication auth, environment env, application app apps, postgres postgresql,
    kubernetes k8s, javascript js, typescript ts, development dev, maximum max, minimum min, delete remove,
    deleted removed purged, large big, quick fast, start begin, starts begins, daily day, nightly night,
    weekly week, monthly month, hourly hour, before prior, build built, send sent, write wrote"""
)
UNITS = _by_first(
    """second s sec secs, millisecond ms, minute m min mins, hour h hr hrs, day d, kilobyte kb kib, megabyte mb mib,
    gigabyte gb gib, terabyte tb tib, percent %, forenoon am, afternoon pm"""
)
NUMBERS = _by_first(
    """0 zero, 1 one once, 2 two twice, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, 11 eleven,
    12 twelve, 13 thirteen, 14 fourteen, 15 fifteen, 16 sixteen, 17 seventeen, 18 eighteen, 19 nineteen, 20 twenty,
    30 thirty, 40 forty, 50 fifty, 60 sixty, 70 seventy, 80 eighty, 90 ninety, 100 hundred, 1000 thousand"""
)

# Two notes that differ by words of one group speak of different things.
SUBJECTS = """staging production development local sandbox preview, frontend backend, client server, ios android,
    linux macos windows, mobile desktop web, upload download, import export, read write, input output,
    request response, unit integration, inbound outbound, primary replica, login logout, push pull"""
# Two notes that differ by words of one group disagree.
VALUES = """monday tuesday wednesday thursday friday saturday sunday,
    january february march april june july august september october november december,
    millisecond second minute hour day week month year night, kilobyte megabyte gigabyte terabyte,
    forenoon afternoon, true false, increase decrease, add delete, open closed, minimum maximum,
    least most, more less fewer, above below, ascending descending, mandatory optional, pass fail,
    start stop, quick slow, high low, left right"""
# These words and signs say little alone, and yet one in place of another is a disagreement.
PARTICLES = "up down, in out, inside outside, within outside, under over, all some, < >, <= >=, == !="
NEGATING_PREFIXES = ("un", "in", "im", "dis", "non")
# Each of these reverses a note that lacks it: "caching is on" and "caching is off".
REVERSALS = word_set("off disabled optional deprecated rarely seldom non stopped")
