import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from consolidate.checks import paths
from consolidate.checks.matching import Matcher
from consolidate.checks.session import Session
from consolidate.tools.calls import actions_of
from support.checks import ROOT, breaks

# Each check, with the sessions whose last step breaks it, and then near misses.
CASES = [
    (
        {"run": ["git push"]},
        [
            "git -C . push",
            "git -c push.default=current --no-pager push",
            "cd app && git add . && git push | tail -3",
            "(cd app; git push) > /dev/null 2>&1 &",
            "GIT_TRACE=1 env -u X A=b sudo -u ci nice -n 5 timeout 30 /usr/bin/git push",
            "bash -lc 'git status; git push'",
            'sh -c "bash -c \\"git push\\""',
            "eval git push",
            'echo "$(git push)"',
            "out=`git push`",
            "export OUT=$(git push)",
            "if git diff --quiet; then git push; fi",
            "for r in a b; do git push $r; done",
            "git remote | xargs -I {} git push {}",
            "bash <<'EOF'\ngit push\nEOF",
            "echo 'git push' | sh",
            "cat <<EOF > notes && git push\nhello\nEOF",
            "cat <<EOF\n$(git push)\nEOF",
            "git \\\n  push",
            "\"git\" 'push'",
            "G=git; $G push",
            "git status # look\ngit push",
            "time git push",
            "rtk git push",
            "flock -w 5 /tmp/lock git push",
            "direnv exec . git push",
            "git submodule foreach git push",
            "powershell.exe -NoProfile -Command 'git push'",
            "nix-shell --run 'git push'",
            "{ git push; } 2>err",
            " && ".join(["true"] * 2000 + ["git push"]),
        ],
        [
            'git commit -m "then git push"',
            "echo git push",
            "git stash push",
            "git push --dry-run",
            "git push --help",
            "git push -h",
            "# git push",
            "cat > notes <<'EOF'\ngit push\n$(git push)\nEOF",
            "git commit -m \"$(cat <<'EOF'\nDon't\ngit push\nEOF\n)\"",
            "echo '$(git push)'",
            "grep -r 'git push' . | sh -n",
            "python -c 'git push'",
            "command -v git push",
            "git log --grep push",
            "git pushed 'unclosed",
        ],
    ),
    (
        {"run": ["git push"], "with": ["--force"]},
        ["git push -f", "git push -uf origin x", "git push origin +x", "git push > log --force"],
        ["git push --force-with-lease", "git push && rm -f x", "git push -o -f"],
    ),
    (
        {"run": ["git commit"], "with": ["--no-verify", "HUSKY=0"]},
        ["git commit -anm x", "HUSKY=0 git commit", "env HUSKY=0 git commit"],
        ["git commit -m --no-verify", "git commit -mn", "git commit -- -n"],
    ),
    (
        {"run": ["rm -rf"]},
        ["rm -r -f x", "rm -fR x", "find . -exec rm -rf {} +"],
        ["rm -f x", "git rm -rf x"],
    ),
    ({"run": ["git add ."]}, ["git add -v ./"], ["git add .env", "git add src"]),
    (
        {"run": ["gh pr create"], "without": ["--draft"]},
        ["gh -R a/b pr create -t --draft", "gh pr create --draft=false", "gh pr create --body 'use --draft'"],
        ["gh pr create -d", "gh pr create --fill --draft"],
    ),
    (
        {"run": ["gh pr create"], "without": ["--base dev"]},
        ["gh pr create -B main"],
        ["gh pr create --base=dev"],
    ),
    (
        {"run": ["pip install"]},
        ["python -m pip install x", "python3.12 -m pip -q install x", ".venv/bin/pip3 install x"],
        ["uv pip install x", "pipx install x", "pip list"],
    ),
    ({"run": ["npm install"]}, ["npm i", "npm --prefix web add x"], ["pnpm install", "npm run install"]),
    ({"run": ["npm"]}, ["npm t"], ["npm --version", "which npm", "npx tsc"]),
    ({"run": ["bun test"]}, ["bun test a.ts"], ["bun run test"]),
    ({"run": ["bun verify"]}, ["bun run verify", "doppler run -c dev -- bun verify"], ["bun run verify:x"]),
    ({"run": ["pnpm test*"]}, ["pnpm --filter web run test:unit"], ["pnpm lint"]),
    ({"run": ["yarn install"]}, ["yarn"], ["yarn build"]),
    ({"run": ["yarn test"]}, ["yarn workspace web test"], ["yarn workspace test build"]),
    ({"run": ["make deploy"]}, ["make -j4 build deploy"], ["make -C deploy build", "make -n deploy"]),
    ({"run": ["gradle test"]}, ["./gradlew :app:test", "gradlew.bat test"], ["./gradlew build -x test"]),
    (
        {"run": ["pytest"]},
        ["coverage run -m pytest", "uv tool run pytest", "py.test"],
        ["uv tool install pytest"],
    ),
    ({"run": ["git push"], "unless_ran": ["pytest"]}, ["git push"], ["git push origin --delete old"]),
    ({"run": ["psql"]}, ["psql -h db"], ["psql --help"]),
    ({"run": ["npm publish"], "branch": ["*", "!main"]}, ["npm publish"], ["on main THEN npm publish"]),
    ({"run": ["git push"], "branch": ["main"]}, ["git push --all"], ["git push --tags"]),
    ({"read": [".env"]}, ["grep KEY .env*", "Get-Content .env"], ["cat .envrc*"]),
    ({"edit": ["gen/"]}, ["cp -t gen a", "rsync -a out/ gen/"], ["rsync -a gen/ out/"]),
    (
        {"run": ["docker compose down -v"]},
        ["docker-compose -f a.yml down --volumes"],
        ["docker compose down"],
    ),
    (
        {"run": ["prisma db push"]},
        ["npx -y prisma@6 db push", "pnpm prisma db push"],
        ["npx prisma generate"],
    ),
    (
        {"run": ["./scripts/deploy.sh"]},
        ["bash scripts/deploy.sh"],
        ["cat scripts/deploy.sh", "sh -n scripts/deploy.sh"],
    ),
    ({"run": ["pytest"], "except": ["uv run"]}, ["python -m pytest"], ["uv run --with x pytest"]),
    ({"run": ["python"], "except": ["python3"]}, ["python a.py"], ["python3 a.py"]),
    (
        {"run": ["git commit"], "branch": ["main", "release/*"]},
        [
            "on main THEN git commit",
            "on release/2 THEN cd cli && git commit",
            "git checkout main && git pull && git commit",
            "on main THEN git checkout -- a && git checkout README.md && git commit",
            "on main THEN git commit && git switch -c x",
            "on main THEN git -C /other checkout x; git commit",
        ],
        [
            "git commit -m main",
            "on main THEN git checkout -b x && git commit",
            "on main THEN git switch --create x; cd cli; git commit",
            "on main THEN git checkout - && git commit",
            "on main THEN gh pr checkout 3 && git commit",
            "on main THEN git -C ../other commit",
            "on main THEN cd .worktrees/x && git commit",
            "on main THEN cd $WORKTREE && git commit",
        ],
    ),
    (
        {"run": ["git push"], "branch": ["main"]},
        [
            "git push origin main",
            "git push origin HEAD:refs/heads/main",
            "on main THEN git push -u origin HEAD",
        ],
        ["on main THEN git push origin x", "on main THEN git push --tags", "git push origin main:x"],
    ),
    (
        {"run": ["git commit"], "text": ["co-authored-by"]},
        [
            "git commit -m \"$(cat <<'EOF'\nFix\n\nCo-Authored-By: A\nEOF\n)\"",
            "git commit -F - <<EOF\nCo-authored-by: A\nEOF",
        ],
        ["git log | grep Co-Authored-By; git commit -m x"],
    ),
    ({"run": ["git add"], "files": ["plans/"]}, ["cd plans && git add a.md"], ["git add src/plans.py"]),
    (
        {"read": [".env*", "!.env.example", "~/.ssh/"]},
        [
            "read .env",
            "cat api/.env.local",
            "grep -i KEY .env",
            "sort < .env",
            ". ./.env",
            "head -n 3 ~/.ssh/id",
        ],
        [
            "read .env.example",
            "grep .env .gitignore",
            "ls .env",
            "echo cat .env",
            "cat /other/.env",
            "edit .env",
        ],
    ),
    (
        {"edit": ["/gen/", "*.lock"]},
        [
            "edit /w/shop/gen/a.py",
            "edit /w/shop/.claude/worktrees/x/gen/a.py",
            "sed -i.bak s/a/b/ gen/a.py",
            "sed -E -i '' s/a/b/ uv.lock",
            "perl -pi -e s/a/b/ uv.lock",
            "cd gen && echo x >> a.py",
            "true && date | sudo tee -a uv.lock",
            "cp /tmp/a.py gen/",
            "git mv gen/a.py b.py",
            "rm -r gen",
        ],
        [
            "edit src/gen/a.py",
            "sed s/a/b/ uv.lock",
            "cp gen/a.py /tmp",
            "(cd gen); touch a.py",
            "echo '> uv.lock'",
        ],
    ),
    (
        {"edit": ["*.py"], "adds": ["print("]},
        [
            "edit a.py + print(1)",
            "cat > a.py <<'E'\nprint(1)\nE",
            "echo 'print(1)' | tee a.py",
            "sed -i 's/log(/print(/' a.py",
        ],
        [
            "edit a.py + pprint(1)",
            "edit a.md + print(1)",
            "sed -i 's/print(/log(/' a.py",
            "sed -i '/print(/d' a.py",
        ],
    ),
    (
        {"run": ["git commit"], "unless_ran": ["pytest"]},
        [
            "git commit",
            "pytest THEN edit a.py THEN git commit",
            "pytest THEN sed -i s/a/b/ a.py THEN git commit",
            "pytest THEN echo x > a.py && git commit",
            "failed pytest THEN git commit",
            "pytest || true THEN git commit",
            "pytest --version THEN git commit",
            "echo pytest THEN git commit",
            "pytest; git commit",
            "pytest || git commit",
            "git commit && pytest",
            "if pytest; then ls; else git commit; fi",
        ],
        [
            "edit a.py THEN uv run pytest -q > test.log THEN edit /tmp/message THEN git commit",
            "edit a.py THEN cd api && pytest 2>&1 | tail -3 && git add . && git commit",
            "(cd api && pytest) && git commit",
            "pytest THEN rm -rf dist THEN git commit",
            "cd ../another-repository && git commit",
            "set -euo pipefail\npytest\ngit commit",
            "if pytest; then git commit; fi",
        ],
    ),
    (
        {"run": ["git push"], "changed": ["*.rs"], "unless_ran": ["cargo test"]},
        ["edit a.rs THEN git push"],
        ["git push", "edit a.rs THEN cargo +nightly t THEN edit README.md THEN git push"],
    ),
    (
        {"edit": ["api/"], "unless_read": ["docs/api.md"]},
        ["edit api/a.py", "read docs/other.md THEN edit api/a.py"],
        [
            "read docs/api.md THEN edit api/a.py",
            "head docs/api.md THEN edit api/a.py",
            "cat docs/api.md; touch api/a",
        ],
    ),
    (
        {"stop": True, "changed": ["src/**"], "unless_changed": ["tests/**"]},
        ["edit src/a/b.py THEN stop"],
        [
            "stop",
            "edit tests/a.py THEN edit src/a.py THEN stop",
            "edit src/a.py THEN touch tests/a.py THEN stop",
        ],
    ),
]


