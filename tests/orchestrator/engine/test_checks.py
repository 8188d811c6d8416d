from pathlib import Path

import pytest

from orchestrator.engine.loading import load_flow
from orchestrator.intake.flows import open_flow, shipped_flows
from schemas.errors import UsageError
from schemas.settings import Settings
from tests.support.flows import write_flow

FLOW = """\
input: {text: str}
steps:
  - id: parts
    tool: split_text
    with: {text: input.text}
  - id: notes
    map: parts.sections
    do:
      id: note
      role: noter
      with: {text: item.text}
  - id: last
    role: noter
    with: {text: "notes[0].gist"}
"""
ROLE = """\
goal: Take a note.
prompt: "{{ text }}"
input: {text: str}
output:
  gist: str
  internal_notes: str
"""
LAST = '{text: "notes[0].gist"}'


def refusal(folder):
    with pytest.raises(UsageError) as caught:
        open_flow(str(folder), Path.cwd(), Settings())
    return str(caught.value).replace(f"{folder}/", "")


@pytest.mark.parametrize("name", shipped_flows())
def test_the_shipped_flows_pass(name):
    assert open_flow(name, Path.cwd(), Settings()).name == name


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        (
            "role: noter",
            "role: notr",
            "flow.yaml:10: There is no file roles/notr.yaml. Did you mean `noter`?",
        ),
        ("split_text", "chop", "flow.yaml:4: There is no tool 'chop' here."),
        ("{text: item.text}", "{}", "flow.yaml:11: noter needs the input `text`."),
        ("item.text}", "item.text, mood: 1}", "flow.yaml:11: noter has no input `mood`."),
        ("item.text", "null", "flow.yaml:11: `text` is null, but must be text."),
        ("item.text", "none", "flow.yaml:11: `text` is null, but must be text."),
        ("{text: item.text}", "{text: }", "flow.yaml:11: `text` is null, but must be text."),
        ("gist: str", "gist: {type: int, min: 5, max: 1}", "roles/noter.yaml:5: Nothing fits 'gist'"),
        (
            "gist: str",
            "gist: {type: string, enum: [a, b], maxLength: 9}",
            "roles/noter.yaml:5: 'gist' is written as JSON Schema, which flows do not use. "
            "For `enum`, write `one_of`. For `maxLength`, write `max`.",
        ),
        (
            "input: {text: str}",
            "input: {type: object, properties: {text: {type: string}}}",
            "flow.yaml:1: 'input' is written as JSON Schema",
        ),
        ("item.text", "item", "flow.yaml:11: `text` is a mapping, but must be text."),
        ("item.text", "item.txt", "flow.yaml:11: There is no field `txt`. Did you mean `text`?"),
        ("map: parts.sections", "map: parts", "flow.yaml:7: `parts` is a mapping, but must be a list."),
        ("input.text", "last.gist", "flow.yaml:5: These wait for each other: "),
        ("notes[0].gist", "note.gist", "flow.yaml:14: `note` cannot be read here"),
        ("notes[0].gist", "notes.gist", "flow.yaml:14: `.gist` is read from a list"),
        ("notes[0].gist", "notes[0].internal_notes", "flow.yaml:14: `internal_notes` are stored and never"),
        ("notes[0].gist", "friendly", "flow.yaml:14: Nothing is called `friendly` here."),
        ("notes[0].gist", "{{ input.text }}", "flow.yaml:14: `{{ input.text }}` is no expression"),
        ("notes[0].gist", "input.text | shout", "flow.yaml:14: `input.text | shout` is no expression"),
        (LAST, f"{LAST}\n    when: run.seconds > 1", "flow.yaml:15: `run` changes as the run goes on"),
        (LAST, f"{LAST}\n    retries: 1", "flow.yaml:15: Set `retries` in the role's file."),
        (
            LAST,
            f"{LAST}\n  - {{id: r, route: {{a: null}}, default: b}}",
            "flow.yaml:15: There is no route `b`.",
        ),
        ("id: last", "id: note", "flow.yaml:12: The id `note` is taken."),
        ("  - id: last", "    id: last", "flow.yaml:12: Not valid YAML: `id` is given twice."),
        ("      with: {text: item", "      wiht: {text: item", "flow.yaml:11: `wiht` means nothing here."),
        ("    tool: split_text\n", "", "flow.yaml:3: In `steps`: a step needs either `role` or `tool`."),
        ("    tool:", "\ttool:", "flow.yaml:4: Not valid YAML"),
        (FLOW, "", "flow.yaml:1: A mapping of keys is expected here."),
        ("gist: str", "gist: string", "roles/noter.yaml:5: The field 'gist' has the unknown type 'string'."),
        ("{{ text }}", "{{ txt }}", "roles/noter.yaml:2: Line 1 of the prompt: Nothing is called `txt`."),
        (
            "{{ text }}",
            "{{ text.body }}",
            "roles/noter.yaml:2: Line 1 of the prompt: `.body` is read from text",
        ),
        ("{{ text }}", "Note {text}", "roles/noter.yaml:2: The prompt shows the model none of its input."),
        ("Take a note.", "Note {{ text }}.", "roles/noter.yaml:1: `goal` is sent as it stands."),
        (
            "Take a note.",
            "Do this: note",
            "roles/noter.yaml:1: Not valid YAML: mapping values are not allowed",
        ),
        (
            "output:",
            "modle: fast\noutput:",
            "roles/noter.yaml:4: `modle` means nothing here. Did you mean `model`?",
        ),
        ("input.text", "text", "flow.yaml:5: Nothing is called `text` here. Did you mean `input.text`?"),
        ("notes[0].gist", "notes | random", "flow.yaml:14: `notes | random` is no expression: No filter"),
        ("id: last", "id: the-last", "flow.yaml:12: `the-last` is no name."),
        ("notes[0].gist", "notes[0]['jist']", "flow.yaml:14: There is no field `jist`."),
        ("notes[0].gist", "notes | map(attribute='jist') | join", "flow.yaml:14: There is no field `jist`."),
        (
            "notes[0].gist",
            "notes | map(attribute='gist')",
            "flow.yaml:14: `text` is a list, but must be text.",
        ),
        ("notes[0].gist", "len(notes)", "flow.yaml:14: There is no function `len`."),
        ("goal: Take a note.\n", "", "roles/noter.yaml:1: `goal` is missing."),
        (
            "output:",
            "tools: [read_file]\noutput:",
            "roles/noter.yaml:3: read_file needs the field `repository`",
        ),
        ("output:", "model: gpt\noutput:", "roles/noter.yaml:4: Unknown model provider 'gpt'."),
    ],
)
def test_a_problem_is_named_with_its_file_and_line(tmp_path, right, wrong, told):
    write_flow(tmp_path, FLOW.replace(right, wrong, 1), noter=ROLE.replace(right, wrong, 1))
    assert refusal(tmp_path).startswith(told)


