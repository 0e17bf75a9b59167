"""The HTTP API of a real server."""

import socket
import time

import pytest

from consolidate.store.database import FILE_NAME
from consolidate.web.guard import MAX_BODY_BYTES
from support.command import ask, consolidate
from support.drafting import install_tool, packets, read_in
from support.server import serving
from support.world import OTHER_RULE, RULE, repository, said, snapshot, store_folder, write_rows


@pytest.fixture
def shop(home, monkeypatch):
    folder = repository(home / "shop")
    monkeypatch.chdir(folder)
    log = write_rows(home / "log.jsonl", said(f"Add the cart. {RULE}. Thanks!"))
    consolidate("run", "--all", "--project", folder, "--source", log)
    return folder


@pytest.fixture
def client(shop):
    with serving() as client:
        yield client


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refused(response, status):
    assert response.status_code == status, response.text
    return response.json()["detail"]


def test_every_route_needs_the_token_a_loopback_host_and_its_own_origin(client, shop):
    before = ask("candidates", "--all"), snapshot(shop)
    key = before[0][0]["id"]
    document = ok(client.get("/openapi.json"))
    routes = [
        (method, path.format(key=key, number=1))
        for path, item in document["paths"].items()
        for method in item
    ]
    assert {("post", "/v1/search"), ("post", "/v1/feedback"), ("post", "/v1/rewrite")} <= set(routes)
    for method, path in [*routes, ("get", "/openapi.json")]:
        for headers, status in [
            ({"Authorization": ""}, 401),
            ({"Authorization": "Bearer wröng".encode("latin-1")}, 401),
            ({"Host": "rebound.invalid"}, 403),
            ({"Host": "localhost.rebound.invalid"}, 403),
            ({"Origin": "http://elsewhere.invalid"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
        ]:
            refused(client.request(method, path, headers=headers), status)
    assert (ask("candidates", "--all"), snapshot(shop)) == before
    assert client.base_url.host == "127.0.0.1"
    assert (
        "default-src 'none'"
        in client.get("/", headers={"Authorization": ""}).headers["Content-Security-Policy"]
    )


def test_bad_requests_are_explained(client):
    too_much = b" " * (MAX_BODY_BYTES + 1)
    assert "1 MiB" in refused(client.post("/v1/search", content=too_much), 413)
    assert "1 MiB" in refused(client.post("/v1/search", content=iter([too_much])), 413)
    assert "body.query" in refused(client.post("/v1/search", json={"question": "x"}), 422)
    assert "no candidate" in refused(client.post("/v1/candidates/nothing/accept"), 404)
    assert "not a folder" in refused(client.get("/v1/candidates", params={"project": "/no/such\x00"}), 400)
    assert "empty" in refused(client.post("/v1/lessons", json={"text": " "}), 400)


def test_a_candidate_goes_through_to_the_file_with_the_json_of_the_command_line(client, shop):
    [candidate] = ok(client.get("/v1/candidates"))
    assert [candidate] == ask("candidates")
    path = f"/v1/candidates/{candidate['id']}"
    quote = ok(client.get(path))["evidence"][0]
    assert quote["before"] + quote["quote"] + quote["after"] == f"Add the cart. {RULE}. Thanks!"
    assert "+- Only uv" in ok(client.post(f"{path}/preview", json={"text": "Only uv"}))["diff"]
    assert not (shop / "AGENTS.md").exists()
    assert [ok(client.post(f"{path}/{verb}"))["status"] for verb in ("reject", "reopen")] == [
        "rejected",
        "open",
    ]
    lesson = ok(client.post(f"{path}/accept", json={"text": "Only uv"}))
    assert "- Only uv" in (shop / "AGENTS.md").read_text()
    assert ok(client.post(f"/v1/lessons/{lesson['id']}/reword", json={"text": RULE}))["version"] == 2
    assert ok(client.post(f"/v1/lessons/{lesson['id']}/retire"))["status"] == "retired"
    assert ok(client.post("/v1/undo"))["undone"] == "retire"
    assert ok(client.get("/v1/lessons")) == ask("lessons")
    assert ok(client.get("/v1/report")) == ask("report")
    assert ok(client.get("/v1/status"))["agents"] == ask("status")["agents"]


def test_a_file_that_cannot_be_written_is_no_success(client, shop):
    (shop / "AGENTS.md").write_text("<!-- consolidate:begin -->\n")
    assert "AGENTS.md" in refused(client.post("/v1/lessons", json={"text": OTHER_RULE}), 409)


def test_projects_stay_apart(client, shop, home):
    consolidate("run", "--all", "--source", write_rows(home / "no-folder.jsonl", said(OTHER_RULE)))
    assert {each["name"]: each["current"] for each in ok(client.get("/v1/projects"))} == {
        str(shop): True,
        "no-folder": False,
    }
    [other] = ok(client.get("/v1/candidates", params={"project": "no-folder"}))
    lesson = ok(client.post(f"/v1/candidates/{other['id']}/accept", params={"project": "no-folder"}))
    assert (lesson["text"], lesson["files"], list(shop.glob("*.md"))) == (OTHER_RULE, [], [])
    assert len(ok(client.get("/v1/candidates", params={"all": True}))) == 2


def test_search_and_feedback(client):
    consolidate("remember", "The staging database lives on the host pelican.")
    answer = ok(client.post("/v1/search", json={"query": 'pelican" OR *'}))
    assert "pelican" in answer["results"][0]["text"]
    ok(
        client.post(
            "/v1/feedback", json={"answer_id": answer["answer_id"], "rating": "up", "comment": "thanks"}
        )
    )
    assert answer["answer_id"] in (store_folder() / "learning" / "feedback.jsonl").read_text()


def test_rewrite_replaces_the_prompt_only_once_allowed_and_never_loses_it(client):
    lesson = ok(client.post("/v1/lessons", json={"text": "Open pull requests as drafts."}))
    done = ok(client.post("/v1/rewrite", json={"prompt": "open a PR", "mode": "apply"}))
    assert (done["sent"], "gate" in done["error"]) == ("open a PR", True)
    ok(client.post(f"/v1/lessons/{lesson['id']}/remind"))
    assert ok(client.post("/v1/rewrite", json={"prompt": "open a PR"}))["sent"].endswith("as drafts.")
    assert {each["original"] for each in ok(client.get("/v1/rewrites"))} == {"open a PR"}
    json_type = {"Content-Type": "application/json"}
    assert (
        ok(client.post("/v1/rewrite", content=rb'{"prompt": "half \ud83d"}', headers=json_type))["sent"]
        == "half \ud83d"
    )
    (store_folder() / FILE_NAME).write_bytes(b"not a database" * 500)
    assert ok(client.post("/v1/rewrite", json={"prompt": "open a PR"}))["sent"] == "open a PR"
    assert "damaged" in refused(client.get("/v1/status"), 503)


def test_a_check_that_was_not_shown_is_not_switched_on(client):
    path = f"/v1/lessons/{ok(client.post('/v1/lessons', json={'text': RULE}))['id']}"
    shown = [check["id"] for check in ok(client.get(f"{path}/checks"))["checks"]]
    consolidate("checks", "add", path.rpartition("/")[2], stdin='{"run": ["git push"]}')
    assert "has changed" in refused(
        client.post(f"{path}/enforce", json={"mode": "block", "checks": shown}), 409
    )
    assert [check["mode"] for check in ask("checks")] == ["watch"]


def test_only_an_offered_tool_drafts_and_a_run_can_be_stopped(shop, home, monkeypatch):
    read_in(home, said(OTHER_RULE, first=5), "blog")
    gate = home / "go"
    waits = f"while not os.path.exists({str(gate)!r}): time.sleep(0.02)\nprint('[]')"
    tool = install_tool(home, monkeypatch, "claude", waits)
    with serving() as client:
        assert "not offered" in refused(client.post("/v1/drafting", json={"tool": "command:sh"}), 400)
        assert ok(client.post("/v1/drafting", json={"tool": "claude"})) == {"model": "claude", "offer": None}
        ok(client.post("/v1/run", json={"draft": True}))
        assert "under way" in refused(client.post("/v1/run"), 409)
        while not tool.calls:
            assert ok(client.get("/v1/run"))["running"]
        ok(client.post("/v1/run/stop"))
        gate.touch()
        while (run := ok(client.get("/v1/run")))["running"]:
            time.sleep(0.05)
    assert (run["stopped"], run["failures"], len(tool.calls), packets()["open"]) == (True, [], 1, 1)


def test_the_token_can_be_set_and_a_port_in_use_is_explained(monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_WEB_TOKEN", "x" * 20)
    with serving() as client:
        assert client.headers["Authorization"] == "Bearer " + "x" * 20
        assert ok(client.get("/v1/candidates")) == []
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in consolidate("serve", "--port", taken.getsockname()[1], code=1).err