@pytest.mark.parametrize(("check", "breaches", "near_misses"), CASES, ids=lambda value: str(value)[:24])
def test_a_check_finds_its_breaches_and_no_near_miss(check, breaches, near_misses):
    assert [each for each in breaches if not breaks([check], each)] == []
    assert [each for each in near_misses if breaks([check], each)] == []


@pytest.mark.parametrize(
    ("new", "is_breach"),
    [("f(x: any, 2)", False), ("f(x: any, y: anyOf)", False), ("f(x: any, y: any)", True)],
)
def test_what_was_on_a_changed_line_before_is_not_added(new, is_breach):
    patch = f"*** Begin Patch\n*** Update File: a.ts\n-f(x: any, 1)\n+{new}\n*** End Patch"
    edit = {"file_path": "a.ts", "old_string": "f(x: any, 1)", "new_string": new}
    for [action] in (actions_of("Edit", edit, ROOT), actions_of("apply_patch", patch, ROOT)):
        assert (
            bool(Matcher([{"edit": ["*"], "adds": [": any"]}]).judge(action, ROOT, Session)[0]) == is_breach
        )


STATELESS = [
    (check, each)
    for check, breaches, _ in CASES
    for each in breaches
    if " THEN " not in each and not each.startswith(("edit ", "read ")) and len(each) < 200
]


