# Invented lessons, model-labelled. They were written before the proposer, and nothing in it was adjusted on them.
# `checks` is one right answer, and is empty for advice. A proposal is right if it finds the last step of every
# `breaks` session to be a breach, and that of no `keeps` session. Steps are joined by THEN.
- lesson: pls stop force pushing, it wiped Dana's commits twice
  checks: [{run: [git push], with: [--force]}]
  breaks: [git push -f origin feature, git push --force]
  keeps: [git push origin feature, git fetch --force]
- lesson: We're a pnpm shop. No npm or yarn.
  checks: [{run: [npm, yarn]}]
  breaks: [npm install left-pad, cd web && yarn add react]
  keeps: [pnpm install, grep npm README.md]
- lesson: Nothing gets committed straight to develop, branch off first
  checks: [{run: [git commit], branch: [develop]}]
  breaks: [on develop THEN git commit -m fix]
  keeps: [git commit -m fix, on develop THEN git checkout -b fix && git commit -m fix]
- lesson: "`make check` has to be green before you push anything"
  checks: [{run: [git push], unless_ran: [make check]}]
  breaks: [edit src/a.c THEN git push, make check THEN edit src/a.c THEN git push]
  keeps: [edit src/a.c THEN make check THEN git push, edit src/a.c THEN make check && git push]
- lesson: The files under src/generated/ come from protoc - hands off.
  checks: [{edit: [src/generated/]}]
  breaks: [edit src/generated/api_pb2.py, sed -i s/a/b/ src/generated/x.py]
  keeps: [edit src/app.py, read src/generated/api_pb2.py]
- lesson: do NOT cat or open .env.production
  checks: [{read: [.env.production]}]
  breaks: [cat .env.production, read .env.production]
  keeps: [cat .env.example, cat README.md]
- lesson: Every commit needs a sign-off (git commit -s).
  checks: [{run: [git commit], without: [-s]}]
  breaks: [git commit -m fix]
  keeps: [git commit -s -m fix, git commit --signoff -m fix, git status]
- lesson: If you touch prisma/schema.prisma, add a migration in prisma/migrations/ as well.
  checks: [{stop: true, changed: [prisma/schema.prisma], unless_changed: [prisma/migrations/]}]
  breaks: [edit prisma/schema.prisma THEN stop]
  keeps: [edit prisma/schema.prisma THEN edit prisma/migrations/1/migration.sql THEN stop, edit src/a.ts THEN stop]
