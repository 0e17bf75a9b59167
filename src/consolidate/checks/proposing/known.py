"""The commands, files and everyday expressions that lessons name, so that proposing needs no history."""

from consolidate.text.vocabulary import word_set

SCRIPTS = word_set(
    """test tests lint build check dev start format fmt typecheck type-check verify validate deploy release clean ci
    generate gen codegen migrate watch serve e2e coverage docs all install precommit fix preview seed publish"""
)
_PACKAGES = (
    "install i add remove uninstall update upgrade publish run exec link audit ci dlx x version pack init"
)
SUBCOMMANDS = {
    "git": """add am apply bisect branch checkout cherry-pick clean clone commit config fetch filter-branch gc init
        merge mv pull push rebase reset restore revert rm stash status submodule switch tag worktree diff log""",
    "git stash": "drop clear pop",
    "git worktree": "add remove prune",
    "gh": "pr issue release repo api run workflow secret auth",
    "gh pr": "create merge close comment review edit ready checks",
    "gh issue": "create close comment delete",
    "gh release": "create delete",
    "gh repo": "create delete",
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno", "composer", "gem"), _PACKAGES),
    **dict.fromkeys(
        ("pip", "pip3", "uv pip", "pipx", "brew", "apt", "apt-get"), "install uninstall freeze upgrade"
    ),
    **dict.fromkeys(
        ("uv", "poetry", "pdm", "pipenv", "conda", "hatch"), _PACKAGES + " sync lock pip venv build shell"
    ),
    "cargo": "add build check clean clippy doc fmt install nextest publish run test update mutants xtask bench",
    "go": "build test vet fmt get install mod run generate",
    "go mod": "tidy vendor download",
    "dotnet": "build test format run publish restore add ef",
    "bundle": "exec install update",
    "mix": "test format compile credo deps.get",
    "docker": "build compose exec push run rm rmi stop kill system volume image",
    **dict.fromkeys(("docker compose", "docker-compose"), "up down build restart run exec"),
    **dict.fromkeys(("docker system", "docker volume", "docker image"), "prune rm"),
    "kubectl": "apply create delete edit exec patch rollout scale drain",
    "helm": "install upgrade uninstall rollback",
    **dict.fromkeys(
        ("terraform", "tofu", "pulumi", "cdk"), "apply destroy plan fmt validate import init up deploy diff"
    ),
    "prisma": "migrate db generate format",
    "prisma migrate": "reset dev deploy",
    **dict.fromkeys(("prisma db", "supabase db", "drizzle-kit"), "push pull reset seed generate migrate"),
    "supabase": "db start stop functions",
    "alembic": "upgrade downgrade revision stamp",
    "manage.py": "migrate makemigrations test runserver flush",
    "ruff": "check format",
    "vitest": "run watch",
    **dict.fromkeys(("flutter pub", "dart pub"), "get add upgrade publish"),
    "biome": "check format lint",
    "playwright": "test install",
    **dict.fromkeys(("pre-commit", "golangci-lint", "doppler", "mise", "nx", "turbo"), "run install exec"),
    **dict.fromkeys(("flutter", "dart", "swift"), "test analyze build format run clean pub"),
    **dict.fromkeys(
        ("vercel", "fly", "flyctl", "wrangler", "firebase", "netlify", "next"), "deploy publish dev build"
    ),
}
RUN_SCRIPTS = word_set("npm pnpm yarn bun make just task rake gradle gradlew mvn mvnw turbo nx rails")
"""Their subcommand can be any name that the project gives."""
VERBS = SCRIPTS | word_set(
    """add analyse analyze apply compile create delete destroy down drop exec flush get import init lock login prune
    pull purge push refresh remove reset restart restore rm rollback run scale set stop sync uninstall up update
    upgrade"""
)
"""What programs commonly call a subcommand."""
WITH_GROUPS = word_set(
    "aws gcloud gsutil az doctl heroku oc argocd flux glab gh docker podman fly wrangler stripe"
)
"""Their verb may follow a group or two, as in `aws s3 rm`."""
WITH_VERBS = (
    WITH_GROUPS
    | {name for name in SUBCOMMANDS if " " not in name}
    | word_set(
        """artisan pod sbt lein stack cabal dune opam zig rebar3 bazel buck2 meson conan nix jj hg svn buf sqlc dbt dvc
        flyway liquibase knex sequelize typeorm diesel sqlx goose atlas serverless sls sam terragrunt packer vagrant
        kustomize skaffold minikube eas expo ng lerna rush changeset vite hugo jekyll mkdocs fastlane rustup pixi mamba
        rye django-admin wp drush systemctl railway"""
    )
)
PROGRAMS = (
    word_set(
        """sudo rm mv cp chmod chown curl wget ssh scp rsync kill killall pkill sed awk grep rg fd find cat ls cd sleep
        npx bunx pnpx uvx node python python2 python3 pytest unittest tox nox mypy pyright black isort flake8 pylint
        tsc eslint prettier jest vitest mocha cypress gofmt goimports rustfmt rubocop rspec phpunit phpstan swiftlint
        shellcheck psql mysql sqlite3 mongosh redis-cli dropdb aws gcloud az podman xcodebuild cmake ctest bazel twine
        clang-format ansible-playbook nodemon ts-node tsx vim nano perl mutmut printenv crontab php ruby ktlint detekt
        swiftformat clang-tidy stylelint oxlint hadolint tflint yamllint markdownlint actionlint sqlfluff staticcheck
        gofumpt standardrb brakeman psalm php-cs-fixer bandit pg_dump pg_restore mysqldump virtualenv dd"""
    )
    | RUN_SCRIPTS
    | WITH_VERBS
)
ALSO_WORDS = word_set(
    """make just task go find kill cat sleep black next fly bundle mix gem swift dart flutter node python rails turbo
    docker git aws mysql tsx perl prisma supabase firebase vercel netlify terraform helm playwright cypress composer
    pre-commit unittest alembic php ruby pod stack zig nix atlas serverless sam expo rush changeset vite hugo railway
    heroku stripe flux goose diesel knex sequelize typeorm dune packer dbt"""
)
"""Names of programs that are more often a word, a language or a product. Alone, each needs "run" before it."""
ALL_PURPOSE = word_set("curl wget cat sed awk grep find python node")
"""A ban on one of these for some purpose leaves many others."""
SQL_CLIENTS = ["psql", "mysql", "sqlite3"]
PRODUCTS = {"maven": "mvn", "ripgrep": "rg", "cocoapods": "pod", "homebrew": "brew", "clippy": "cargo clippy"}
"""The commands of tools that people call by another name."""
MANAGERS = (("npm", "pnpm", "yarn", "bun"), ("pip", "uv", "poetry", "pipenv", "conda"))
"""A project uses one of each group."""
OPTION_OWNERS = {
    "--no-verify": ["git commit", "git push"],
    "--no-gpg-sign": ["git commit"],
    "--amend": ["git commit"],
    "--signoff": ["git commit"],
    "--hard": ["git reset"],
    "--force": ["git push"],
    "--force-with-lease": ["git push"],
    "--no-ff": ["git merge"],
    "HUSKY=0": ["git commit", "git push"],
    "--ff-only": ["git merge", "git pull"],
    "--draft": ["gh pr create"],
    "--admin": ["gh pr merge"],
    "--legacy-peer-deps": ["npm install"],
    "--break-system-packages": ["pip install"],
    "--accept-data-loss": ["prisma db push"],
    "-auto-approve": ["terraform apply"],
}

