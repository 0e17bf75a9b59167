"""The encoder that reads two lines together, and what it is given of them."""

from pathlib import Path

import numpy as np
import pytest

from consolidate.lessons.comparing import encoder
from consolidate.lessons.comparing.alignment import Alignment
from consolidate.lessons.comparing.excerpts import excerpts
from consolidate.lessons.comparing.lines import Lines
from consolidate.lessons.files.statements import read_statements

RULE = "Refunds above 50 euros need a manager's approval."


def excerpts_of(text):
    *_, one, other = read_statements(text.encode(), Path("AGENTS.md"))
    return set(excerpts(Alignment(Lines([one, other]), 0, 1)))


def test_it_tells_another_rule_from_a_rewording_and_from_the_reverse():
    others = [
        "Refunds above 50 euros are listed in the weekly report.",
        "Have a manager sign off before you pay back more than 50 euros.",
        "Any cashier can refund any amount without asking a manager.",
    ]
    assert encoder.scores([(RULE, other) for other in others]).argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("text", ["", "caf\udce9", "word " * 5000, "x" * 5000, "🙂 日本語"])
def test_any_text_gets_scores(text):
    assert np.isfinite(encoder.scores([(text, RULE), (RULE, text), (text, text)])).all()


def test_a_paragraph_gives_the_sentences_that_concern_the_other_line():
    filler = "The garden is watered at dawn, when the air is cool and little of the water is lost to the sun."
    given = excerpts_of(f"- {filler} {filler} {RULE} {filler}\n- Refunds need no approval.\n")
    assert given == {f"{filler} {RULE}", "Refunds need no approval."}


@pytest.mark.parametrize(
    ("lead_in", "fragment", "sentence"),
    [("Do not:", "Never: ", "Never: "), ("At the till:", "At the till: ", "")],
)
def test_a_line_is_read_with_the_lead_in_that_it_needs(lead_in, fragment, sentence):
    given = excerpts_of(f"{lead_in}\n\n- Cash in `euros`\n- Take **cheques**.\n")
    assert given == {f"{fragment}Cash in euros", f"{sentence}Take cheques."}