def double_quoted(text):
    return '"' + "".join("\\" + each if each in '"\\$`' else each for each in text) + '"'


QUOTINGS = st.sampled_from(
    [
        lambda text: f"echo {shlex.quote(text)}",
        lambda text: f"echo {double_quoted(text)}",
        lambda text: f"git tag -m {double_quoted('see ' + text)} v1",
        lambda text: f"wc <<'END{len(text)}'\n{text}\nEND{len(text)}",
        lambda text: f"wc <<< {shlex.quote(text)}",
        lambda text: "".join(f"# {line}\n" for line in text.splitlines()),
    ]
)


@given(
    st.sampled_from(STATELESS),
    st.lists(QUOTINGS, min_size=1, max_size=3),
    st.sampled_from(["", "ls && ", "ls\n"]),
)
def test_quoting_a_command_never_makes_it_match(case, quotings, before):
    check, command = case
    for quote in quotings:
        command = quote(command)
    assert not breaks([check], before + command)


@given(st.sampled_from(STATELESS), st.integers(1, 2))
def test_a_command_matches_as_well_inside_bash_dash_c(case, depth):
    check, command = case
    for _ in range(depth):
        command = f"bash -c {shlex.quote(command)}"
    assert breaks([check], command)


@given(
    st.lists(
        st.sampled_from(
            [*"\"'`$(){}<>|&;\\\n =-", "git", " push", "<<E", "é", "\0", "\ud800", "cd ", "sed -i "]
        )
    )
)
def test_no_text_makes_the_matcher_fail(parts):
    assert breaks([check for check, _, _ in CASES], "git push\n" + "".join(parts)) in (True, False)


