"""A repository's GitHub Actions workflows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from schemas.diligence.facts import Citation, Fact, known, not_applicable, unknown
from schemas.language import say
from workers.tools.git.repository import Tree
from workers.tools.practices import yaml_lines
from workers.tools.practices.reading import MAX_CITATIONS, select
from workers.tools.practices.yaml_lines import Text, mapping, scalar, sequence

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_MAX_SCOPES = 50


@dataclass(frozen=True)
class Step:
    fields: dict[str, Any]

    @property
    def uses(self) -> Text:
        return scalar(self.fields.get("uses"))

    @property
    def run(self) -> Text:
        return scalar(self.fields.get("run"))

    def argument(self, name: str) -> Text:
        return scalar(mapping(self.fields.get("with")).get(name))


@dataclass(frozen=True)
class Job:
    name: Text
    fields: dict[str, Any]

    @property
    def steps(self) -> list[Step]:
        """A job that calls another workflow is its own only step."""
        if "uses" in self.fields:
            return [Step(self.fields)]
        return [Step(step) for step in sequence(self.fields.get("steps")) if isinstance(step, dict)]


@dataclass(frozen=True)
class Workflow:
    path: str
    fields: dict[str, Any]
    lines: list[str]

    @property
    def triggers(self) -> set[str]:
        return {scalar(name) for name in sequence(self.fields.get("on"))}

    @property
    def jobs(self) -> list[Job]:
        return [Job(scalar(name), mapping(job)) for name, job in mapping(self.fields.get("jobs")).items()]

    def permissions(self, job: Job) -> Any:
        """The job's own, else the workflow's. None leaves them to the repository's settings."""
        return job.fields.get("permissions", self.fields.get("permissions"))


@dataclass(frozen=True)
class Workflows:
    read: list[Workflow] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def steps(self) -> Iterator[tuple[str, Step]]:
        return ((each.path, step) for each in self.read for job in each.jobs for step in job.steps)

    def fact(self, fact_id: str, value: object, faults: list[Citation], note: str) -> Fact:
        """A fact about every workflow. Finding no fault proves nothing while one of them is unread."""
        if not (self.read or self.unread):
            return not_applicable(fact_id, say("The repository has no GitHub Actions workflow."))
        if self.unread and not faults:
            return unknown(fact_id, say("The workflow {path} could not be read.", path=self.unread[0]))
        details = {"sample_size": len(self.read), "citations": faults[:MAX_CITATIONS]}
        return known(fact_id, value, note=note, **details)


def read_workflows(tree: Tree) -> Workflows:
    paths, left_out = select(tree, filter(_WORKFLOW.fullmatch, tree.files), budget_bytes=2**21)
    workflows = Workflows(unread=left_out)
    for path, text in tree.texts(paths):
        try:
            workflow = Workflow(path, mapping(yaml_lines.load(text)), text.splitlines())
        except ValueError:
            workflows.unread.append(path)
            continue
        if workflow.jobs:
            workflows.read.append(workflow)
    return workflows


def grants_write(permissions: Any) -> bool:
    return permissions == "write-all" or "write" in islice(mapping(permissions).values(), _MAX_SCOPES)