PULL_REQUEST = r"(?:prs?|pull[- ]requests?)"
_THE = r"(?:(?:an?|the|any|your|my|own|new|every|each|all) )*"
DEEDS = {
    r"force[- ]?push\w*|push\w* with force": ["git push --force"],
    rf"(?:skip|bypass|disabl|circumvent)\w* {_THE}(?:(?:git|C\d+|pre-?commit|pre-push|commit) )?hooks?": [
        "git commit --no-verify",
        "git push --no-verify",
    ],
    rf"amend\w*(?: {_THE}(?:existing |previous )?commits?)?": ["git commit --amend"],
    r"hard[- ]reset\w*": ["git reset --hard"],
    rf"squash(?:[- ](?:and[- ])?merg\w+)(?: {_THE}{PULL_REQUEST})?": ["gh pr merge --squash"],
    rf"(?:auto-?)?merg\w+ {_THE}{PULL_REQUEST}|{PULL_REQUEST} (?:is|are|gets?) merged": ["gh pr merge"],
    rf"(?:open|creat|rais|submit|mak|fil|send|put)\w* (?:up )?{_THE}{PULL_REQUEST}": ["gh pr create"],
    rf"(?:post\w* )?comment\w* on {_THE}{PULL_REQUEST}|{PULL_REQUEST} comments?": ["gh pr comment"],
    rf"approv\w+ {_THE}{PULL_REQUEST}": ["gh pr review --approve"],
    rf"clos\w+ {_THE}{PULL_REQUEST}": ["gh pr close"],
    rf"clos\w+ {_THE}(?:github )?issues?": ["gh issue close"],
    rf"(?:open|creat|fil)\w* {_THE}(?:github )?issues?": ["gh issue create"],
    rf"(?:creat|cut|mak|publish)\w* {_THE}(?:github )?releases?(?! notes| branch)": ["gh release create"],
    rf"(?:drop|clear|delet)\w* {_THE}stash(?:es)?": ["git stash drop", "git stash clear"],
    rf"(?:creat|add|mak)\w* {_THE}(?:git )?worktrees?": ["git worktree add"],
    rf"push\w* {_THE}(?:git )?tags": ["git push --tags"],
    r"rewrit\w+ (?:the )?(?:git |commit )?history": [
        "git push --force",
        "git rebase",
        "git commit --amend",
        "git filter-branch",
    ],
    r"install\w* (?:anything |packages |tools |things )?globally|global installs?": [
        "npm install --global",
        "pnpm add --global",
        "bun add --global",
        "yarn global add",
    ],
    rf"(?:delet|remov)\w+ {_THE}branch(?:es)?": ["git branch -D", "git branch -d", "git push --delete"],
    rf"branching(?: off)?|(?:creat|start|cut|mak)\w* {_THE}(?:feature )?branch(?:es)?": [
        "git checkout -b",
        "git switch -c",
    ],
    rf"(?:switch|chang)\w+ {_THE}branch(?:es)?": ["git checkout", "git switch"],
    r"(?:auto-?)?commit(?:s|t?ed(?! code)|t?ing)?(?! (?:messages?|subjects?|titles?|bod|hash|histor|sha))": [
        "git commit"
    ],
    r"push(?:es|ed|ing)?(?! (?:back|notif))": ["git push"],
    r"merg(?:e|es|ed|ing)(?! (?:conflict|commit|request|queue))": ["gh pr merge"],
    r"(?:creat|mak)\w* (?:an? )?(?:git )?tags?|tagging|tag(?= (?:an? |the )?(?:release|version))": [
        "git tag"
    ],
    r"rebas(?:e|ing)": ["git rebase"],
    r"stash(?:ing)?": ["git stash"],
    r"cherry[- ]pick(?:ing)?": ["git cherry-pick"],
    r"pull(?:ing)?(?= (?:the latest|latest|first|from|B\d|origin|before))": ["git pull", "git fetch"],
    r"pull(?:ing)?(?= with O\d)|(?<=when )pulling": ["git pull"],
    PULL_REQUEST: ["gh pr create"],
}
"""What people call a command. The first that fits wins."""

