import pytest

from consolidate.errors import TargetError
from consolidate.lessons.files.block import BEGIN, END
from consolidate.lessons.files.instructions import keep_untracked
from consolidate.lessons.files.sites import Site
from consolidate.system.files import write_file
from support.command import consolidate
from support.worktrees import git, lay_out, repository

CLAUDE, CODEX, GEMINI, OPENCODE = (
    {".claude/": ""},
    {".codex/": ""},
    {".gemini/": ""},
    {".config/opencode/": ""},
)
CURSOR, COPILOT, AIDER = {".cursor/": ""}, {".copilot/": ""}, {".aider/": ""}
BOTH = {"AGENTS.md": "a", "CLAUDE.md": "c"}
NEW_CLAUDE = "Claude Code (2.1.277 or later)"


@pytest.fixture
def choose(home):
    def choose(tools, files, *, personal=False, env=None):
        lay_out(home, tools)
        shop = repository(home / "shop", files)
        site = Site(str(shop), home, env or {})
        return site.describe(site.choose(personal=personal))[0]

    return choose


@pytest.mark.parametrize(
    ("tools", "files", "name", "loaded_by"),
    [
        (CLAUDE | CODEX, {}, "AGENTS.md", [NEW_CLAUDE, "Codex"]),
        ({".claude/CLAUDE.md": "mine"}, {}, "AGENTS.md", [NEW_CLAUDE]),
        ({}, {}, "AGENTS.md", [NEW_CLAUDE, "Codex", "opencode", "Cursor", "Copilot"]),
        ({}, {"CLAUDE.md": "c"}, "CLAUDE.md", ["Claude Code"]),
        (CLAUDE | OPENCODE, {"CLAUDE.md": "c"}, "CLAUDE.md", ["Claude Code", "opencode"]),
        (CLAUDE, {".claude/CLAUDE.md": "c"}, ".claude/CLAUDE.md", ["Claude Code"]),
        (CLAUDE, BOTH, "CLAUDE.md", ["Claude Code"]),
        (CLAUDE, BOTH | {"CLAUDE.md": "`@AGENTS.md`\n```\n@AGENTS.md\n```"}, "CLAUDE.md", ["Claude Code"]),
        (CLAUDE, BOTH | {"CLAUDE.md": "See @AGENTS.md."}, "AGENTS.md", ["Claude Code"]),
        (
            CLAUDE,
            BOTH | {"CLAUDE.md": "@d/x.md", "d/x.md": "@../AGENTS.md @x.md"},
            "AGENTS.md",
            ["Claude Code"],
        ),
        (CLAUDE | CODEX, BOTH | {"CLAUDE.md": "-> AGENTS.md"}, "AGENTS.md", ["Claude Code", "Codex"]),
        (CLAUDE | CODEX, BOTH | {"AGENTS.md": "-> CLAUDE.md"}, "CLAUDE.md", ["Claude Code", "Codex"]),
        (CODEX, {"CLAUDE.md": "c"}, "AGENTS.md", ["Codex"]),
        (CODEX, BOTH | {"AGENTS.override.md": "o"}, "AGENTS.override.md", ["Codex"]),
        (
            {".codex/config.toml": 'project_doc_fallback_filenames = ["CLAUDE.md"]'},
            {"CLAUDE.md": "c"},
            "CLAUDE.md",
            ["Codex"],
        ),
        ({".codex/config.toml": "[broken"}, {}, "AGENTS.md", ["Codex"]),
        (CLAUDE | {"CLAUDE.md": "above"}, {}, "CLAUDE.md", ["Claude Code"]),
        (CLAUDE, BOTH | {"CLAUDE.md": "AGENTS.md"}, ".claude/rules/consolidate.md", ["Claude Code"]),
        (CODEX, BOTH | {"CLAUDE.md": f"{BEGIN}\n{END}\n"}, "AGENTS.md", ["Codex"]),
        ({}, BOTH | {"CLAUDE.md": f"{BEGIN}\n{END}\n"}, "CLAUDE.md", ["Claude Code"]),
        (GEMINI, {}, "GEMINI.md", ["Gemini CLI"]),
        (GEMINI, BOTH | {"GEMINI.md": "g"}, "GEMINI.md", ["Gemini CLI"]),
        (GEMINI, BOTH | {"GEMINI.md": "@./AGENTS.md"}, "AGENTS.md", ["Gemini CLI"]),
        (
            {".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md",]}} // mine'},
            {},
            "AGENTS.md",
            ["Gemini CLI"],
        ),
        (COPILOT, {".github/copilot-instructions.md": "c"}, ".github/copilot-instructions.md", ["Copilot"]),
        (CURSOR, {".cursor/rules/consolidate.mdc": ""}, ".cursor/rules/consolidate.mdc", ["Cursor"]),
        (AIDER, {".aider.conf.yml": "read:\n  - AGENTS.md\n"}, "AGENTS.md", ["aider"]),
    ],
)
def test_the_shared_file_is_one_that_their_tools_load(choose, home, tools, files, name, loaded_by):
    target = choose(tools, files)
    assert (target.path, list(target.loaded_by), target.warnings) == (home / "shop" / name, loaded_by, ())


