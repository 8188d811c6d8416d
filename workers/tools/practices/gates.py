"""Whether a stranger can set off a workflow's steps without a maintainer's say-so."""

import re
from collections.abc import Iterator

from workers.tools.practices.workflows import Job, Step, Workflow
from workers.tools.practices.yaml_lines import mapping, scalar, sequence

# Read generously: a finding lowers the verdict, so anything that looks like a check on the sender is one.
_GATE = re.compile(
    r"author_association|\.labels?\b|\.merged\b|head(?:\.repo|_repository)\.|\.fork\b"
    r"|(?:actor|\.login|\.user\.id|actor_id)\s{0,9}(?:==|\))|==\s{0,9}github\.(?:triggering_)?actor"
    r"|workflow_run\.event\s{0,9}(?:==\s{0,9}'(?!pull_request)|!=\s{0,9}'pull_request)"
    r"|workflow_run\.head_branch\s{0,9}[=,]|event_name\s{0,9}!=|\.outputs\.|^false$",
    re.IGNORECASE,
)
_SENDER_CHECK = re.compile(
    r"permission|author_association|membership|collaborator|authori[sz]", re.IGNORECASE
)
_EVENT_TEST = re.compile(r"event_name\s{0,9}==\s{0,9}'(\w+)'")
_MAINTAINERS_ONLY = {"labeled", "unlabeled", "assigned", "unassigned", "milestoned", "review_requested"}
# A fork's `pull_request` and review events get no secrets and a read-only token, so they are not here.
_PRIVILEGED = {"pull_request_target", "issues", "issue_comment", "discussion", "discussion_comment"}


def open_triggers(workflow: Workflow, started_by_forks: set[str]) -> set[str]:
    """The triggers that a stranger can fire and that run with the repository's own rights."""
    events = mapping(workflow.fields.get("on"))
    found = set()
    for trigger in workflow.triggers & _PRIVILEGED:
        types = {scalar(each) for each in sequence(mapping(events.get(trigger)).get("types"))}
        if not types or types - _MAINTAINERS_ONLY:
            found.add(trigger)
    chained = mapping(events.get("workflow_run"))
    if "branches" not in chained and started_by_forks & set(map(scalar, sequence(chained.get("workflows")))):
        found.add("workflow_run")
    return found


def open_steps(workflow: Workflow, triggers: set[str]) -> Iterator[tuple[Job, list[tuple[Step, set[str]]]]]:
    """Each ungated job with its ungated steps, and which of the triggers reach each step."""
    for job in _ungated_jobs(workflow):
        reaching, steps = _reaching(job, triggers), []
        for step in job.steps:
            if _checks_sender(step):
                break
            steps.append((step, _reaching(step, reaching)))
        yield job, [(step, events) for step, events in steps if events]


def _ungated_jobs(workflow: Workflow) -> list[Job]:
    dependants: dict[str, list[str]] = {}
    for job in workflow.jobs:
        for name in sequence(job.fields.get("needs")):
            dependants.setdefault(scalar(name), []).append(job.name)
    pending: list[str] = [job.name for job in workflow.jobs if _is_gated(job)]
    gated = set(pending)
    while pending:
        following = dependants.pop(pending.pop(), [])
        gated.update(following)
        pending += following
    checked = {job.name for job in workflow.jobs if any(map(_checks_sender, job.steps))}
    return [
        job
        for job in workflow.jobs
        if job.name not in gated and not checked & set(map(scalar, sequence(job.fields.get("needs"))))
    ]


def _is_gated(job: Job) -> bool:
    return "environment" in job.fields or _GATE.search(scalar(job.fields.get("if"))) is not None


def _checks_sender(step: Step) -> bool:
    described = f"{step.uses} {scalar(step.fields.get('name'))}"
    stops_strangers = "exit 1" in step.run and _GATE.search(scalar(step.fields.get("if"))) is not None
    return stops_strangers or _SENDER_CHECK.search(described) is not None


def _reaching(part: Job | Step, triggers: set[str]) -> set[str]:
    condition = scalar(part.fields.get("if"))
    if _GATE.search(condition):
        return set()
    named = set(_EVENT_TEST.findall(condition))
    return triggers & named if named else triggers
