"""What is known of common programs: which options take a value, which spellings are one, and which run others.

The tables are text, and only the row that is asked for is split, because the hook imports them on each call.
"""

_words = str.split

VALUE_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "git commit": "-m -F -C -c --message --file --author --date --trailer --fixup",
    "git merge": "-m -F -s -X --message",
    "git tag": "-m -F --message",
    "git stash": "-m --message",
    "git push": "-o --push-option --repo",
    "git checkout": "-b -B --orphan",
    "git switch": "-c -C --create --force-create --orphan",
    "git log": "-n -S -G --grep --author",
    "gh": "-R --repo",
    "gh pr": "-t -b -B -H -F -l -a -q --title --body --base --head --body-file --label --assignee --jq",
    "gh issue": "-t -b -F -l -a -q --title --body --body-file --label --assignee --jq",
    "npm": "-w -C --workspace --prefix --registry --loglevel",
    "pnpm": "-F -C --filter --dir",
    "yarn": "--cwd",
    "bun": "-F --filter --cwd --env-file",
    "npx": "-p --package",
    "uv": """-p --python --directory --project --with --with-requirements --group --extra --package --env-file
        --from""",
    "pip": "-i --index-url --python --proxy --cache-dir",
    "pixi": "-e --environment",
    "gradle": "-p -x --project-dir --exclude-task",
    "uvx": "-p --python --from --with",
    "poetry": "-C -P --directory --project",
    **dict.fromkeys(("conda", "mamba", "micromamba"), "-n -p --name --prefix"),
    "python": "-c -W -X",
    "cargo": "-p -Z --package --manifest-path --config --color",
    "go": "-C",
    "make": "-C -f --directory --file",
    "just": "-f -d --justfile --working-directory",
    "docker": "-H --host --context --config",
    "docker compose": "-f -p --file --project-name --profile --env-file --project-directory",
    "kubectl": "-n --namespace --context --kubeconfig --cluster -s --server --as --user",
    "helm": "-n --namespace --kube-context",
    "aws": "--profile --region --output --endpoint-url",
    "gcloud": "--project --account",
    "alembic": "-c -n -x --config",
    "sudo": "-u -g -h -p -C -D --user --group",
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "ionice": "-c -n",
    "flock": "-w",
    "timeout": "-s -k --signal --kill-after",
    "watch": "-n --interval",
    "xargs": "-I -n -P -L -d -a -s",
    "dotenv": "-e -f -c -v",
    "doppler": "-p -c --project --config",
    "bash": "-o",
    "grep": "-e -f -m -A -B -C --regexp --include --exclude --exclude-dir",
    "rg": "-e -f -m -A -B -C -g -t -T -r --regexp --glob --type",
    "sed": "-e -f --expression",
    "perl": "-e -E",
    "awk": "-F -v -f",
    "head": "-n -c",
    "tail": "-n -c",
    "cut": "-d -f -c",
    "truncate": "-s",
    "cp": "-t",
    "mv": "-t",
}

SAME_OPTIONS = {
    "git push": "-f=--force -n=--dry-run -u=--set-upstream -d=--delete",
    "git commit": "-n=--no-verify -a=--all -m=--message -s=--signoff -S=--gpg-sign -F=--file",
    "git add": "-A=--all -f=--force -u=--update -p=--patch -n=--dry-run",
    "git clean": "-f=--force -n=--dry-run",
    "git checkout": "-f=--force",
    "git switch": "-c=--create -C=--force-create -f=--force",
    "git branch": "-d=--delete -f=--force -m=--move -l=--list -a=--all -r=--remotes",
    "git config": "-l=--list",
    "git rebase": "-i=--interactive",
    "git pull": "-r=--rebase",
    "git tag": "-a=--annotate -s=--sign -d=--delete -f=--force -l=--list",
    "git worktree": "-f=--force",
    "gh pr create": "-d=--draft -B=--base -t=--title -b=--body -f=--fill -l=--label -T=--template",
    "gh pr merge": "-s=--squash -r=--rebase -m=--merge -d=--delete-branch",
    "rm": "-r=--recursive -R=--recursive -f=--force",
    "chmod": "-R=--recursive",
    "sed": "-i=--in-place",
    "npm": "-v=--version -g=--global -D=--save-dev -E=--save-exact -f=--force -w=--workspace",
    "pnpm": "-v=--version -g=--global -D=--save-dev -E=--save-exact -F=--filter -r=--recursive",
    "yarn": "-v=--version -D=--dev -E=--exact",
    "bun": "-v=--version -g=--global -d=--dev -D=--dev -E=--exact -F=--filter",
    "pip": "-V=--version -U=--upgrade -e=--editable -r=--requirement",
    "pytest": "-x=--exitfirst -q=--quiet -v=--verbose -n=--numprocesses",
    "jest": "-u=--updateSnapshot -i=--runInBand",
    "vitest": "-u=--update",
    "cargo": "-p=--package -r=--release --all=--workspace",
    "cargo publish": "-n=--dry-run",
    "make": "-n=--dry-run",
    "docker compose down": "-v=--volumes",
    "docker compose up": "-d=--detach",
    "docker run": "-d=--detach",
    "kubectl": "-n=--namespace -A=--all-namespaces",
    "kill": "-KILL=-9 -SIGKILL=-9",
}