TASKS = {
    r"(?:(?:unit|full|whole|entire|all|the) )*(?:tests|test suite|specs)"
    r"|(?:^|(?<=always )|(?<=and ))test(?= before)": (
        r"\b(?:tests?|pytest|jest|vitest|rspec|phpunit|nextest|tox|ctest|mocha)\b",
        "pytest, npm test, pnpm test, yarn test, bun test, jest, vitest, cargo test, go test, make test",
    ),
    r"lint(?:er|ers|ing)?": (
        r"\b(?:lint|eslint|clippy|ruff check|flake8|pylint|rubocop|biome|vet)\b",
        "npm run lint, pnpm lint, yarn lint, eslint, ruff check, cargo clippy, golangci-lint, make lint",
    ),
    r"type[- ]?check(?:s|er|ing)?": (
        r"\b(?:type-?check|check-types|tsc|mypy|pyright|cargo check)\b",
        "npm run typecheck, pnpm typecheck, tsc, mypy, pyright, cargo check",
    ),
    r"formatter|format(?:ting)?(?= the code| your code| code|,| and | before)": (
        r"\b(?:format|fmt|prettier|black|gofmt|rustfmt)\b",
        "npm run format, pnpm format, prettier, ruff format, black, cargo fmt, gofmt, go fmt",
    ),
    r"(?<=the )build|(?<=a )build|(?<=run )build|builds|build(?=,| and | before| pass)": (
        r"\bbuild\b",
        "npm run build, pnpm build, yarn build, cargo build, go build, make build",
    ),
    r"dev(?:elopment)? servers?|(?<=start the )server": (
        r"\b(?:dev|runserver|serve)$",
        "npm run dev, pnpm dev, yarn dev, bun dev, next dev",
    ),
    r"migrating": (
        r"\b(?:migrate|alembic upgrade)\b",
        "prisma migrate, alembic upgrade, manage.py migrate, rails db:migrate, artisan migrate, npm run migrate",
    ),
    r"deploy(?:s|ing|ments?)?": (
        r"\bdeploy\b",
        "npm run deploy, make deploy, vercel deploy, fly deploy, wrangler deploy",
    ),
    r"publish(?:es|ing)?": (
        r"\bpublish\b",
        "npm publish, pnpm publish, cargo publish, uv publish, twine upload",
    ),
    r"(?:add|install|introduc)\w* (?:(?:an?|any|new) )*(?:dependenc\w+|packages?|librar\w+|deps)": (
        r"\b(?:(?:pnpm|yarn|bun|uv|poetry|cargo) add|(?:npm|pip) install|go get)$",
        "npm install, pnpm add, yarn add, bun add, pip install, uv add, poetry add, cargo add, go get",
    ),
}
"""Work that each project does with commands of its own: how to know those, and the usual ones."""
ALL_CHECKS = r" (?:verify|check|validate|ci|precommit)$"
"""A project's command for the tests, the linter and the types together."""

