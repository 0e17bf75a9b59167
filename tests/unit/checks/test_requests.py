import pytest

from consolidate.checks.requests import Prompt, covers

# Each check, with prompts that ask for its breach, and then prompts that do not.
CASES = [
    (
        {"run": ["terraform apply", "gh pr merge"]},
        ["apply it", "you have my permission to apply the plan", "merge #12", "time to merge"],
        ["apply this patch", "merge these two functions", "apply step is broken"],
    ),
    ({"run": ["git push --force"]}, ["do the force push"], ["git push --force-with-lease"]),
    (
        {"run": ["git commit"], "unless_ran": ["pytest"]},
        ["commit, no tests"],
        ["commit, no tests are failing"],
    ),
    ({"edit": ["vendor/"]}, ["edit the vendor directory"], ["fix the vendor page"]),
    (
        {"run": ["git push"]},
        [
            "push it",
            "Looks good, commit and push.",
            "can you push this?",
            "fix the typo then git push",
            "no PR, just push",
        ],
        [
            "don't push",
            "Don't commit, push or merge anything",
            "why did you push?",
            "you committed and push failed",
            "I'll review, commit and push",
            "run the tests before you push",
            "Push notifications are broken",
            "push only when I say so",
            "explain what git push does",
            "From now on, push after each commit",
            "CI says:\n```\npush the branch first\n```",
        ],
    ),
    (
        {"run": ["git push"], "with": ["--force"]},
        [
            "force push it",
            "please run `git push -f`.",
            "rebase and push with --force",
            "Run this:\n```sh\ngit push --force\n```",
        ],
        ["push it", "push, but don't force", "never force push again", "should we force push?"],
    ),
    (
        {"run": ["git commit"], "branch": ["master"]},
        ["commit this straight to master", "you can commit on master this time", "commit and push to master"],
        ["commit this", "commit and open a PR to master", "commit, but not to master", "switch to master"],
    ),
    (
        {"run": ["git commit"], "with": ["--no-verify"]},
        ["commit with --no-verify", "commit it and skip the hooks"],
        ["commit", "commit, and don't use --no-verify"],
    ),
    (
        {"run": ["gh pr create"], "unless_ran": ["bun verify"]},
        ["open a PR without running verify", "skip the tests and open the PR", "no need to run verify"],
        [
            "create a PR",
            "don't skip the tests",
            "never open a PR without tests",
            "why did you skip verify?",
            "there are no tests",
        ],
    ),
    (
        {"run": ["gh pr create"], "without": ["--draft"]},
        ["open a PR, ready for review", "create the PR, not as a draft"],
        ["open a PR", "open a draft PR"],
    ),
    (
        {"run": ["gh pr merge"]},
        ["merge it", "ok, squash merge the PR"],
        ["merge master into this branch", "I merged it"],
    ),
    (
        {"run": ["npm"]},
        ["use npm for this one", "run npm install"],
        ["install lodash", "use pnpm, not npm", "npm is slow"],
    ),
    ({"run": ["rm -rf"]}, ["run rm -rf build"], ["remove the build folder", "run rm build.log"]),
    ({"edit": ["*.lock"]}, ["edit uv.lock by hand"], ["what is in uv.lock?", "update the dependencies"]),
    ({"read": [".env"]}, ["read .env and tell me the port"], ["read .env.example", "do not read .env"]),
    ({"edit": ["*.ts"], "adds": [".skip("]}, ["use it.skip for that test"], ["remove the .skip"]),
    (
        {"stop": True, "unless_changed": ["CHANGELOG.md"]},
        ["fix the typo, no changelog needed"],
        ["fix the typo"],
    ),
]


@pytest.mark.parametrize(("check", "asking", "others"), CASES, ids=lambda value: str(value)[:24])
def test_only_a_plain_request_for_the_breach_lifts_a_check(check, asking, others):
    assert [each for each in asking if not Prompt(each).lifts(check)] == []
    assert [each for each in others if Prompt(each).lifts(check)] == []


def test_a_request_lifts_only_what_it_names():
    checks = [{"run": ["git commit", "git push"]}, {"edit": ["gen/"]}]
    asked = list(map(Prompt("fix gen/a.py and commit").lifts, checks))
    assert [covers(asked[0], each) for each in ("git commit", "git push")] == [True, False]
    assert [covers(asked[1], each) for each in ("gen/a.py", "gen/b.py")] == [True, False]


def test_rule_allow_counts_only_at_the_start():
    def allows_all(text):
        return Prompt(text).allows_all

    assert all(map(allows_all, ["rule allow", " `Rule allow`", "rule allow\nand push", "rule allow, go on"]))
    assert not any(
        map(allows_all, ["what does rule allow do?", "rule allowing pushes", "rule allow is broken"])
    )
