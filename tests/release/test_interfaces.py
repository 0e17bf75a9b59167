"""All that the last release offered to scripts, agents and programs is still there.

What is expected comes from asking the release. Today's code may add to it.
"""

import json
import re
from itertools import count

import httpx
import pytest
from release import story
from release.compare import changes, lost_keys, request_breaks, schema_facts

# These run until they are stopped, and have tests of their own below.
SERVERS = {"serve", "mcp"}


def test_every_command_takes_what_it_took(released, today):
    old, new = released.request("commands"), today.request("commands")
    assert len(old) > 60
    assert sorted(old.keys() - new.keys()) == []
    assert [f"{name}: {each}" for name in old for each in command_breaks(old[name], new[name])] == []


def command_breaks(old, new):
    if old["runs"] and not new["runs"]:
        yield "needs a subcommand"
    before, after = (dict(enumerate(each["arguments"], 1)) | each["options"] for each in (old, new))
    yield from (f"{name} is gone" for name in before.keys() - after.keys())
    for name, now in after.items():
        was = before.get(name)
        if now["required"] and not (was and was["required"]):
            yield f"{name} is required"
        if was and not (
            (was["is_flag"], was["default"]) == (now["is_flag"], now["default"])
            and was["repeats"] <= now["repeats"]
            and (set(was["takes"]) <= set(now["takes"]) or now["takes"] == ["str"])
            and (now["min"] is None or (was["min"] is not None and now["min"] <= was["min"]))
            and (now["max"] is None or (was["max"] is not None and now["max"] >= was["max"]))
        ):
            yield f"{name} was {was} and is {now}"


def tour(version):
    """Go on from the story through every other command. Each call checks its exit code."""
    machine = version.machine
    for command in (
        *("demo", "review", "review --all", "candidates", "sources", "projects", "lessons", "lessons --all"),
        *("report", "report --all", "rules", "rules list", "rules show tests", "rules history", "facts"),
        *("facts list", "rewrite mode", "rewrite report", "rewrite report --jsonl", "memories", "where"),
        *("memories --all", "memories show imported", "memories use imported", "memories log", "status"),
        *("status indexer", "issues", "issues list --all", "issues export", "export --all", "reindex"),
        *("run indexer", "run --all --dry-run", "run --all --if-due", "install claude-code", "doctor"),
        *("uninstall claude-code", "ingest handbook.md --remove", "undo"),
    ):
        version(*command.split())
    version("explain", story.candidate(version, story.OPEN)["id"])
    version("rewrite", "show", version("rewrite", stdin="Fix the billing service")["rewrite_id"])
    version("remind", story.candidate(version, story.ACCEPTED)["id"], "--off")
    version("memories", "undo", story.one(version("memories", "log"), action="import")["id"])
    version(
        "ask", "how long do refunds take", "--with", "command:sh -c 'cat >/dev/null; echo Two weeks [1].'"
    )
    version("issues", "approve", story.waiting(version, "referral")[0]["id"])
    [blocked] = version("issues", "list", "--status", "blocked")
    version("process", blocked["id"], code=1)
    for action in ("show", "retry", "close"):
        version("issues", action, blocked["id"])
    machine.type("last", "Look at the basket again", story.day(28))
    version("turns", machine.transcript("last"))
    version("sources")
    version("watch", "--once")
    version("eval", corpus(machine.home / "corpus"), "--ablate", "--failures")
    version("forget", "phrase", story.FORGOTTEN, "--lift")
    version("forget", "project", machine.blog, "--yes")