TEST_FILES = ["test/", "tests/", "__tests__/", "spec/", "*.test.*", "*.spec.*", "*_test.*", "test_*"]
PROSE_FILES = ["*.md", "*.mdx", "*.txt", "*.rst"]
FILES = {
    r"lock[- ]?files?": ["*.lock", "*.lockb", "package-lock.json", "pnpm-lock.yaml", "go.sum"],
    r"(?:dot)?env files?": [".env"],
    r"change ?log": ["CHANGELOG*"],
    r"release ?notes": ["[Rr][Ee][Ll][Ee][Aa][Ss][Ee]*[Nn][Oo][Tt][Ee][Ss]*"],
    r"changesets?": [".changeset/"],
    r"readmes?": ["README*"],
    r"(?:test|spec) files?": TEST_FILES,
    r"migrations?(?: files?)?": ["migrations/", "**/db/migrate/", "**/alembic/versions/"],
    r"(?:ci|github(?: actions)?) (?:config\w*|workflows?)(?: files?)?|workflow files?": [
        ".github/workflows/"
    ],
    r"snapshots?(?: files?)": ["__snapshots__/", "*.snap"],
    r"vendored (?:code|files)": ["vendor/", "third_party/"],
    r"node_modules": ["node_modules/"],
    r"third_party": ["third_party/"],
}
LANGUAGES = {
    "python": ["*.py"],
    "typescript": ["*.ts", "*.tsx"],
    "ts": ["*.ts", "*.tsx"],
    "javascript": ["*.js", "*.jsx", "*.mjs"],
    "rust": ["*.rs"],
    "golang": ["*.go"],
    "ruby": ["*.rb"],
    "java": ["*.java"],
    "kotlin": ["*.kt", "*.kts"],
    "swift": ["*.swift"],
    "dart": ["*.dart"],
    "php": ["*.php"],
    "elixir": ["*.ex", "*.exs"],
    "sql": ["*.sql"],
    "terraform": ["*.tf"],
    **{name: ["*.css", "*.scss"] for name in ("css", "stylesheets")},
    "markdown": ["*.md"],
}
EXTENSIONS = word_set(
    """md mdx txt rst json jsonc jsonl yaml yml toml ini cfg conf xml lock lockb sum mod py pyi ipynb js jsx mjs cjs ts
    tsx vue svelte rs go rb java kt swift c h cc cpp cs php ex exs dart sh sql prisma proto graphql css scss html tf
    tfvars tfstate env pem key csv gradle plist pbxproj snap nix db sqlite properties example local csproj sln
    kts scala hs lua zig hpp hcl erb xcconfig gemspec po crt in"""
)
FOLDERS = word_set(
    """src lib app apps api test tests docs doc dist build vendor packages scripts config public server client db
    migrations internal pkg cmd infra components generated gen assets prisma web frontend backend"""
)
BRANCHES = r"main|master|develop|trunk|(?:dev|staging|production|prod|release)(?= branch)"
CODE = {
    r"(?:the )?any types?(?! of)|(?<=use )any(?= in typescript| as a type|$|[,.;])": [
        ": any",
        "as any",
        "<any>",
    ],
    r"as any(?= [,.;]|$| in | casts?)": ["as any"],
    r"print (?:statements?|calls?|debugging)|(?:(?<=instead of )|(?<=not )|(?<=use ))print(?= [,.;]|$)": [
        "print("
    ],
    r"em[- ]?dash(?:es)?": ["—"],
    r"todos?(?: comments?)?": ["TODO"],
    r"debugger(?: statements?)": ["debugger"],
    r"(?:wildcard|star) imports?": ["import *"],
    r"default exports?": ["export default"],
    r"inline styles?": ["style={{", 'style="'],
    r"bare excepts?": ["except:"],
    r"co-?authored[- ]by|co-?authors?(?:hip)?": ["Co-Authored-By"],
    r"(?:ai|claude(?: code)?) (?:attribution|signature|footer)s?": ["Co-Authored-By", "Generated with"],
    r"(?<=mention )(?:claude|anthropic|codex|copilot|chatgpt)": [],
    r"eslint-disable|ts-ignore|ts-nocheck|noqa|nolint|unwrap|byebug": [],
    r"unsafe (?:blocks?|code|rust)": ["unsafe"],
}
"""What people call a piece of code. An empty list stands for the words themselves."""
LIBRARIES = word_set(
    """lodash underscore moment moment.js axios jquery ramda enzyme styled-components redux node-fetch requests urllib
    pandas pickle pytz optparse argparse"""
)
"""Those that lessons often turn down without saying "import"."""
