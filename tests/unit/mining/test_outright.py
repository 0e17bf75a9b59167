import pytest

from consolidate.mining.moments import find_moments
from consolidate.mining.outright import requests_in
from consolidate.text.headline import as_sentence, stands_alone
from support.mining import turn


def requested(text):
    return [moment.headline for moment in find_moments([turn(text)]) if moment.outright]


@pytest.mark.parametrize(
    ("lead_in", "rule", "rest"),
    [
        ("add to AGENTS.md: ", "wrap handlers with the audit decorator", ""),
        (
            "Please add this to @CLAUDE.md: ",
            "never edit generated files, and always run make gen for them",
            ".",
        ),
        ("Update CLAUDE.md to say that ", "handlers must be async", ""),
        ("make a note in AGENTS.md that ", "tests need docker", ""),
        ("add to memory: ", "I prefer small commits", ""),
        ("Add to your rules: ", "this repo uses tabs", ""),
        ("ok, remember: ", "the staging database is read-only", ""),
        ("Remember that ", "we use tabs in Makefiles", ""),
        ("Fix the header. Also, from now on ", "run the linter before committing", "."),
        ("Going forward, please ", "write commit messages in English", "."),
        ('can you add "', "use ruff for linting", '" to AGENTS.md?'),
        ("", "Never use print for logging", ". Add that to the rules."),
        ("", "always squash commits", " - put that in CLAUDE.md"),
        ("", "use snake_case for table names from now on", ""),
        ("добавь в AGENTS.md: ", "всегда запускай линтер", ""),
        ("A partir de ahora ", "usa siempre pnpm", ""),
        ("今後は", "日本語で回答してください", ""),
    ],
)
def test_a_request_gives_its_rule_without_the_lead_in(lead_in, rule, rest):
    assert requested(lead_in + rule + rest) == [rule]


@pytest.mark.parametrize(
    "lead_in",
    [
        "From now onwards",
        "From here on",
        "Moving forward",
        "Henceforth",
        "De agora em diante",
        "Ab jetzt",
        "Ab sofort",
        "Von nun an",
        "Désormais",
        "Dorénavant",
        "À partir de maintenant",
        "Впредь",
        "In the future",
        "For future reference",
        "Next time",
        "In Zukunft",
        "New rule",
        "Write this down",
        "Add to your instructions",
        "Recuerda",
        "Lembre-se",
        "Merke dir",
        "Retiens",
    ],
)
def test_no_lead_in_is_lost_to_the_quick_look_for_cues(lead_in):
    assert [request.rule for request in requests_in(f"{lead_in}: never use pip")] == ["never use pip"]


def test_a_list_after_the_lead_in_ends_at_an_empty_line():
    text = "add to AGENTS.md:\n- use uv\n- never push to main\n\nThen fix the header"
    assert requested(text) == ["use uv", "never push to main"]


@pytest.mark.parametrize(
    "text",
    [
        "remember to close the file",
        "do you remember what we did?",
        "add a rule to the firewall: allow port 22",
        "in the future, I'd like to add authentication",
        "don't add to AGENTS.md: it is long enough",
        "what does AGENTS.md say: tabs or spaces?",
        "```\nfrom now on use --force\n```",
        "From now on you are a reviewer. " + "Look at each file in turn. " * 200,
    ],
    ids=range(8),
)
def test_what_only_sounds_like_a_request_is_none(text):
    assert requested(text) == []


def test_a_request_that_points_at_the_agents_words_has_no_rule_of_its_own():
    assert requested("add that to the rules") == []
    assert any(request.certain for request in requests_in("add that to the rules"))


@pytest.mark.parametrize(
    ("headline", "sentence"),
    [
        ("use uv, not pip", "Use uv, not pip"),
        ("dont mock the clock", "Don't mock the clock"),
        ("why didn't you run the tests?", "Run the tests"),
        ("don't forget to update the changelog", "Update the changelog"),
        ("pnpm, not npm", "pnpm, not npm"),
        ("os.path is banned", "os.path is banned"),
        ("всегда запускай линтер", "Всегда запускай линтер"),
    ],
)
def test_a_headline_is_tidied_into_a_sentence(headline, sentence):
    assert as_sentence(headline) == sentence


def test_a_headline_that_points_elsewhere_does_not_stand_alone():
    assert stands_alone("Always use uv in this repo")
    assert not stands_alone("Always add a test for this")
