import pytest
import yaml

from workers.tools.practices import yaml_lines
from workers.tools.practices.dangerous import dangerous_workflows
from workers.tools.practices.workflows import Workflow, Workflows

TITLE = {"run": 'echo "${{ github.event.issue.title }}"'}
HEAD = "${{ github.event.pull_request.head.sha }}"
BUILD = {"run": "npm ci"}


def parsed(fields):
    text = fields if isinstance(fields, str) else yaml.safe_dump(fields, width=200)
    return Workflow("ci.yml", yaml_lines.load(text), text.splitlines())


def count(on, *steps, others=(), **job):
    workflow = parsed({"on": on, "jobs": {"main": {"steps": list(steps), **job}}})
    return dangerous_workflows(Workflows([workflow, *map(parsed, others)])).value


def checkout(version="v4.2.2", **arguments):
    return {"uses": f"actions/checkout@{version}", "with": {"ref": HEAD} | arguments}


@pytest.mark.parametrize(
    ("on", "step"),
    [
        ("issues", TITLE),
        (["push", "issue_comment"], {"run": "run ${{ inputs.text || github.event.comment.body }}"}),
        ("pull_request_target", {"run": "git push origin ${{github.head_ref}}"}),
        ("issues", {"uses": "actions/github-script@v7", "with": {"script": TITLE["run"]}}),
        ("issues", {"env": {"TITLE": "${{ github.event.issue.title }}"}, "run": "echo ${{ env.TITLE }}"}),
        ("issues", {"run": "cat <<'END'\n${{ github.event.issue.body }}\nEND"}),
    ],
)
def test_a_strangers_text_in_a_privileged_script_is_found(on, step):
    assert count(on, step) == 1


@pytest.mark.parametrize(
    ("on", "step"),
    [
        ("pull_request", {"run": "echo ${{ github.head_ref }}"}),
        ("pull_request_target", TITLE),
        ({"issues": {"types": ["labeled"]}}, TITLE),
        ("issues", {"env": {"TITLE": "${{ github.event.issue.title }}"}, "run": 'echo "$TITLE"'}),
        ("issues", {"run": "echo ${{ contains(github.event.issue.title, 'bug') }}"}),
        ("issues", {"run": "echo ${{ github.event.issue.title && 'yes' || 'no' }}"}),
        ("issues", {"run": "cat <<'END'\n${{ github.event.issue.title }}\nEND"}),
        ("issues", TITLE | {"if": "github.event.issue.author_association == 'OWNER'"}),
        (["issues", "push"], TITLE | {"if": "github.event_name == 'push'"}),
    ],
)
def test_text_that_no_stranger_can_turn_into_privileged_code_is_not(on, step):
    assert count(on, step) == 0


def test_a_check_of_the_sender_protects_later_steps_and_jobs():
    check = {"uses": "owner/check-user-permission@v2"}
    assert (count("issues", check, TITLE), count("issues", TITLE, check)) == (0, 1)
    jobs = {
        "ask": {"environment": "approval"},
        "next": {"needs": "ask"},
        "last": {"needs": ["next"], "steps": [TITLE]},
    }
    assert dangerous_workflows(Workflows([parsed({"on": "issues", "jobs": jobs})])).value == 0


@pytest.mark.parametrize(
    ("steps", "job", "expected"),
    [
        ([checkout(), BUILD], {}, 1),
        ([checkout("v7", **{"allow-unsafe-pr-checkout": True}), {"uses": "./build"}], {}, 1),
        ([checkout(), BUILD | {"env": {"KEY": "${{ secrets.KEY }}"}}], {"permissions": {}}, 1),
        ([checkout(), BUILD], {"permissions": {"contents": "read"}}, 0),
        ([checkout("v4"), BUILD], {}, 0),
        ([checkout(), {"run": "git diff main"}], {}, 0),
        ([BUILD, checkout()], {}, 0),
        ([checkout(path="theirs"), BUILD], {}, 0),
        ([checkout(ref="${{ github.head_ref }}"), BUILD], {}, 0),
        ([checkout(), BUILD], {"if": "contains(github.event.pull_request.labels.*.name, 'safe')"}, 0),
    ],
)
def test_a_forks_code_counts_only_when_it_runs_with_rights(steps, job, expected):
    assert count("pull_request_target", *steps, **job) == expected


@pytest.mark.parametrize(("first_trigger", "expected"), [("pull_request", 1), ("push", 0)])
def test_a_chained_workflow_counts_only_after_one_that_forks_start(first_trigger, expected):
    first = {"name": "CI", "on": first_trigger, "jobs": {"test": {}}}
    theirs = checkout(ref="${{ github.event.workflow_run.head_sha }}")
    assert count({"workflow_run": {"workflows": ["CI"]}}, theirs, BUILD, others=[first]) == expected


def test_findings_cite_their_lines():
    text = f"""on: pull_request_target
jobs:
  main:
    steps:
      - uses: actions/checkout@{"a" * 40} # v4.1.1
        with:
          ref: {HEAD}
      - run: |
          make
          echo ${{{{ github.head_ref }}}}
"""
    citations = dangerous_workflows(Workflows([parsed(text)])).citations
    assert [(each.line, each.quote) for each in citations] == [(10, "github.head_ref"), (7, None)]
