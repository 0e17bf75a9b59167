"""A person's first months with the product, which leave something of every kind in the store."""

import json
from datetime import UTC, datetime, timedelta

ACCEPTED = "Always use uv to install packages, never pip"
REJECTED = "Never use floats for money, store prices as integer cents"
OPEN = "Always write commit messages in the imperative mood"
ALSO_OPEN = "Never edit the generated protobuf files by hand"
DRAFTED = "Keep the changelog current."
MISSING = "Give every picture a caption."
IGNORED = "Never publish a post without a summary line"
FORGOTTEN = "zanzibar"
ASKED_IN = "asked"

RULES = """\
rule(tests, check, 'Add a test for every fix.').
applies(tests) :- request(fix).
"""
WIDE_RULE = """\
rule(wide, check, 'Mind the readers.').
applies(wide) :- true.
"""
ALIKE = (
    "The mail relay throttles bulk newsletters during the busy morning hours",
    "Our warehouse scanner needs charging at the dock beside the loading bay",
)
CHORES = (
    "Fix the crash in the basket page",
    "Install the requests package",
    "The changelog lacks this entry again",
    "Explain how the checkout works",
    "Rename the invoice module",
    "Where is the tax rate computed?",
)


def day(number):
    return datetime(2026, 1, number, 10, tzinfo=UTC)


def one(rows, **wanted):
    [found] = [row for row in rows if wanted.items() <= row.items()]
    return found


def candidate(version, text):
    [found] = [each for each in version("candidates", "--all") if each["evidence"][0]["quote"] == text]
    return found


def waiting(version, label):
    return version("issues", "list", "--agent", "person", "--status", "open", "--label", label)


def live(version):
    """Live through it with one version, on an empty machine."""
    version.machine.clear()
    for chapter in (_talk, _judge, _draft, _teach, _rewrite, _remember, _neglect, _leave):
        chapter(version, version.machine)


def _talk(version, machine):
    machine.store.mkdir(mode=0o700)
    settings = "[queue]\nrate_limit = 0\n[schedule]\nquestions_per_day = 3\n"
    (machine.store / "config.toml").write_text(settings)
    (machine.shop / "AGENTS.md").write_bytes("# Shop\r\n\r\nCafé orders.\r\n".encode())
    (machine.shop / "CLAUDE.md").write_text("@AGENTS.md\n")
    for number in range(1, 5):
        for place, text in enumerate((ACCEPTED, REJECTED, OPEN, ALSO_OPEN, *CHORES)):
            machine.type(f"shop-{number}-{place}", text, day(5 * number + place % 5))
        for part in range(8):
            machine.type(f"blog-{number}", f"Look at post {number}{part} for me", day(number), machine.blog)
    machine.type("secret", f"The client is called {FORGOTTEN}, look them up", day(5))
    machine.type("private", "Draft my letter of resignation", day(6))
    version("run", "--all")
    version("forget", "phrase", FORGOTTEN, "--yes")
    version("forget", "session", "private", "--yes")


def _judge(version, machine):
    version("accept", candidate(version, ACCEPTED)["id"])
    version("reject", candidate(version, REJECTED)["id"])
    version("reject", candidate(version, OPEN)["id"])
    version("reopen", candidate(version, OPEN)["id"])


def _draft(version, machine):
    packet = version("draft", "next")
    rules = [
        {"rule": rule, "evidence": [each["n"] for each in packet["messages"] if word in each["text"]]}
        for rule, word in ((DRAFTED, "changelog"), (OPEN, "imperative"), (ALSO_OPEN, "protobuf"))
    ]
    version("draft", "submit", packet["issue"], stdin=json.dumps({"rules": rules}))


def _teach(version, machine):
    version("teach", "Answer in British English.", "--user")
    version("teach", "Run the server on port 8123.", "--personal")
    version("teach", "Sort the imports.")
    version("teach", "Sort the imports.", "--personal")
    version("reword", version("teach", "Store timestamps in UTC.")["id"], "Store every timestamp in UTC.")
    version("retire", version("teach", "Indent with tabs.")["id"])
    back = version("teach", "Open pull requests as drafts.")["id"]
    version("retire", back)
    version("restore", back)