SHORT_HELP = _words("git gh npm pnpm yarn bun pip uv poetry pytest cargo go make kubectl helm terraform tofu")
"""With these, `-h` is `--help`, and no host."""

SAME_SUBCOMMANDS = {
    "npm": "i=install add=install rm=uninstall remove=uninstall un=uninstall up=update run-script=run x=exec",
    "pnpm": "i=install rm=remove uninstall=remove up=update run-script=run",
    "bun": "i=install a=add rm=remove",
    "cargo": "b=build c=check t=test r=run",
    "git": "stage=add",
}

SAME_PROGRAMS = {
    "python3": "python",
    "py": "python",
    "pip3": "pip",
    "gmake": "make",
    "gtimeout": "timeout",
    "py.test": "pytest",
    "powershell": "pwsh",
    "gsed": "sed",
    "egrep": "grep",
    "gawk": "awk",
    "gradlew": "gradle",
    "mvnw": "mvn",
    "docker-compose": "docker compose",
}

OWN_SUBCOMMANDS = {
    "pnpm": """add audit config create dedupe deploy dlx env exec fetch import init install link list ls outdated pack
        patch prune publish rebuild remove run store unlink update version view why""",
    "yarn": """add audit cache config create dedupe dlx exec global info init install link list npm outdated pack
        publish remove run set up upgrade version why workspace workspaces""",
    "bun": "add audit build create exec info init install link outdated patch pm publish remove run test update x",
}
"""With these managers, any other word names a script, as if after `run`."""

_LAUNCHERS = (
    "sudo, doas, env, time, nice, nohup, timeout, command, builtin, exec, stdbuf, watch, xargs, caffeinate, setsid, "
    "npx, bunx, pnpx, uvx, cross-env, dotenv, corepack, npm exec, pnpm exec, pnpm dlx, pnpm run, yarn dlx, yarn exec, "
    "yarn run, bun x, bun run, uv run, poetry run, pipenv run, pipx run, pdm run, hatch run, rye run, pixi run, "
    "conda run, bundle exec, doppler run, op run, mise exec, infisical run, dotenvx run, mise x, mamba run, "
    "micromamba run, coverage run, uv tool run, devbox run, asdf exec, aws-vault exec, direnv exec, nix develop, "
    "git submodule foreach, yarn workspace, rtk, rtk proxy, flock, ionice, xvfb-run, unbuffer, arch, wsl, parallel"
)
LAUNCHERS = frozenset(_LAUNCHERS.split(", "))
"""Commands that run the rest of their words as another."""
TAKES_AN_OPERAND = ("timeout", "flock", "direnv exec", "aws-vault exec", "yarn workspace")
"""These launchers have one of their own before the command."""
ENDS_AT_DASHES = ("doppler", "op", "mise", "infisical", "dotenvx", "aws-vault")

SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "fish")
SCRIPT_OPTIONS = {"pwsh": "-command -c", "cmd": "/c", "su": "-c", "nix-shell": "--run --command"}
"""After these, the rest is a command line."""
INTERPRETERS = (*SHELLS, "python", "node", "ruby", "php", "tsx", "source", ".")
"""Their first argument is a script, which counts as run."""

MANY_TARGETS = ("make", "gradle", "mvn", "rake")
"""`make lint test` is both `make lint` and `make test`."""

ONE_DASH_OPTIONS = _words("find go gofmt terraform tofu java xcodebuild kill mvn gcc ffmpeg")
"""With these, `-race` is one option and not four."""

_REGISTRY = "view info show search list ls why outdated help whoami"
LOOK_UPS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), f"{_REGISTRY} v explain root prefix"),
    **dict.fromkeys(("pip", "poetry", "conda", "brew", "apt", "gem"), f"{_REGISTRY} index"),
    "git stash": "list show",
    "git worktree": "list",
    "git tag": "--list --contains --points-at --sort",
    "git branch": "--list --show-current --contains --merged --all --remotes",
    "git config": "--list --get --get-all --get-regexp get list",
    "git rebase": "--show-current-patch",
}
"""The words with which a command only looks something up."""

_PRINTERS = _words("cat head tail less more bat nl tac cut sort uniq diff strings")
FILTERS = ("grep", "rg", "ag", "sed", "awk", "perl", "jq", "yq")
"""Their first operand is a pattern or a script, unless an option gives that."""
CHANGERS = ("rm", "unlink", "mv", "tee", "touch", "truncate", "shred", "sponge")
COPIERS = ("cp", "ln", "mv", "rsync")
READERS = frozenset((*_PRINTERS, *FILTERS, "xxd", "od", "hexdump", "base64", "source", "cp", "Get-Content"))
WRITERS = frozenset((*CHANGERS, *COPIERS, "sed", "perl", "yq", "dd"))


def usual_name(path: str) -> str:
    name = path.rpartition("/")[2].rpartition("\\")[2]
    name = name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name
    name = name.rpartition("@")[0] or name
    name = name.partition(".")[0] if name.startswith(("python3.", "pip3.")) else name
    return SAME_PROGRAMS.get(name, name)


def pairs(table: dict[str, str], key: str) -> dict[str, str]:
    """Return a row of `SAME_OPTIONS` or `SAME_SUBCOMMANDS`, from each spelling to the usual one."""
    return dict(pair.split("=") for pair in table.get(key, "").split())
