"""What replaces the reading of repositories in the fleet's rows, for repovet and its peers alike.

With real steps, four tools are replaced by what they found in one real repository, salted so that no two
prompts are equal. With light steps, the graph stays, but tools and roles do next to nothing.
As a module, this is the `repovet` command with those tools.
"""

import os
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from orchestrator.diligence.findings import risks_of, weightiest
from orchestrator.engine.census import typical_steps
from orchestrator.engine.loading import SHIPPED_FLOWS, load_flow
from schemas.diligence.findings import Shortlist, Suspect
from schemas.diligence.further_reading import Bundle, FurtherReading
from schemas.diligence.request import VERIFIERS, Location, Request
from schemas.diligence.snapshot import Snapshot
from schemas.diligence.steps import CollectInput, ReadingInput, ShortlistInput
from schemas.flow import Flow
from schemas.reading import FileText, InRepository, Pinned, Surroundings
from schemas.role import Role
from workers.context import ToolContext
from workers.tools.registry import BUILT_IN, Tool

RECORDING_VARIABLE = "BENCHMARK_RECORDING"  # names the recording's file. Unset, the steps are light.
_LIGHT_CORE_FILES, _LIGHT_BUNDLES = 10, 8
CALLS_OF_NINETEEN_STEPS = 14
_SINGLE_CALLS = 5  # recon, health, code_review, risk_analyst and audit


class Recording(BaseModel):
    snapshot: Snapshot
    reading: FurtherReading
    surroundings: Surroundings  # of one function, for every verifier


def record(clone, settings):
    from workers.tools.reading.files import open_tree
    from workers.tools.search.surroundings import context_of

    context, location = ToolContext(settings, time.monotonic() + 600), Location(path=str(clone))
    request = Request(target="a/b", name="a/b", location=location, as_of=datetime.now(UTC).date())
    taken = BUILT_IN["snapshot"].function(CollectInput(request=request), context)
    taken.date_is_confirmed = True
    pinned, file = Pinned(location=location, commit=taken.commit), taken.core_files[0]
    wanted = ReadingInput(repository=pinned, core_files=taken.core_files, depth=request.depth)
    function = max(file.functions, key=lambda each: each.complexity)
    with open_tree(pinned, context) as tree:
        surroundings = context_of(tree, file.path, function.start_line, None, context)
    reading = BUILT_IN["plan_reading"].function(wanted, context)
    return Recording(snapshot=taken, reading=reading, surroundings=surroundings)


def calls_a_run(recording):
    """`recording` is None for light steps."""
    reviews = _LIGHT_CORE_FILES + _LIGHT_BUNDLES
    if recording:
        reviews = len(recording.snapshot.core_files) + len(recording.reading.bundles)
    return reviews + VERIFIERS["standard"] + _SINGLE_CALLS


@cache
def _recording():
    return Recording.model_validate_json(Path(os.environ[RECORDING_VARIABLE]).read_bytes())


def _moved(files, folder):
    return [file.model_copy(update={"path": f"{folder}/{file.path}"}) for file in files]


def snapshot(given: CollectInput, context: ToolContext) -> Snapshot:
    """For a repository called OWNER/repo-NUMBER."""
    recorded, number = _recording().snapshot, int(given.request.name.rpartition("-")[2])
    facts = [
        fact.model_copy(update={"value": fact.value + number}) if fact.id == "contributors" else fact
        for fact in recorded.facts
    ]
    files = _moved(recorded.core_files, f"r{number}")
    return recorded.model_copy(update={"core_files": files, "facts": facts})


def plan_reading(given: ReadingInput, context: ToolContext) -> FurtherReading:
    recorded, folder = _recording().reading, given.core_files[0].path.partition("/")[0]
    bundles = [Bundle(parts=_moved(bundle.parts, folder)) for bundle in recorded.bundles]
    return recorded.model_copy(update={"bundles": bundles})


def build_search_index(given: InRepository, context: ToolContext) -> FileText:
    return FileText(text="")


