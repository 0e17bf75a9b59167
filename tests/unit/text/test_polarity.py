import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.text.polarity import opposed

OPPOSITES = """
shouldn't we squash commits? | never squash commits
use pnpm, not npm | use npm, not pnpm
always mock | never mock
Indent with tabs | indent with spaces from now on
Use just, not make | use make, not just
use uv instead of pip | use pip instead of uv
prefer pathlib over os.path | prefer os.path over pathlib
don't write comments | write comments
always add docstrings | no docstrings
commit after every change | don't commit after every change
never commit to master | commit this to master directly
work on a feature branch | work on master
use single quotes | use double quotes
reply in English | reply in Russian
keep lines under 80 characters | keep lines under 120 characters
run the tests before committing | skip the tests before committing
use semicolons | avoid semicolons
squash the commits | don't squash commits
keep answers short | keep answers detailed
ask before deleting files | delete files without asking
keep backwards compatibility | no need for backwards compatibility
emojis are not allowed | use emojis
don't remove the comments | remove the comments
switch from jest to vitest | use jest
tests should not hit the network | tests should hit the network
use absolute imports | use relative imports
stop adding type hints | always add type hints
use Python 3.11 | use Python 3.12
всегда используй моки | никогда не используй моки
使用 npm，不要用 pnpm | 使用 pnpm，不要用 npm
npm ではなく pnpm を使って | pnpm ではなく npm を使って
siempre usa mocks | no uses mocks
"""
COMPATIBLE = """
shouldn't we squash commits? | squash commits
use pnpm, not npm | never use npm
use pnpm, not npm | use pnpm
use uv instead of pip | don't use pip, use uv
don't forget to run the tests | always run the tests
never skip the tests | run the tests
never push without running the tests | run the tests before you push
never use npm | never use yarn
don't commit to master | commit on a feature branch
never use floats for money | store money as integer cents
don't mock the database | use a real database
no SQL outside of store/ | SQL belongs in store/
never edit a released schema | you edited a released schema again
use semicolons | you missed the semicolons
no `any` types | use proper types
no emojis | don't use emojis
why didn't you add tests? | add tests
remove dead code | don't leave dead code
don't write code yet | write the plan first
always run the linter | never hardcode secrets
use pytest for the API | use unittest for old scripts
keep fixtures under tests/data | keep fixtures under tests/data, not next to the code
don't commit unless I ask | never commit
do it in a feature branch | create PR to merge with master
delete stale branches and ff main | ff main, clean up stale branches
review PR 212 | review PR 215
не используй моки | никаких моков
"""


def pairs(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("one", "other"), pairs(OPPOSITES))
def test_opposites(one, other):
    assert opposed(one, other)


@pytest.mark.parametrize(("one", "other"), pairs(COMPATIBLE))
def test_rules_that_can_both_be_followed(one, other):
    assert not opposed(one, other)


phrases = st.lists(
    st.sampled_from(["use", "not", ",", "npm", "pnpm", "2", "4", "without", "tabs", "spaces"])
).map(" ".join)


@given(phrases | st.text(), phrases | st.text())
def test_opposition_is_mutual_and_nothing_opposes_itself(one, other):
    assert opposed(one, other) == opposed(other, one)
    assert not opposed(one, one)
