"""Removing secrets: our own patterns, then the detectors of bc-detect-secrets."""

import functools
import importlib
import re

from consolidate.text.secrets import MASK, mask

# Its detectors of private keys, URL passwords and JWTs are left out. `mask` covers those, and the last
# takes quadratic time.
_DETECTORS = {
    "artifactory": "ArtifactoryDetector",
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "cloudant": "CloudantDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "ibm_cloud_iam": "IbmCloudIamDetector",
    "ibm_cos_hmac": "IbmCosHmacDetector",
    "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "softlayer": "SoftlayerDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "twilio": "TwilioKeyDetector",
}
# What the detectors find holds an unbroken run such as this. They are slow, so they see only the text
# around one, and most prompts never cause their import.
_SUSPECT = re.compile(
    r"(?<![A-Za-z0-9])(?:[A-Za-z0-9]{20}|(?=[A-Za-z]{0,19}[0-9])[A-Za-z0-9]{13})[\w+/=.-]{0,200}"
)
_CONTEXT = 80
_TOKEN_TAIL = re.compile(r"[A-Za-z0-9_-]*")


def redact(text: str) -> str:
    """Replace each secret with `[redacted]`, and keep the words around it."""
    text = mask(text)
    spans = sorted(
        _secret_span(match)
        for suspect in _SUSPECT.finditer(text)
        for pattern in _patterns()
        for match in pattern.finditer(text, max(0, suspect.start() - _CONTEXT), suspect.end() + _CONTEXT)
    )
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MASK]
        if end > done:
            tail = _TOKEN_TAIL.match(text, end)
            done = tail.end() if tail else end
    return "".join([*pieces, text[done:]])


def _secret_span(match: re.Match[str]) -> tuple[int, int]:
    """A detector's last group is the secret, unless it is only a prefix such as `ghp`."""
    if match.lastindex and len(match[match.lastindex]) > 8:
        return match.span(match.lastindex)
    found = match[0].strip("\"'=: \t\n")
    start = match.start() + match[0].index(found)
    return start, start + len(found)


@functools.cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    """Only the detectors' patterns are used: their `verify` would send the secret to its issuer."""
    return tuple(
        pattern
        for module, name in _DETECTORS.items()
        for pattern in getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)().denylist
    )