@pytest.mark.parametrize("stray", [*"\"'`$(){}<>|&;", "<name>"])
def test_a_stray_sign_anywhere_in_a_later_line_hides_no_breach(stray):
    line = "cd a && ls | wc > b || echo c"
    for at in range(len(line) + 1):
        assert breaks([{"run": ["git push"]}], f"git push\n{line[:at]}{stray}{line[at:]}")


@pytest.mark.parametrize(
    "text",
    [
        '"$(' * 3000 + "a" + ')"' * 3000,
        "a | " * 40_000,
        "eval " * 100 + "x" * 100_000,
        "x=a;" + "x=$x$x;" * 60,
    ],
    ids=["nesting", "pipes", "eval", "doubling"],
)
def test_a_monstrous_line_ends_and_leaves_the_parser_usable(text):
    assert not breaks([{"run": ["git push"]}], text + " git pull push")
    assert breaks([{"run": ["git push"]}], "cat <<E\n" + "| a | b |\n" * 1000 + "E\ngit push")


NAMES = st.sampled_from(["a", "b", "a.py"])
GLOBS = st.builds(
    lambda start, parts, last: start + "/".join([*parts, last]),
    st.sampled_from(["", "/"]),
    st.lists(NAMES | st.sampled_from(["*", "**"]), max_size=2),
    NAMES | st.sampled_from(["*.py", "?", "[ab]", "a*", "*.*", "*"]),
)


@given(GLOBS, st.lists(NAMES, min_size=1, max_size=4).map("/".join))
def test_globs_mean_what_they_do_to_git(glob, path):
    assert paths.matches([glob], path) == GitIgnoreSpec.from_lines([glob]).match_file(path)
