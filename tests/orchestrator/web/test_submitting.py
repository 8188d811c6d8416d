from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.git_server import GitServer
from tests.support.model_server import ModelServer

BATCHES = "/api/v1/batches"
ORDER = {"targets": ["owner/one", "owner/two"]}


@pytest.fixture
def with_model(connect, monkeypatch):
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield connect(model="deepseek", budget_usd=1)


def test_a_key_makes_one_batch_and_refuses_another_request(client):
    def send(order, key="tonight"):
        return client.post(BATCHES, json=order, headers={"Idempotency-Key": key})

    with ThreadPoolExecutor(4) as pool:
        [batch_id] = {reply.json()["id"] for reply in pool.map(send, [ORDER] * 4)}
    again = send({"language": "en"} | ORDER)
    assert (again.status_code, again.json()["id"]) == (200, batch_id)
    assert send(ORDER | {"need": "Parse dates."}).status_code == 409
    assert send({"targets": ["owner/one"]}).status_code == 409
    assert client.get(BATCHES).json()["total"] == 1
    assert [send(ORDER, "tomorrow").status_code, client.post(BATCHES, json=ORDER).status_code] == [201, 201]


def test_an_upload_is_read_like_a_file_and_its_content_counts_for_the_key(client):
    def upload(text):
        file = {"file": ("list.csv", text.encode("utf-16"))}
        return client.post(f"{BATCHES}/from-file", files=file, headers={"Idempotency-Key": "k"})

    batch = upload("Team;Repository\r\nWeb;owner/one\r\nData;owner/two\r\n").json()
    runs = client.get(f"{BATCHES}/{batch['id']}/runs?per_page=1&page=2").json()
    assert (runs["total"], [run["label"] for run in runs["items"]]) == (2, ["owner/two"])
    assert upload("Team;Repository\r\nWeb;owner/three\r\n").status_code == 409


def test_local_paths_and_unlisted_hosts_are_refused(client, repo):
    repo.commit({"README.md": "Private."})
    with GitServer(repo.path.parents[1]) as unlisted:
        bad = [str(repo.path), f"file://{repo.path}", ".", unlisted.url_of("owner/project")]
        assert client.post(BATCHES, json={"targets": bad}).status_code == 422
        batch = client.post(BATCHES, json={"targets": [*bad, "owner/one"]}).json()
        assert not unlisted.requests
    assert (batch["size"], batch["warnings"][-1]) == (1, "Rows that cannot be assessed: 4 of 5.")
    refused = client.get(f"{BATCHES}/{batch['id']}/refused").json()["items"]
    assert [row["text"] for row in refused] == bad
    assert "not an allowed forge" in client.get(f"/batches/{batch['id']}/refused").text


def test_a_request_cannot_choose_a_model_or_pass_the_cap(with_model):
    def models_of(reply):
        return with_model.site.ledger.batches.terms(reply.json()["id"]).options.models

    def send(**fields):
        return with_model.post(BATCHES, json=ORDER | fields)

    assert send(model="anthropic").status_code == 422
    assert "caps a batch at $1" in send(budget_usd=1.01).json()["detail"]
    many = [f"owner/project{number}" for number in range(200)]
    assert "above this server's cap" in send(targets=many).json()["detail"]
    capped = send(targets=many, budget_usd=0.5)
    assert (capped.json()["budget_usd"], models_of(capped)["fast"]) == (0.5, "deepseek:deepseek-flash")
    assert models_of(send(targets=many, rules_only=True)) == {}

    resume = f"{BATCHES}/{capped.json()['id']}/resume"
    assert with_model.post(resume, json={"budget_usd": 2}).status_code == 422
    assert with_model.post(resume, json={"budget_usd": 1}).json()["budget_usd"] == 1


@pytest.mark.parametrize(
    ("body", "media_type", "cause"),
    [
        ('{"targets": ["owner/one"]}', "text/plain", "Content-Type: application/json"),
        ('{"targets": ', "application/json", "not JSON"),
        ('{"targets": ["owner/one\\ud800"]}', "application/json", "targets.0"),
        ('{"targets": ["owner/one"], "budget_usd": NaN}', "application/json", "budget_usd"),
        ('{"targets": ["owner/one"], "as_of": "2999-01-01"}', "application/json", "in the future"),
    ],
)
def test_a_wrong_request_is_told_why(client, body, media_type, cause):
    reply = client.post(BATCHES, content=body, headers={"Content-Type": media_type})
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_a_form_sent_twice_is_one_batch_and_a_wrong_one_comes_back_as_typed(client):
    form = {"key": "k", "pasted": "owner/one\r\nowner/two", "name": "", "as_of": "", "budget_usd": ""}
    first, second, edited = (
        client.post("/new", data=form | change, files={"file": ("", b"")}).headers["location"]
        for change in ({}, {}, {"pasted": "owner/three"})
    )
    assert first == second != edited
    wrong = client.post("/new", data={"pasted": "./one\n./two"})
    assert wrong.status_code == 422
    assert "./one\n./two</textarea>" in wrong.text
    assert "Local paths are not accepted" in wrong.text


def test_a_batch_that_another_command_holds_is_left_alone(client):
    ledger = client.site.ledger
    batch_id = client.post(BATCHES, json=ORDER).json()["id"]
    ledger.batches.take_over(batch_id, "another", [])
    queues = ["collect", "recon", "review", "health", "risk", "render"]
    client.site.owner = "ours"
    client.site.take_up = lambda ids: [one for one in ids if ledger.batches.take_over(one, "ours", living)]
    assert client.post(f"{BATCHES}/{batch_id}/cancel").json()["run_states"] == {"cancelled": 2}

    living = ["another"]
    ledger.fleet.check_in("ours", queues[1:], 1, 60)
    assert "does not serve collect" in client.post(f"{BATCHES}/{batch_id}/resume").json()["detail"]
    ledger.fleet.check_in("ours", queues, 1, 60)
    assert "Another repovet command" in client.post(f"{BATCHES}/{batch_id}/resume").json()["detail"]
    assert ledger.views.batch(batch_id).state == "cancelled"
    living.clear()
    assert client.post(f"{BATCHES}/{batch_id}/resume").json()["run_states"] == {"queued": 2}
    assert ledger.views.batch(batch_id).owner == "ours"