@pytest.mark.parametrize(
    ("tools", "files", "name", "warning"),
    [
        (CLAUDE | CODEX, BOTH, "AGENTS.md", "Claude Code will not load AGENTS.md. Add the line `@AGENTS.md`"),
        (CLAUDE | CODEX, {"CLAUDE.md": "c"}, "CLAUDE.md", "project_doc_fallback_filenames"),
        (
            CODEX,
            {"AGENTS.override.md": "", ".gitignore": "*.override.md"},
            "AGENTS.md",
            "only AGENTS.override.md",
        ),
        (CODEX | GEMINI, {}, "AGENTS.md", "Add the line `@./AGENTS.md` to GEMINI.md"),
        (AIDER, {".aider.conf.yml": "#read: AGENTS.md"}, "AGENTS.md", "`read: AGENTS.md`"),
        (CODEX, {"AGENTS.md": "x" * 33_000}, "AGENTS.md", "the end is cut off"),
        (
            {".codex/AGENTS.md": "x" * 20_000},
            {"AGENTS.md": "x" * 30_000},
            "AGENTS.md",
            "will soon be cut off",
        ),
        (
            {".codex/config.toml": "project_doc_max_bytes = 9"},
            {"AGENTS.md": "x" * 10},
            "AGENTS.md",
            "reads 9 bytes",
        ),
        (CLAUDE, {"CLAUDE.md": "x\n" * 200}, "CLAUDE.md", "has 200 lines"),
        (CLAUDE, {"CLAUDE.md": "x" * (4 * 2**20 + 1)}, "CLAUDE.md", "skips it"),
        (CURSOR, {"AGENTS.md": "x\n" * 500}, "AGENTS.md", "fewer than 500"),
        (CODEX, {"AGENTS.md": "a\0b\0"}, "AGENTS.md", "not in UTF-8"),
    ],
)
def test_a_tool_that_will_miss_the_rule_is_named(choose, home, tools, files, name, warning):
    target = choose(tools, files)
    assert target.path == home / "shop" / name
    assert len(target.warnings) == 1
    assert warning in target.warnings[0]


@pytest.mark.parametrize("spelled", ["{home}/other", "~/other"])
def test_a_tools_folder_may_be_elsewhere(choose, home, spelled):
    assert choose(
        {"other/": "", ".gemini/": ""}, {}, env={"CODEX_HOME": spelled.format(home=home)}
    ).loaded_by == ("Codex",)


@pytest.mark.parametrize("destination", ["../elsewhere.md", ".git/config"])
def test_a_link_out_of_the_project_is_refused(choose, destination):
    with pytest.raises(TargetError, match="Replace the link"):
        choose(CODEX, {"AGENTS.md": f"-> {destination}"})


def test_a_missing_project_folder_is_never_made(home):
    with pytest.raises(TargetError, match="does not exist"):
        Site(str(home / "gone"), home, {}).choose(personal=False)


@pytest.mark.parametrize(
    ("tools", "name"),
    [
        (CLAUDE, ".claude/rules/consolidate.local.md"),
        (CURSOR, ".cursor/rules/consolidate.local.mdc"),
        (COPILOT, ".github/instructions/consolidate.local.instructions.md"),
        (
            {".config/opencode/opencode.json": '{"instructions": [".claude/rules/**/*.md"]}'},
            ".claude/rules/consolidate.local.md",
        ),
    ],
)
def test_the_personal_file_leaves_the_shared_one_on(choose, home, tools, name):
    target = choose(tools, {"AGENTS.md": "a"}, personal=True)
    assert (target.path, len(target.loaded_by), target.warnings) == (home / "shop" / name, 1, ())
    lay_out(home / "shop", {name: "mine"})
    assert Site(str(home / "shop"), home, {}).describe([home / "shop/AGENTS.md"])[0].warnings == ()


def test_a_tracked_file_is_not_personal(home):
    shop = repository(home / "shop", {".claude/rules/consolidate.local.md": "x"})
    assert "git rm --cached" in consolidate("teach", "Use uv", "--personal", "--project", shop, code=1).err


def test_a_file_is_kept_untracked_in_every_worktree(home):
    main, name = repository(home / "shop"), "my [own] rules.md"
    git(main, "worktree", "add", "-q", home / "fix")
    (main / ".git/info/exclude").write_text("*.log")
    [change] = keep_untracked([home / "fix" / name, main / name])
    write_file(change)
    for folder in (main, home / "fix"):
        lay_out(folder, {name: "x", "a.log": "x"})
        assert git(folder, "status", "--porcelain") == ""
        assert keep_untracked([folder / name]) == []


def test_outside_a_repository_nothing_needs_hiding(home):
    assert keep_untracked([home / "rules.md"]) == []
