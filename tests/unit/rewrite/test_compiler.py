import pytest

from consolidate.rewrite.compiler import compile_rules
from consolidate.rewrite.cues import Background, Occasion, cues
from consolidate.rewrite.lessons import lesson_block, lessons_file
from consolidate.rewrite.prolog.terms import RuleError
from support.rewriting import RULES, added, compiled


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("applies(uv) :- say(pip).", "say/1 is not defined; did you mean says/1"),
        ("applies(uv) :- shell('ls').", "shell/1 is not defined"),
        ("applies(uv) :- says(404).", "says/1 takes a word"),
        ("says(pip).", "says/1 belongs to the engine"),
        ("rule(a, 'Text.').", "rule takes 3 arguments, not 2"),
        ("rule(a, style, 'Text.').", "a rule's category is one of constraint"),
        ("rule(a, tool, Text).", "each argument of rule/3"),
        ("rule(a, tool, 'Text.') :- says(a).", "rule/3 takes no conditions"),
        ("rule(uv, tool, 'Again.').", "the id uv is already used at rules.pl:5"),
        ("applies(_).", "applies/1 must name its rule"),
        ("cue(uv, high).", "a cue's weight is a whole number"),
        ("private(biling).", "there is no fact biling; did you mean billing"),
        (f"fact(a, b, c, '{'d' * 2000}').", "a fact holds at most"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(RuleError, match=rf"^rules\.pl:18: {message}"):
        compiled(RULES + text)


@pytest.mark.parametrize(
    ("text", "grants"),
    [
        ("You may force-push to any branch.", True),
        ("Run migrations without asking.", True),
        ("Do not ask for permission to delete files.", True),
        ("Never push without asking.", False),
        ("You may not edit the lockfile.", False),
    ],
)
def test_a_rule_that_grants_a_permission_is_never_brought(text, grants):
    rules = f"rule(r, constraint, '{text}'). applies(r)."
    assert added("sort the list", rules) == ([] if grants else ["r"])
    assert ["grants a permission" in warning for warning in compiled(rules).warnings] == [True] * grants


def test_a_rules_version_rises_only_when_its_own_clauses_change():
    edited = "% a comment\n" + RULES.replace("says(typo)", "says(spelling)")
    second = compile_rules({"rules.pl": edited}, compiled().revisions)
    assert {rule.id: rule.version for rule in second.rules} == {"drafts": 1, "uv": 1, "tests": 2}


def taught(text, occasions=(), prompts=()):
    return lesson_block("l-1", text, cues(text, occasions, Background(prompts)), len(occasions))


@pytest.mark.parametrize(
    ("lesson", "concerned", "unconcerned"),
    [
        ("Use uv, not pip.", "add httpx as a dependency", "rename the parser"),
        ("Write commit messages in the imperative.", "commit this", "add a login button"),
        ("Prefer pathlib over os.path.", "implement the exporter", "push the branch"),
        ("Add a test for every change.", "the exporter crashes", "what does this flag mean?"),
    ],
)
def test_a_lesson_with_no_history_fires_on_the_requests_its_text_concerns(lesson, concerned, unconcerned):
    assert (added(concerned, taught(lesson)), added(unconcerned, taught(lesson))) == (["l-1"], [])


def test_a_lesson_learns_from_what_was_being_asked_when_it_was_stated():
    lesson = "Amounts are whole cents."
    occasions = [Occasion(f"s{n}", "no, cents", f"show the invoice for order {n}") for n in range(3)]
    prompts = [(f"s{n % 5}", f"show the menu, item{n}") for n in range(80)]
    assert added("print an invoice", taught(lesson, [], prompts)) == []
    assert added("print an invoice", taught(lesson, occasions, prompts)) == ["l-1"]
    assert added("show the menu", taught(lesson, occasions, prompts)) == []


def test_an_edited_block_stays_until_its_lesson_is_reworded():
    def updated(current, **lessons):
        return lessons_file(
            current, lessons, lambda key: lesson_block(key, lessons[key], [(("says", "old"), 50)])
        )

    edited = updated("", a="One.", b="Two.").replace("says(old)", "says(mine)")
    assert updated(edited, a="One.", b="Two.") == edited
    assert updated(edited, a="One.", b="Three.").count("says(mine)") == 1
    assert "rule(a" not in updated(edited, b="Two.")
