import pytest

from consolidate.memory.upkeep.comparison import Likeness, compare
from consolidate.memory.upkeep.statements import read


def verdicts(a, b):
    return {compare(read(a), read(b)), compare(read(b), read(a))}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The timeout is 30 seconds", "The timeout is 60 seconds"),
        ("The timeout is 30s", "The timeout is 30 minutes"),
        ("Retry three times", "Retry 5 times"),
        ("The API is at v1.2", "The API is at v1.20"),
        ("The offset is 5 hours", "The offset is -5 hours"),
        ("Deploy to us-east-1", "Deploy to us-east-2"),
        ("Scale from 2 to 8 workers", "Scale from 8 to 2 workers"),
        ("The cache is shared", "The cache isn’t shared"),
        ("Deploy on Fridays", "Never deploy on Fridays"),
        ("Deploy on Fridays", "Don't deploy on Fridays"),
        ("Use uv, not pip", "Use pip, not uv"),
        ("Use uv instead of pip", "Use pip instead of uv"),
        ("Prefer tuples over lists in the parser", "Prefer lists over tuples in the parser"),
        ("Build with symbols", "Build without symbols"),
        ("Indent with tabs", "Indent with spaces"),
        ("Tracing is on", "Tracing is off"),
        ("The database is PostgreSQL", "The database is MySQL"),
        ("Customer data is stored in the EU", "Customer data is stored in the US"),
        ("Orders calls billing", "Billing calls orders"),
        ("The user likes coffee", "The user hates coffee"),
        ("The proxy supports IPv6", "The proxy lacks IPv6 support"),
        ("The client is blocking", "The client is non-blocking"),
        ("Builds are signed", "Unsigned builds"),
        ("The token is valid", "The token is invalid"),
        ("Services are written in Go", "Services are written in Rust"),
        ("The limit is 5 requests", "The limit is 5k requests"),
        ("Retry once on failure", "Retry twice on failure"),
        ("The count must be >= 5", "The count must be <= 5"),
        ("Skip rows where status == active", "Skip rows where status != active"),
        ("Scale the pool up at night", "Scale the pool down at night"),
        ("Tests go inside the package", "Tests go outside the package"),
        ("Keep the pool under 100", "Keep the pool over 100"),
        ("Clean up with git branch -d", "Clean up with git branch -D"),
        ("Der Cache ist geteilt", "Der Cache ist nicht geteilt"),
        ("服务器需要重启", "服务器不需要重启"),
    ],
)
def test_conflicts(a, b):
    assert verdicts(a, b) == {Likeness.CONFLICT}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The timeout is 30 seconds", "The timeout is thirty seconds"),
        ("The limit is 5k rows", "The limit is 5000 rows"),
        ("The limit is 1,000 rows", "The limit is 1000 rows"),
        ("The timeout is 30s", "The timeout is 30 seconds, with 3 retries"),
        ("Do not commit secrets", "Secrets must never be committed"),
        ("Use uv, not pip", "Use uv instead of pip"),
        ("ALWAYS lint before a push", "Lint before a push"),
        ("Don't forget to run the tests", "Run the tests"),
        ("The db is backed up nightly", "Every night the database is backed up"),
    ],
)
def test_rewordings(a, b):
    assert verdicts(a, b) == {Likeness.COMPATIBLE}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The staging database is on port 5432", "The production database is on port 6432"),
        ("Alice reviews the schema changes", "Bob reviews the schema changes"),
        ("The billing service logs to Loki", "The search service logs to Loki"),
        ("Alice owns the billing service", "The billing service is owned by Bob"),
        ("Server A hosts the database", "Server B hosts the database"),
        ("EU customers are billed monthly", "We bill US customers monthly"),
        ("Backups go to the eu region", "Backups go to the us region"),
        ("Backups go to eu-west", "Backups go to us-west"),
        ("EU-based staff get a laptop", "A laptop is given to US-based staff"),
        ("Ask HR for access", "For access, ask IT"),
        ("The DE shop charges VAT", "VAT is charged by the BE shop"),
        ("Lunch is at noon", "The build is green"),
        ("alpha " * 500 + "beta", "alpha " * 500 + "gamma"),
    ],
    ids=lambda text: text[:30],
)
def test_different_subjects(a, b):
    assert verdicts(a, b) == {Likeness.DISTINCT}
