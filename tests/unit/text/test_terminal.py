"""Fitting text to a terminal."""

from hypothesis import given
from hypothesis import strategies as st

from consolidate.text.terminal import wrap


@given(st.text("ab A.`?\n"), st.integers(0, 30))
def test_wrapping_changes_only_white_space(text, width):
    assert wrap(text, width).split() == text.split()


def test_a_sentence_or_a_command_stays_whole_and_an_indent_is_kept():
    assert wrap("You said it. Is this a rule?", 20) == "You said it.\nIs this a rule?"
    assert wrap("  or else type `consolidate undo` now", 22) == "  or else type\n  `consolidate undo`\n  now"
    assert wrap("  2026-01-01  use uv for this", 22) == "  2026-01-01  use uv\n              for this"
