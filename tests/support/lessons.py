"""Teaching rules through the command line, and looking at where they went."""

from consolidate.lessons.files.block import read_block
from support.command import ask, consolidate
from support.world import said, write_rows


def teach(rule, *options):
    return ask("teach", rule, *options)["id"]


def rules_in(path):
    return list(read_block(path.read_bytes(), path).values()) if path.exists() else []


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def sync(code=0):
    return consolidate("run", "lesson-writer", code=code)


def lesson(key, *options):
    return next(each for each in ask("lessons", *options) if each["id"] == key)


def missing_line_questions():
    found = ask("issues", "list", "--agent", "person")
    return [each for each in found if "missing-line" in each["labels"] and each["status"] == "open"]


def candidate_for(project, rule):
    """Say a rule in three sessions of a project, and return the id of its candidate."""
    known = {each["id"] for each in ask("candidates", "--project", project)}
    rows = [row | {"session": f"{project.name}-{len(rule)}-{row['session']}"} for row in said(rule)]
    log = write_rows(project.parent / "logs" / f"{project.name}-{len(rule)}.jsonl", rows)
    consolidate("run", "--all", "--source", log, "--project", project)
    return next(
        (each["id"] for each in ask("candidates", "--project", project) if each["id"] not in known), None
    )