def corpus(folder):
    turns = [{"session": f"s{n}", "turn": 0, "role": "user", "text": story.ACCEPTED} for n in range(3)]
    (folder / "turns").mkdir(parents=True)
    (folder / "turns" / "shop.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    (folder / "rules.jsonl").write_text(json.dumps({"project": "shop", "rule": "Use uv", "evidence": turns}))
    return folder


def test_every_command_prints_the_keys_that_it_printed(history, old_store, released, today):
    released.seen, today.seen = list(history), []
    tour(released)
    story.live(today)
    tour(today)
    commands = released.request("commands")
    toured = {
        " ".join(words[:2]) if " ".join(words[:2]) in commands else words[0] for words, _ in released.seen
    }
    assert {name for name in commands if commands[name]["runs"]} - toured == SERVERS
    assert lost_keys(released.seen, today.seen) == []


@pytest.mark.parametrize(
    "command",
    [
        *("nonsense", "lessons --nonsense", "run", "run nonsense", "accept nonsense", "retire nonsense"),
        *("issues show 9999", "memories show nonsense", "rules show nonsense", "rewrite mode nonsense"),
        *("import nonsense.jsonl", "turns nonsense.jsonl", "feedback nonsense up", "draft submit 9999"),
    ],
)
def test_a_failure_has_the_exit_code_that_it_had(old_store, released, today, command):
    expected = released.outcome(*command.split(), "--json").code
    assert today.outcome(*command.split(), "--json").code == expected != 0


def visit_server(version):
    """Return the OpenAPI document, and each route with its status and reply."""
    version.machine.restore()
    seen = []
    with version.start("-m", "consolidate", "serve", "--json", "--port", "0") as server:
        address = json.loads(server.stdout.readline())
        headers = {"Authorization": f"Bearer {address['token']}"}
        with httpx.Client(base_url=address["url"], headers=headers, trust_env=False, timeout=120) as client:

            def call(route, key=None, status=200, **body):
                method, path = route.split()
                reply = client.request(method, re.sub(r"{\w+}", str(key), path), json=body or None)
                assert reply.status_code == status, f"{route}: {reply.text}"
                seen.append((route, reply.json()))
                return reply.json()

            document = client.get("/openapi.json").json()
            for name in ("lessons", "report", "status", "projects", "rewrites"):
                call(f"GET /v1/{name}")
            key = call("GET /v1/candidates")[0]["id"]
            call("GET /v1/candidates/{key}", key)
            for action in ("preview", "reject", "reopen", "accept"):
                call(f"POST /v1/candidates/{{key}}/{action}", key)
            key = call("POST /v1/lessons", text="Name migrations by date.", personal=False)["id"]
            call("POST /v1/lessons/{key}/reword", key, text="Name every migration by its date.")
            call("POST /v1/lessons/{key}/remind", key)
            call("POST /v1/lessons/{key}/retire", key)
            call("POST /v1/undo")
            call("POST /v1/issues/{number}/retry", story.one(call("GET /v1/issues"), status="blocked")["id"])
            answer = call("POST /v1/search", query="refunds", limit=3)["answer_id"]
            call("POST /v1/feedback", answer_id=answer, rating="down", correction="A fortnight.")
            call("POST /v1/rewrite", prompt="Fix the billing service", session="web")
            call("GET /v1/candidates/{key}", "nonsense", status=404)
            call("POST /v1/search", status=422, limit=3)
            del client.headers["Authorization"]
            call("GET /v1/status", status=401)
        server.terminate()
    return document, seen


def routes(document):
    """Return, for each route, the facts of what it takes and of what it returns."""
    found = {}
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            taken = {f"{each['in']}:{each['name']}": each for each in route.get("parameters", ())}
            if body := route.get("requestBody"):
                taken["body"] = body | body["content"]["application/json"]
            request = {
                "properties": {name: each["schema"] for name, each in taken.items()},
                "required": [name for name, each in taken.items() if each.get("required")],
            }
            replies = {
                code: each["content"]["application/json"]["schema"]
                for code, each in route["responses"].items()
            }
            offers, promises = schema_facts({"properties": replies}, document)
            returned = offers | promises | {f"operationId {route['operationId']}"}
            found[f"{method.upper()} {path}"] = schema_facts(request, document), returned
    return found


def test_every_route_takes_and_returns_what_it_did(old_store, released, today):
    (old_document, old_replies), (new_document, new_replies) = visit_server(released), visit_server(today)
    old, new = routes(old_document), routes(new_document)
    assert {route for route, _ in old_replies} == old.keys()
    assert sorted(old.keys() - new.keys()) == []
    assert [f"{name} {each}" for name in old for each in request_breaks(old[name][0], new[name][0])] == []
    assert [f"{name} {each}" for name in old for each in sorted(old[name][1] - new[name][1])] == []
    assert lost_keys(old_replies, new_replies) == []


def visit_mcp(version):
    """Return the tools by name, and each one's results."""
    version.machine.restore()
    seen, numbers = [], count(1)
    with version.start("-m", "consolidate", "mcp") as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def request(method, **params):
            send(id=next(numbers), method=method, params=params)
            return next(reply for reply in map(json.loads, server.stdout) if "id" in reply)["result"]

        def call(name, **arguments):
            result = request("tools/call", name=name, arguments=arguments)
            assert not result.get("isError"), result
            reply = json.loads(result["content"][0]["text"])
            seen.append((name, {"text": reply, "structured": result.get("structuredContent")}))
            return reply

        client = {"name": "test", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        tools = {tool["name"]: tool for tool in request("tools/list")["tools"]}
        for name in ("list_lessons", "list_candidates", "status"):
            call(name)
        call("remember", text="The printer is on the second floor", tags=["office"], entities=["HP"], key="k")
        call("search", query="printer", limit=2)
        version.machine.type("more", "Always squash commits before merging", story.day(28))
        version("run", "--all")
        rules = [{"rule": "Squash commits.", "evidence": [1], "known": "none"}]
        call("submit_packet", issue=call("next_packet")["issue"], rules=rules)
        # A worker goes on until no packet is left, and how many there are is no promise.
        while issue := call("next_packet")["issue"]:
            call("submit_packet", issue=issue, rules=[])
            del seen[-2:]
    return tools, seen


def test_every_mcp_tool_takes_and_returns_what_it_did(old_store, released, today):
    (old, old_results), (new, new_results) = visit_mcp(released), visit_mcp(today)
    assert {name for name, _ in old_results} == old.keys()
    assert sorted(old.keys() - new.keys()) == []
    for name in old:
        schemas = (tools[name]["inputSchema"] for tools in (old, new))
        assert request_breaks(*(schema_facts(each, each) for each in schemas)) == [], name
        assert changes(old[name]["annotations"], new[name]["annotations"]) == [], name
    assert lost_keys(old_results, new_results) == []


def test_every_exported_name_can_be_used_as_before(released, today):
    old, new = released.request("exports"), today.request("exports")
    assert "open" in old["Workspace"]["members"]
    assert sorted(old.keys() - new.keys()) == []
    assert [f"{name}: {each}" for name in old for each in class_breaks(old[name], new[name])] == []


def class_breaks(old, new):
    yield from (f"is no {base}" for base in set(old["bases"]) - set(new["bases"]))
    yield from (f"{name} is abstract" for name in set(new["abstract"]) - set(old["abstract"]))
    for member, signature in old["members"].items():
        if member not in new["members"]:
            yield f"{member} is gone"
        elif signature is not None:
            yield from (f"{member} {each}" for each in signature_breaks(signature, new["members"][member]))


def signature_breaks(old, new):
    if new is None:
        yield "cannot be called"
        return
    before, after = (
        {each["name"]: each | {"place": at} for at, each in enumerate(one)} for one in (old, new)
    )
    yield from (f"lost {name}" for name in before.keys() - after.keys())
    for name, now in after.items():
        was = before.get(name)
        if now["required"] and not (was and was["required"]):
            yield f"requires {name}"
        if was and not was["required"] and was["default"] != now["default"]:
            yield f"has another default for {name}"
        if was and (
            now["kind"] not in (was["kind"], "POSITIONAL_OR_KEYWORD")
            or (was["kind"].startswith("POSITIONAL") and was["place"] != now["place"])
        ):
            yield f"moved {name}"


WORKSPACE_TOUR = """
import json
from consolidate import Workspace

with Workspace.open(project=".") as workspace:
    first, second, *_ = workspace.candidates()
    print(json.dumps([
        ("candidates", first),
        ("accept", workspace.accept(first["id"], text="Update the changelog.", personal=True)),
        ("reject", workspace.reject(second["id"])),
        ("teach", workspace.teach("Name migrations by date.")),
        ("lessons", workspace.lessons()),
        ("remember", workspace.remember("The printer is on the second floor")),
        ("search", workspace.search("printer")),
        ("rewrite", workspace.rewrite("Fix the billing service", mode="apply", session="s", model="m")),
        ("run", workspace.run()),
    ]))
"""


def test_every_method_of_the_workspace_returns_the_keys_that_it_did(old_store, released, today):
    old = json.loads(released.request("script", WORKSPACE_TOUR))
    old_store.restore()
    methods = released.request("exports")["Workspace"]["members"]
    assert methods.keys() - dict(old).keys() == {"()", "open"}
    assert lost_keys(old, json.loads(today.request("script", WORKSPACE_TOUR))) == []


def test_the_python_examples_of_the_release_run(release, machine, today):
    examples = re.findall(r"```python\n(.*?)```", (release.folder / "docs/python.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        machine.clear()
        today.request("script", example)
        assert today("lessons")


SETTINGS = """
import json
from consolidate.settings.root import Settings
print(json.dumps(Settings().model_dump(mode="json")))
"""


def test_every_setting_is_still_read_from_the_file_and_the_environment(machine, released, today):
    machine.clear()
    machine.store.mkdir()
    tables = json.loads(released.request("script", SETTINGS))
    assert "min_sessions" in tables["gate"]

    def takes(version, table, key, value):
        spelt = "{}" if value == {} else json.dumps(value)
        (machine.store / "config.toml").write_text(f"[{table}]\n{key} = {spelt}\n")
        return version.outcome("where").code == 0

    for table, keys in tables.items():
        for key, default in keys.items():
            samples = (0.5, 2000, "a-long-enough-piece-of-text") if default is None else (default,)
            value = next(each for each in samples if takes(released, table, key, each))
            assert takes(today, table, key, value), f"{table}.{key} = {value}"
            variable = f"CONSOLIDATE_{table}_{key}".upper()
            assert variable in today.outcome("where", env={variable: "[[{}]]"}).err
