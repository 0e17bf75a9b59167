"""Removing secrets: our own patterns, then the detectors of bc-detect-secrets."""

import functools
import importlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from consolidate.text.secrets import MASK, long_words, mask


class _Detector(NamedTuple):
    """One of the library's detectors. They are slow and take 250 ms to import, so each has a quick test."""

    module: str
    name: str
    shortest: int
    """Whatever it finds holds a run of this length without a slash."""
    inside: tuple[str, ...] = ()
    nearby: tuple[str, ...] = ()
    """Whatever it finds holds one of `inside`, or has one of these near it in any case."""


_KEY = ("key", "pw", "pass", "token")
# Those for private keys, URL passwords and JWTs are left out: `mask` covers these, and in linear time.
_DETECTORS = (
    _Detector("artifactory", "ArtifactoryDetector", 10, ("AKC",), ("artif", "jfrog", "buildkit")),
    _Detector("aws", "AWSKeyDetector", 8, ("A3T", "ABIA", "ACCA"), ("aws",)),
    _Detector("azure_storage_key", "AzureStorageKeyDetector", 10, ("==",)),
    _Detector("cloudant", "CloudantDetector", 24, nearby=("cloudant",)),
    _Detector("discord", "DiscordBotTokenDetector", 59, (".",)),
    _Detector("github_token", "GitHubTokenDetector", 40, ("ghp_", "gho_", "ghu_", "ghs_", "ghr_")),
    _Detector("ibm_cloud_iam", "IbmCloudIamDetector", 44, nearby=_KEY),
    _Detector("ibm_cos_hmac", "IbmCosHmacDetector", 48, nearby=("secret",)),
    _Detector("mailchimp", "MailchimpDetector", 36, ("-us",)),
    _Detector("npm", "NpmDetector", 36, nearby=("npm", "_authtoken")),
    _Detector("sendgrid", "SendGridDetector", 69, ("SG.",)),
    _Detector("slack", "SlackDetector", 10, ("xox", "hooks.slack.com")),
    _Detector("softlayer", "SoftlayerDetector", 64, nearby=(*_KEY, "softlayer")),
    _Detector("square_oauth", "SquareOAuthDetector", 50, ("sq0csp-",)),
    _Detector("stripe", "StripeDetector", 32, ("k_live_",)),
    _Detector("twilio", "TwilioKeyDetector", 34, ("AC", "SK")),
)
# Names and paths are made of words and numbers. A key has them jumbled, or has no break for long.
_JUMBLE = re.compile(r"[0-9][A-Za-z]{1,20}[0-9]|[0-9][A-Za-z]{3}|[A-Za-z0-9]{20}|[0-9]{8}")
_SHORTEST_WORD = 13
_CONTEXT = 80
_TOKEN_TAIL = re.compile(r"[A-Za-z0-9_-]*")


def redact(text: str) -> str:
    """Replace each secret with `[redacted]`, and keep the words around it."""
    text = mask(text)
    pieces, done = [], 0
    for start, end in sorted(map(_secret_span, _detect(text))):
        if start >= done:
            pieces += [text[done:start], MASK]
        if end > done:
            tail = _TOKEN_TAIL.match(text, end)
            done = tail.end() if tail else end
    return "".join([*pieces, text[done:]])


def _detect(text: str) -> Iterator[re.Match[str]]:
    for start, end in long_words(text, _SHORTEST_WORD):
        word = text[start:end]
        if not _JUMBLE.search(word):
            continue
        first, last = max(0, start - _CONTEXT), end + _CONTEXT
        near, longest = text[first:last].lower(), max(map(len, word.split("/")))
        padded = text[start : end + 2]  # with base64's closing signs
        for module, name, shortest, inside, nearby in _DETECTORS:
            if longest >= shortest and (
                any(cue in padded for cue in inside) or any(cue in near for cue in nearby)
            ):
                for pattern in _patterns(module, name):
                    yield from pattern.finditer(text, first, last)


def _secret_span(match: re.Match[str]) -> tuple[int, int]:
    """A detector's last group is the secret, unless it is only a prefix such as `ghp`."""
    if match.lastindex and len(match[match.lastindex]) > 8:
        return match.span(match.lastindex)
    found = match[0].lstrip("\"'=: \t\n").rstrip("\"' \t\n")
    start = match.start() + match[0].index(found)
    return start, start + len(found)


@functools.cache
def _patterns(module: str, name: str) -> tuple[re.Pattern[str], ...]:
    """Only a detector's patterns are used: its `verify` would send the secret to the issuer."""
    return tuple(getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)().denylist)