def _rewrite(version, machine):
    version("facts", "add", "billing service", "repository", "acme/ledger", "--source", "the wiki")
    version("facts", "add", "billing service", "host", "pci-3.internal", "--private")
    for facts in (machine.store / "rules").rglob("facts.pl"):
        facts.with_name("team.pl").write_text(RULES)
    version("rules", "check")
    version("remind", candidate(version, ACCEPTED)["id"])
    version("rewrite", "gate")
    version("rewrite", "mode", "apply")
    version("rewrite", "--session", "earlier", stdin="Fix the rounding in the billing service")


def _remember(version, machine):
    for _ in range(2):
        version("remember", "The staging database is restored every night", "--entity", "Postgres")
    version("remember", "Postgres backups go to the cold bucket", "--entity", "Postgres", "--tag", "db")
    for seconds in (30, 60):
        version("remember", f"The gateway gives up after {seconds} seconds", "--key", "gateway")
    for note in ("Invoices are kept for {} years in the archive", "The cache holds {} entries per tenant"):
        for number in (7, 10):
            version("remember", note.format(number))
    # Nine alike are too many to merge unasked.
    for words in map(str.split, ALIKE):
        for comma in range(1, 9):
            version("remember", f"{' '.join(words[:comma])}, {' '.join(words[comma:])}")
        version("remember", f"{' '.join(words)} anyway")
    version("memories", "archive", version("remember", "The office moved to the harbour")["id"])
    row = {"id": "imported", "content": "Couriers collect parcels at noon", "meta": {"tags": ["post"]}}
    (machine.home / "memories.jsonl").write_text(json.dumps(row) + "\n")
    version("import", machine.home / "memories.jsonl")
    (machine.shop / "handbook.md").write_text("# Refunds\n\nRefunds take 30 days.\n")
    version("ingest", machine.shop / "handbook.md")
    for query, correction in (("how long do refunds take", "Refunds take 14 days."), ("parcels", "At two.")):
        version("feedback", version("search", query)["answer_id"], "down", "--correction", correction)
    version("run", "--all")
    questions = version("memories", "questions")
    for kind, choice in (("contradiction", "newer"), ("merge", "yes"), ("correction", "yes")):
        first = next(each for each in questions if each["kind"] == kind)
        version("memories", "answer", first["issue"], choice)


def _neglect(version, machine):
    """In the blog, a lesson loses its line, another is ignored, and a rule fires on every prompt."""
    version("teach", MISSING, folder=machine.blog)
    version("teach", IGNORED, folder=machine.blog)
    for path in machine.blog.glob("*.md"):
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(line for line in lines if MISSING not in line))
    for number in range(1, 5):
        machine.type(f"later-{number}", IGNORED, datetime.now(UTC) + timedelta(minutes=number), machine.blog)
    version("facts", "add", "the theme", "path", "themes/plain", folder=machine.blog)
    for facts in (machine.store / "rules").glob("*blog*/facts.pl"):
        facts.with_name("wide.pl").write_text(WIDE_RULE)
    version("run", "--all")


def _leave(version, machine):
    """Work is left in the queue, a question is left unanswered, and the coding tool clears its transcripts."""
    version.request("script", UNFINISHED_WORK)
    (machine.home / "broken.jsonl").write_text("This is no transcript.\n")
    version("run", "moment-extractor", "--source", machine.home / "broken.jsonl", code=1)
    for path in machine.transcript("any").parent.iterdir():
        path.unlink()
    version("run", "--all")
    transcript = str(machine.transcript(ASKED_IN))
    assert version.hook("SessionStart", ASKED_IN, source="startup", transcript_path=transcript)


UNFINISHED_WORK = """
from consolidate import ConsolidationAgent, Work, Workspace

class Courier(ConsolidationAgent):
    name = "courier"

    def scan(self):
        yield Work(agent=self.name, item="parcel")

    def process_item(self, work):
        raise OSError("Nobody is in.")

with Workspace.open(project=".") as workspace:
    workspace.run(Courier)
"""