@pytest.mark.parametrize("kind", ["str?", "any", "{type: 'str?', max: 9}", "{one_of: [a], type: 'str?'}"])
def test_null_may_be_given_where_it_fits(tmp_path, kind):
    role = ROLE.replace("input: {text: str}", f"input:\n  text: str\n  mood: {kind}")
    flow = FLOW.replace("item.text}", "item.text, mood: null}").replace('gist"}', 'gist", mood: none}')
    assert load_flow(write_flow(tmp_path, flow, noter=role)).roles.keys() == {"noter"}


def test_all_problems_are_told_at_once_also_without_the_tools(tmp_path):
    write_flow(tmp_path, FLOW.replace("role: noter", "role: nobody"), noter=ROLE)
    with pytest.raises(UsageError, match=r"(?s)flow.yaml:10: .*flow.yaml:13: "):
        load_flow(tmp_path)


def test_a_broken_template_is_found(tmp_path):
    write_flow(tmp_path, FLOW, noter=ROLE)
    (tmp_path / "result.md.j2").write_text("# Notes\n{{ result | sparkle }}")
    assert refusal(tmp_path) == "result.md.j2:2: No filter named 'sparkle'."


def test_what_a_template_reads_is_checked_against_the_output(tmp_path):
    write_flow(tmp_path, FLOW + "output: {notes: notes}", noter=ROLE)
    (tmp_path / "result.md.j2").write_text(
        "{{ notes }}\n{% for one in result.notes | selectattr('gist') %}\n{{ loop.index }} {{ one.jist }}\n"
        "{% endfor %}{% macro m(x) %}{{ x.any }}{% endmacro %}{% set y = 1 %}{{ m(y) }}{{ result.note }}"
    )
    assert refusal(tmp_path).splitlines() == [
        "result.md.j2:1: Nothing is called `notes`. Choose from: result, say.",
        "result.md.j2:3: There is no field `jist`. Did you mean `gist`?",
        "result.md.j2:4: There is no field `note`. Did you mean `notes`?",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    clean = load_flow(write_flow(tmp_path, FLOW, noter=ROLE))
    (tmp_path / "flow.yaml").write_text(FLOW, encoding, newline="\r\n")
    (tmp_path / "roles" / "noter.yaml").rename(tmp_path / "roles" / "noter.yml")
    assert load_flow(tmp_path) == clean
