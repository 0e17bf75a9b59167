"""Removing secrets: by kind, and then with the detectors of bc-detect-secrets for particular issuers."""

import functools
import importlib
import re
from collections.abc import Callable, Iterator

from consolidate.text.patterns import lazy
from consolidate.text.secrets.masking import find_secrets, masking_passes
from consolidate.text.secrets.values import MASK
from consolidate.text.spans import Span

# The library takes 250 ms to import, so a detector is loaded only for a word that may be what it looks for.
# Those whose finds are random strings, or follow a label, are left out: `find_secrets` has those.
_DETECTORS = (
    ("artifactory", "ArtifactoryDetector", "AKC", r"\bAKC\w{10}"),
    ("aws", "AWSKeyDetector", "A3T", r"\bA3T[A-Z0-9]{17}"),
    ("aws", "AWSKeyDetector", "ABIA", r"\bABIA[A-Z0-9]{16}"),
    ("aws", "AWSKeyDetector", "ACCA", r"\bACCA[A-Z0-9]{16}"),
    ("mailchimp", "MailchimpDetector", "-us", r"-us[0-9](?<=[0-9a-z]{32}-us.)"),
    ("sendgrid", "SendGridDetector", "SG.", r"SG\.[\w-]{22}\."),
    ("slack", "SlackDetector", "xox", r"xox[a-z]-\d"),
    ("slack", "SlackDetector", "hooks.slack", r"hooks\.slack\.com/services/T"),
    ("square_oauth", "SquareOAuthDetector", "sq0csp-", r"sq0csp-"),
    ("twilio", "TwilioKeyDetector", "AC", r"AC[a-z0-9]{32}"),
    ("twilio", "TwilioKeyDetector", "SK", r"SK[a-z0-9]{32}"),
)
"""Module, class, a plain word to look for first, and a pattern that confirms it."""
_CONTEXT = 120
_TOKEN_TAIL = lazy(r"[A-Za-z0-9_-]{0,400}")


def redact(text: str) -> str:
    """Replace each secret with `[redacted]`, and keep the words around it."""
    return masking_passes(text, _find)[0]


def redact_with_positions(text: str) -> tuple[str, Callable[[int, int], Span]]:
    """Also return a function that moves a span of the text to the same words in the result."""
    masked, passes = masking_passes(text, _find)

    def move(start: int, end: int) -> Span:
        for spans in passes:
            start, end = _moved(start, spans, inside=0), _moved(end, spans, inside=len(MASK))
        return start, end

    return masked, move


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _find(text)]


def _moved(position: int, spans: list[Span], *, inside: int) -> int:
    """A position within a secret goes to the place `inside` its mask."""
    shift = 0
    for start, end in spans:
        if position <= start:
            break
        if position < end:
            return start + shift + inside
        shift += len(MASK) - (end - start)
    return position + shift


def _find(text: str) -> list[Span]:
    return [*find_secrets(text), *map(_secret_span, _detect(text))]


def _detect(text: str) -> Iterator[re.Match[str]]:
    for module, name, cue, sign in _DETECTORS:
        if cue in text:
            for found in re.finditer(sign, text):
                for pattern in _patterns(module, name):
                    yield from pattern.finditer(
                        text, max(0, found.start() - _CONTEXT), found.end() + _CONTEXT
                    )


def _secret_span(match: re.Match[str]) -> Span:
    """A detector's last group is the secret, unless it is only a prefix such as `xoxb`."""
    if match.lastindex and len(match[match.lastindex]) > 8:
        start, end = match.span(match.lastindex)
    else:
        found = match[0].lstrip("\"'=: \t\n").rstrip("\"' \t\n")
        start = match.start() + match[0].index(found)
        end = start + len(found)
    tail = _TOKEN_TAIL.match(match.string, end)
    return start, tail.end() if tail else end


@functools.cache
def _patterns(module: str, name: str) -> tuple[re.Pattern[str], ...]:
    """Only a detector's patterns are used: its `verify` would send the secret to the issuer."""
    return tuple(getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)().denylist)