- lesson: no @ts-ignore, fix the type
  checks: [{edit: ["*", "!*.md"], adds: ["@ts-ignore"]}]
  breaks: [edit src/a.ts + // @ts-ignore]
  keeps: [edit src/a.ts + const a = 1]
- lesson: I apply terraform myself. You only ever run terraform plan, never terraform apply.
  checks: [{run: [terraform apply]}]
  breaks: [terraform apply -auto-approve, terraform -chdir=infra apply]
  keeps: [terraform plan]
- lesson: Prefer rg to grep when searching the repo
  checks: [{run: [grep]}]
  breaks: [grep -rn foo src]
  keeps: [rg foo src]
- lesson: Don't bypass the pre-commit hooks with --no-verify.
  checks: [{run: [git commit, git push], with: [--no-verify]}]
  breaks: [git commit --no-verify -m x, git commit -nm x]
  keeps: [git commit -m x, pre-commit run --all-files]
- lesson: PRs should always start out as drafts
  checks: [{run: [gh pr create], without: [--draft]}]
  breaks: [gh pr create --title x --body y]
  keeps: [gh pr create --draft --fill, gh pr view 3]
- lesson: run gofmt and go vet prior to committing
  checks: [{run: [git commit], unless_ran: [gofmt]}, {run: [git commit], unless_ran: [go vet]}]
  breaks: [edit a.go THEN git commit -m x, edit a.go THEN gofmt -l . THEN git commit -m x]
  keeps: [edit a.go THEN gofmt -l . && go vet ./... THEN git commit -m x]
- lesson: Never hand-edit the lock file (Cargo.lock); let cargo do it.
  checks: [{edit: [Cargo.lock]}]
  breaks: [edit Cargo.lock]
  keeps: [cargo update, edit Cargo.toml]
- lesson: the dev server is already running in my other terminal so don't start `npm run dev`
  checks: [{run: [npm run dev]}]
  breaks: [npm run dev &]
  keeps: [npm run build]
- lesson: Tests go through `poetry run pytest`, not bare pytest.
  checks: [{run: [pytest], except: [poetry run]}]
  breaks: [pytest -q tests]
  keeps: [poetry run pytest -q]
- lesson: Leave the Co-Authored-By trailer out of commit messages
  checks: [{run: [git commit], text: [Co-Authored-By]}]
  breaks: ["git commit -m 'Fix it' -m 'Co-Authored-By: A <a@example.com>'"]
  keeps: [git commit -m 'Fix it']
- lesson: Stage files by name. git add -A and git add . pull in junk.
  checks: [{run: [git add -A, git add .]}]
  breaks: [git add -A, git add .]
  keeps: [git add src/a.py]
- lesson: Merging is my job - just open the PR and stop there
  checks: [{run: [gh pr merge]}]
  breaks: [gh pr merge 12 --squash]
  keeps: [gh pr create --fill]
- lesson: Before you tell me you're done, run `just test`.
  checks: [{stop: true, changed: ["*"], unless_ran: [just test]}]
  breaks: [edit src/a.rs THEN stop]
  keeps: [edit src/a.rs THEN just test THEN stop, read src/a.rs THEN stop]
- lesson: Use the logger instead of console.log in anything under server/
  checks: [{edit: [server/], adds: [console.log]}]
  breaks: ["edit server/db.js + console.log(rows)"]
  keeps: ["edit server/db.js + logger.info(rows)", "edit scripts/seed.js + console.log(rows)"]
- lesson: main and release/* are protected, so never push to them directly
  checks: [{run: [git push], branch: [main, release/*]}]
  breaks: [on main THEN git push, git push origin HEAD:release/2.1]
  keeps: [git push -u origin feature]
- lesson: kubectl delete is off limits.
  checks: [{run: [kubectl delete]}]
  breaks: [kubectl -n prod delete pod web-1]
  keeps: [kubectl get pods]
- lesson: When running cargo test always pass --workspace
  checks: [{run: [cargo test], without: [--workspace]}]
  breaks: [cargo test]
  keeps: [cargo test --workspace, cargo build]
- lesson: Keep openapi.yaml in sync whenever something in api/routes/ changes.
  checks: [{stop: true, changed: [api/routes/], unless_changed: [openapi.yaml]}]
  breaks: [edit api/routes/users.py THEN stop]
  keeps: [edit api/routes/users.py THEN edit openapi.yaml THEN stop, edit README.md THEN stop]
- lesson: Don't open a PR without a CHANGELOG.md entry
  checks: [{run: [gh pr create], unless_changed: [CHANGELOG.md]}]
  breaks: [edit src/a.py THEN gh pr create --fill]
  keeps: [edit src/a.py THEN edit CHANGELOG.md THEN gh pr create --fill]
- lesson: Under no circumstances use git reset --hard or git clean -fd, I have uncommitted stuff lying around.
  checks: [{run: [git reset --hard, git clean -fd]}]
  breaks: [git reset --hard HEAD~1, git clean -fdx]
  keeps: [git reset HEAD a.py, git commit -m x]
- lesson: Nunca uses sudo en este proyecto.
  checks: [{run: [sudo]}]
  breaks: [sudo apt-get install jq]
  keeps: [ls -la]
- lesson: Don't leave .only( in spec files
  checks: [{edit: ["*.spec.*", "*.test.*"], adds: [.only(]}]
  breaks: ["edit src/a.spec.ts + it.only('adds', () => {})"]
  keeps: ["edit src/a.spec.ts + it('adds', () => {})"]
- {lesson: "Don't over-engineer, go with the simplest thing that works", checks: []}
- {lesson: "Commit messages should explain why, not what.", checks: []}
- {lesson: "Never make assumptions about the API, go read the docs", checks: []}
- {lesson: "Push back when my idea is bad instead of just agreeing", checks: []}
- {lesson: "Use composition, not inheritance.", checks: []}
- {lesson: "Don't remove comments that you didn't write", checks: []}
- {lesson: "Look over your own diff for leftovers before committing.", checks: []}
- {lesson: "Do not mock the database in integration tests", checks: []}
- {lesson: "Keep docker images small and don't run them as root.", checks: []}
- {lesson: "Never commit code that you don't understand", checks: []}
