"""The shortcut for plain command lines gives the steps that the grammar gives."""

import random

from consolidate.checks import flat_lines
from consolidate.checks.shell import steps_of
from consolidate.core import names
from consolidate.core.issues import run_agents
from consolidate.core.transcripts import whole_actions
from consolidate.service.opening import open_workspace
from consolidate.store import projects

PLAIN = "git -C a cd echo bash -c set -e if X=1 *.py ~/b - sudo time 2 a:b @x %1 . .. -- a=b,c ^x ? eval"
ODD = (
    "2>&1",
    "2>/dev/null",
    ">/dev/null",
    "a;",
    "||",
    "&",
    ">",
    "#",
    "\\",
    "'",
    '"',
    "$x",
    "é",
    "\n",
    "\t",
    "{",
    "!",
)
QUOTED = ("''", '""', '"x && y"', "'it \"is\"'", '"a\\|b"', "-m'é'", '"$x"', "';'", "'git push'", '" a\n b "')
MESSAGE = '"$(cat <<\'EOF\'\nDon\'t\n\nsay "it"\nEOF\n)"'
WORDS = [*PLAIN.split() * 3, *ODD, *QUOTED * 2, MESSAGE]


def line(rng):
    commands = [" ".join(rng.choices(WORDS, k=rng.randint(1, 4))) for _ in range(rng.randint(1, 3))]
    return commands[0] + "".join(rng.choice([" && ", " | ", "; "]) + each for each in commands[1:])


def outline(text):
    # The grammar also finds the `cat` that only hands over a message.
    steps = [each for each in steps_of(text) if [call.words for call in each.calls] != [["cat"]]]
    return [
        (
            [call.words for call in each.calls],
            (each.folder, each.input, each.reads, each.writes, each.failure_hidden),
            [steps.index(one) for one in each.after if one in steps],
        )
        for each in steps
    ]


def disagreeing(lines):
    flat = {text: "# A comment needs the grammar.\n" + text for text in lines if flat_lines.split(text)}
    assert len(flat) > 2000
    assert not any(map(flat_lines.split, flat.values()))
    return [text for text, commented in flat.items() if outline(text) != outline(commented)]


def test_a_flat_line_has_the_steps_that_the_grammar_gives():
    rng = random.Random(0)
    lines = (line(rng) for _ in range(20_000))
    # The grammar loses a lone dash before `2>`, which the shortcut keeps.
    assert disagreeing(text for text in lines if "- 2>" not in text) == []


def test_so_has_each_real_one(shared, tmp_path):
    with open_workspace(tmp_path / "store", sources=[shared / "corpus" / "raw"]) as context:
        run_agents(context, names.MOMENT_EXTRACTOR)
        done = [
            each for name in projects.names(context.store) for each in whole_actions(context, name).values()
        ]
    assert disagreeing(each.text for each in done if each.kind == "run") == []
