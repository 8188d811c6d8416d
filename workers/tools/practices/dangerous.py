"""Workflows in which a stranger can run code with the repository's rights."""

import re
from collections.abc import Iterator

from schemas.diligence.facts import Citation, Fact
from schemas.language import say
from workers.tools.practices.gates import open_steps, open_triggers
from workers.tools.practices.workflows import Job, Step, Workflow, Workflows, grants_write
from workers.tools.practices.yaml_lines import mapping, scalar

_EXPRESSION = re.compile(r"\$\{\{([^{}]{1,400})\}\}")
_STRANGERS_TEXT = {
    "issues": r"event\.issue\.(?:title|body)",
    "issue_comment": r"event\.(?:issue\.(?:title|body)|comment\.body)",
    "discussion": r"event\.discussion\.(?:title|body)",
    "discussion_comment": r"event\.(?:discussion\.(?:title|body)|comment\.body)",
    "pull_request_target": r"head_ref|event\.pull_request\."
    r"(?:title|body|head\.(?:ref|label|repo\.(?:default_branch|description|homepage)))",
    "workflow_run": r"event\.workflow_run\."
    r"(?:head_branch|display_title|head_commit\.(?:message|author\.(?:name|email)))",
}
_QUOTED_HEREDOC = re.compile(r"<<-? ?['\"\\]")
_FORK_COMMIT = re.compile(
    r"pull_request\.(?:head\.sha|merge_commit_sha)|workflow_run\.head_(?:sha|commit)|pull/"
)
_FORK_REPOSITORY = re.compile(r"pull_request\.head\.repo|workflow_run\.head_repository")
_RUNS_THE_TREE = re.compile(
    r"(?:^|[;&|(])[ \t]{0,40}+(?:sudo )?(?:\./[\w.]|(?:make|cmake|mvn|gradle|sbt|tox|nox|pytest|rake)(?!\S)"
    r"|(?:npm|pnpm|bun) (?:ci|install|i|run|test|build)\b(?! -g| --global)|yarn(?!\S| global)"
    r"|bundle (?:exec|install)|uv (?:run|sync)|poetry install|pip3? install (?:-e |-r |\.)"
    r"|cargo (?:build|test|run|clippy|bench)|go (?:test|run|generate)|composer (?:install|update)"
    r"|dotnet (?:build|test|run)|(?:python3?|node|bash|sh|ruby) [\w.])(?![^\n]{0,200}--ignore-scripts)",
    re.MULTILINE,
)
# Since July 2026 actions/checkout refuses a fork's code unless told otherwise. These releases are older.
_OLD_CHECKOUT = re.compile(r"[@ #]v(?:1\b|(?:2\.[0-7]|3\.[0-6]|4\.[0-3]|[56]\.0)\.\d)")


def dangerous_workflows(workflows: Workflows) -> Fact:
    started_by_forks = {
        str(scalar(each.fields.get("name")) or each.path)
        for each in workflows.read
        if each.triggers & {"pull_request", "pull_request_target"}
    }
    injections: list[Citation] = []
    checkouts: list[Citation] = []
    for workflow in workflows.read:
        if triggers := open_triggers(workflow, started_by_forks):
            for job, steps in open_steps(workflow, triggers):
                injections += filter(None, (_injection(workflow, job, *step) for step in steps))
                checkouts += _untrusted_checkout(workflow, job, steps)
    note = say(
        "Scripts into which a stranger's text is pasted: {injections}. "
        "Privileged jobs that run a stranger's code: {checkouts}.",
        injections=len(injections),
        checkouts=len(checkouts),
    )
    found = injections + checkouts
    return workflows.fact("dangerous_workflows", len(found), found, note)


def _injection(workflow: Workflow, job: Job, step: Step, triggers: set[str]) -> Citation | None:
    script = step.argument("script") if step.uses.startswith("actions/github-script@") else step.run
    strangers_text = re.compile(
        rf"github\.(?:{'|'.join(_STRANGERS_TEXT[each] for each in sorted(triggers))})"
    )
    heredoc = _QUOTED_HEREDOC.search(script)
    for expression in _EXPRESSION.finditer(script):
        for value in _values(expression[1]):
            if value.startswith("env."):
                assigned = _EXPRESSION.search(_variable(value[4:], step, job, workflow)[:400])
                sources = _values(assigned[1]) if assigned else []
            else:
                sources = [value]
            for source in filter(strangers_text.fullmatch, sources):
                # Only text with line breaks can end a quoted here-document.
                if (
                    not heredoc
                    or heredoc.start() > expression.start()
                    or source.endswith(("body", "message"))
                ):
                    return Citation(path=workflow.path, line=script.line_at(expression.start()), quote=value)
    return None


def _values(expression: str) -> list[str]:
    """The operands that can become the result. Those before an `&&` are only tested."""
    return [alternative.rpartition("&&")[2].strip() for alternative in expression.split("||")]


def _variable(name: str, *scopes: Step | Job | Workflow) -> str:
    variables = (mapping(scope.fields.get("env")) for scope in scopes)
    return next((scalar(each[name]) for each in variables if name in each), "")


def _untrusted_checkout(
    workflow: Workflow, job: Job, steps: list[tuple[Step, set[str]]]
) -> Iterator[Citation]:
    permissions = workflow.permissions(job)
    if permissions is not None and not grants_write(permissions) and not _uses_secrets(job):
        return
    checkout = None
    for step, triggers in steps:
        if step.uses.startswith("actions/checkout@") and not step.argument("path"):
            is_privileged = triggers & {"pull_request_target", "workflow_run"}
            checkout = (
                step if is_privileged and _is_of_fork(step) and _is_let_through(workflow, step) else None
            )
        elif checkout and (step.uses.startswith("./") or _RUNS_THE_TREE.search(step.run)):
            yield Citation(path=workflow.path, line=checkout.argument("ref").line or checkout.uses.line)
            return


def _is_of_fork(checkout: Step) -> bool:
    # A branch name without the fork's repository names one of the project's own branches.
    return bool(
        _FORK_COMMIT.search(checkout.argument("ref"))
        or _FORK_REPOSITORY.search(checkout.argument("repository"))
    )


def _is_let_through(workflow: Workflow, checkout: Step) -> bool:
    if checkout.argument("allow-unsafe-pr-checkout") == "true":
        return True
    number = checkout.uses.line
    # The whole line, since the release of an action that is pinned by hash stands in a comment.
    return any(_OLD_CHECKOUT.search(line[:300]) for line in workflow.lines[number - 1 : number])


def _uses_secrets(job: Job) -> bool:
    parts = [job.fields, *(step.fields for step in job.steps)]
    values = [value for part in parts for key in ("env", "with") for value in mapping(part.get(key)).values()]
    texts = [*map(scalar, values), *(step.run for step in job.steps)]
    return any(re.search(r"secrets\.(?!GITHUB_TOKEN)", text) for text in texts)
