"""All the problems of one flow."""

from collections import ChainMap, defaultdict
from graphlib import CycleError, TopologicalSorter

from orchestrator.engine.checks.actions import Installed, checked_shape
from orchestrator.engine.checks.kinds import kind_of
from orchestrator.engine.checks.reading import Problem, Read, choices
from orchestrator.engine.checks.walking import Names, Walk
from schemas.flow import Flow
from schemas.usage import RunRecord


def problems_of(flow: Flow, installed: Installed | None) -> list[Problem]:
    """Without `installed`, tools, support modules and models are taken on trust."""
    walk = Walk(flow, installed)
    names: Names = ChainMap({"input": kind_of(checked_shape(flow.input, walk, ("input",)))})
    walk.kind(flow.label, names, ("label",))
    walk.in_row(flow.steps, names, ("steps",))
    walk.kind(flow.same_as, names, ("same_as",))
    names["run"] = kind_of(RunRecord)
    walk.kind(flow.output, names, ("output",))
    walk.kind(flow.digest, names, ("digest",))
    unknown = [Problem(read.where, _why_unknown(read, walk)) for read in walk.reads if not read.is_known]
    return list(dict.fromkeys(walk.problems + unknown))


def _why_unknown(read: Read, walk: Walk) -> str:
    if read.name == "run":
        return "`run` changes as the run goes on, so only `with`, `output` and `digest` can read it."
    if read.name not in walk.ids:
        hint = choices(read.name, ["input", *sorted(walk.ids)])
        return (
            f"Nothing is called `{read.name}` here. {hint} Plain text needs two pairs of quotes: \"'text'\"."
        )
    graph = defaultdict(set)
    for other in walk.reads:
        if other.reader and (other.is_known or other is read):
            graph[other.reader].add(other.name)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as cycle:
        chain = " -> ".join(cycle.args[1])
        return f"These wait for each other: {chain}. To go back to earlier work, use a `loop`."
    return f"`{read.name}` cannot be read here: it runs later, side by side, or inside another construct."