def shortlist_findings(given: ShortlistInput, context: ToolContext) -> Shortlist:
    around = _recording().surroundings
    suspects = [
        Suspect(path=each.place[0], line=each.place[1], claim=each.explanations[0].text, surroundings=around)
        for each in weightiest(risks_of(given.files), VERIFIERS[given.depth])
    ]
    return Shortlist(suspects=suspects)


class Loose(BaseModel):
    model_config = ConfigDict(extra="allow")


def light_tool(given: Loose, context: ToolContext) -> Loose:
    """Whatever the flow's expressions read of any tool, in a few bytes."""
    name = given.request["name"] if "request" in given.model_extra else given.repository["commit"]
    counts = {"core_files": _LIGHT_CORE_FILES, "bundles": _LIGHT_BUNDLES, "suspects": VERIFIERS["standard"]}
    return Loose(
        **dict.fromkeys(("commit", "head", "readme", "facts"), name),
        **dict.fromkeys(("subfolder", "description", "consulted", "coverage"), None),
        **{field: [f"{name}/{number}" for number in range(count)] for field, count in counts.items()},
        issues=[],
        report={},
        digest={},
    )


def _light_role(name, inputs, **terms):
    shapes = {"input": dict.fromkeys(inputs, "any"), "output": {"statements": ["str"]}}
    return Role(goal=f"Write a note as {name}.", **shapes, **terms)


def flow_for(steps):
    flow = load_flow(SHIPPED_FLOWS / "due-diligence")
    if steps == "real":
        return flow
    kept = {"queue", "model", "reserve", "max_output_tokens"}
    roles = {
        step.role: _light_role(step.role, step.inputs, **flow.roles[step.role].model_dump(include=kept))
        for step, _ in typical_steps(flow.steps)
        if step.role
    }
    return flow.model_copy(update={"roles": roles})


def nineteen_steps(has_model):
    """The graph of version 0.1.0, for light steps. Without a model, tools take the roles' places."""
    roles = {}

    def tool(name, queue, *earlier):
        given = {"request": "input"} | {each: each for each in earlier}
        return {"id": name, "tool": "evidence", "queue": queue, "with": given}

    def agent(name, queue, *earlier):
        step = tool(name, queue, *earlier)
        if not has_model:
            return step
        roles[name] = _light_role(name, step["with"], queue=queue)
        return {"id": name, "role": name, "with": step["with"]}

    reviews = {"map": "snapshot.core_files", "as": "file", "do": agent("file_review", "review", "file")}
    code_review = {"steps": [reviews | {"id": "reviews"}, agent("code_review", "review", "reviews")]}
    steps = [
        {"parallel": [tool("snapshot", "collect"), tool("forge", "collect")]},
        tool("advisories", "collect", "snapshot", "forge"),
        tool("evidence", "collect", "snapshot", "forge", "advisories"),
        {
            "parallel": [
                agent("recon", "recon", "snapshot"),
                agent("health", "health", "evidence"),
                code_review,
            ]
        },
        agent("risk_analyst", "risk", "evidence", "recon", "health", "code_review"),
        tool("render", "render", "snapshot", "evidence", "recon", "health", "reviews", "risk_analyst"),
    ]
    kept = flow_for("real").model_dump(include={"name", "input", "output", "digest"})
    return Flow.model_validate(kept | {"steps": steps, "roles": roles})


def install():
    """On a thread, where the peers run them too."""
    if os.environ.get(RECORDING_VARIABLE):
        for name in ("snapshot", "plan_reading", "build_search_index", "shortlist_findings"):
            BUILT_IN[name] = Tool(f"{__spec__.name}:{name}", is_isolated=False)
    else:
        BUILT_IN.update(dict.fromkeys(BUILT_IN, Tool(f"{__spec__.name}:light_tool", is_isolated=False)))


if __name__ == "__main__":
    from orchestrator.cli.main import main

    install()
    main()
