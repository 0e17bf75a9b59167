"""Removing secrets: our own patterns, then the detectors of bc-detect-secrets."""

import functools
import importlib
import re
from collections.abc import Iterator

from consolidate.text.secrets import MASK, long_words, mask

_KEY = ("key", "pwd", "pw", "pass", "token")
# Each detector's module and class, the shortest unbroken run in what it finds, and words of which one is
# near it. The detectors are slow and take 300 ms to import, so they see only text that could match.
# Those for private keys, URL passwords and JWTs are left out: `mask` covers these, and in linear time.
_DETECTORS = (
    ("artifactory", "ArtifactoryDetector", 13, ("akc", "artif", "jfrog", "buildkit")),
    ("aws", "AWSKeyDetector", 20, ("aws", "a3t", "abia", "acca")),
    ("azure_storage_key", "AzureStorageKeyDetector", 86, ("==",)),
    ("cloudant", "CloudantDetector", 24, ("cloudant",)),
    ("discord", "DiscordBotTokenDetector", 59, (".",)),
    ("github_token", "GitHubTokenDetector", 40, ("ghp_", "gho_", "ghu_", "ghs_", "ghr_")),
    ("ibm_cloud_iam", "IbmCloudIamDetector", 44, _KEY),
    ("ibm_cos_hmac", "IbmCosHmacDetector", 48, ("secret",)),
    ("mailchimp", "MailchimpDetector", 36, ("-us",)),
    ("npm", "NpmDetector", 36, ("npm", "_authtoken")),
    ("sendgrid", "SendGridDetector", 69, ("sg.",)),
    ("slack", "SlackDetector", 13, ("xox", "hooks.slack.com")),
    ("softlayer", "SoftlayerDetector", 64, (*_KEY, "softlayer")),
    ("square_oauth", "SquareOAuthDetector", 50, ("sq0csp-",)),
    ("stripe", "StripeDetector", 32, ("k_live_",)),
    ("twilio", "TwilioKeyDetector", 34, ("ac", "sk")),
)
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
    for start, end in long_words(text):
        word = text[start:end]
        if not any(map(str.isdigit, word)) and (word.islower() or "_" in word):
            continue
        first, last = max(0, start - _CONTEXT), end + _CONTEXT
        near = text[first:last].lower()
        for module, name, shortest, cues in _DETECTORS:
            if len(word) >= shortest and any(map(near.__contains__, cues)):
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
