import subprocess
import sys

import pytest

from consolidate.system.redaction import redact, redact_with_positions
from consolidate.text.secrets.masking import mask
from support.secret_forms import ORDINARY, SECRETS, generated


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_goes_and_the_words_around_it_stay(template, secret):
    text, masked = template.replace("§", secret), template.replace("§", "[redacted]")
    assert redact(text) == mask(text) == masked
    assert redact(masked) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize(("length", "least"), [(24, 985), (32, 995), (40, 995)])
def test_nearly_every_random_string_goes_without_a_label(length, least):
    masked = [redact(f"try {generated(length, seed)} now") for seed in range(1000)]
    assert masked.count("try [redacted] now") >= least


def test_a_span_moves_with_its_words():
    text = f"Use {generated(40, 1)} here. Always run the linter. pw: ab12 and go"
    masked, move = redact_with_positions(text)

    def moved(words):
        return masked[slice(*move(text.index(words), text.index(words) + len(words)))]

    assert moved("Always run the linter") == "Always run the linter"
    assert moved("pw: ab12 and go") == "pw: [redacted] and go"
    assert moved(text[10:49]) == "[redacted] here"


def test_the_librarys_detectors_are_not_imported_for_ordinary_text():
    script = "import sys, consolidate.system.redaction as r; r.redact(sys.stdin.read()); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script],
        input="\n".join(ORDINARY),
        capture_output=True,
        encoding="utf-8",
    )
    assert "consolidate.system.redaction" in done.stdout
    assert "detect_secrets" not in done.stdout
