import pytest

from orchestrator.cli.approving import edited_value
from orchestrator.cli.flow_running import records_from
from orchestrator.cli.session import session
from orchestrator.intake.flow_inputs import Inputs
from orchestrator.intake.options import IntakeOptions
from schemas.errors import UsageError
from schemas.flow import Flow
from schemas.people import Question
from schemas.settings import Settings

SHAPE = {
    "ticket_id": "str",
    "count": {"type": "int", "default": 1},
    "tags": {"type": ["str"], "default": []},
    "files": {"type": [{"name": "str", "text": "str"}], "default": []},
}
TWO = [("1.10", 2), ("café, or not", 1)]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setitem(vars(session), "base_dir", tmp_path)
    inputs = Inputs(Flow(name="test", input=SHAPE, steps=[{"value": 1}]), IntakeOptions(), Settings())
    return lambda *texts: [
        run.input for run in inputs.runs(records_from(texts, inputs.kinds, inputs.required))
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.json",
            '[{"ticket_id": 1.10, "count": 2}, {"ticket_id": "café, or not", "count": null}]'.encode(),
        ),
        (
            "a.jsonl",
            '{"ticket_id": "1.10", "count": 2}\r\n\r\n{"ticket_id": "café, or not"}'.encode("utf-8-sig"),
        ),
        ("a.yaml", "- ticket_id: 1.10\n  count: 2\n- ticket_id: café, or not\n".encode("utf-16")),
        ("a.csv", 'ticket_id,count\n1.10,2\n"café, or not",\n'.encode()),
        ("a.csv", '```csv\nticket_id,count\n1.10,2\n"café, or not",\n```\n'.encode()),
        ("a.csv", "My tickets;\r\n\r\nTicket ID;Count\r\n1.10;2\r\n;\r\ncafé, or not;\r\n".encode("cp1252")),
    ],
)
def test_a_batch_file_as_people_save_it(read, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    runs = read(name, "tags=a", "tags=b")
    assert [(run["ticket_id"], run["count"]) for run in runs] == TWO
    assert [run["tags"] for run in runs] == [["a", "b"]] * 2


def test_one_input_as_fields_or_json(read, tmp_path):
    (tmp_path / "note.txt").write_text("Hello")
    [fields] = read("ticket_id=@@home", "files=@note.txt", 'tags=["x"]')
    assert fields == {
        "ticket_id": "@home",
        "count": 1,
        "tags": ["x"],
        "files": [{"name": "note.txt", "text": "Hello"}],
    }
    assert read('{"ticket_id": "a=b"}')[0]["ticket_id"] == "a=b"


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("ticket_id,count\na,1\nb,many\n", "a.csv, line 3 does not fit the flow: count"),
        ("ticket_id,count\n,1\n", "a.csv, line 2 lacks `ticket_id`"),
        ("ticket_id,count\na, b,1\n", "a.csv, line 2 has more cells"),
        ('ticket_id\n"a\nb\n', "a.csv, line 2: unexpected end of data"),
        ("ticket_id,count\nTotal outage,1\nsummer,2\nTotal:,3\n", "a.csv, line 4 looks like a total"),
        ("count;ticket_id\n1;a\n;合计 1\n", "a.csv, line 3 looks like a total"),
        ("id\na\n", "needs a header with these columns: ticket_id"),
        ("ticket_id\n", "this one has 0"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(read, tmp_path, content, told):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(UsageError, match=told):
        read("a.csv")


@pytest.mark.parametrize("field", ["ticket_id", "files"])
def test_a_file_named_without_its_at_sign_is_refused(read, tmp_path, field):
    (tmp_path / "note.txt").write_text("Hello")
    with pytest.raises(UsageError, match=f"write {field}=@note.txt"):
        read(f"{field}=note.txt")
    assert read('{"ticket_id": "note.txt"}')[0]["ticket_id"] == "note.txt"
    assert read(f"ticket_id={'long ' * 999}.txt")


def test_a_misspelt_field_is_refused(read):
    with pytest.raises(UsageError, match="Did you mean `count`"):
        read("ticket_id=a", "cuont=2")


def test_an_edit_changes_only_the_fields_that_it_names():
    question = Question(message="", shown={"n": 1, "ok": True, "code": "007", "rows": [{"n": 1.5}]})
    edited = edited_value(question, ["ok=false", "code=8", '{"rows": [{"n": 2}, {"n": 3}]}'])
    assert edited == {"n": 1, "ok": False, "code": "8", "rows": [{"n": 2}, {"n": 3}]}
    assert edited_value(Question(message="", shown="a draft"), ["value=better"]) == "better"
    assert edited_value(Question(message="", shown={"due": None}), ["due=null"]) == {"due": None}
