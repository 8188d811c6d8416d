"""Takes snapshots of test repositories, and builds long histories quickly."""

import subprocess
import time
from datetime import datetime

import psutil

from schemas.diligence.request import Location, Request
from schemas.diligence.steps import CollectInput
from schemas.settings import Settings
from workers.collectors.snapshot import snapshot
from workers.context import ToolContext


def parser_cpu_seconds():
    """The parser's process stays, so its time is never among that of the children that have ended."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def take_snapshot(*arguments, **options):
    """Without its basis, which tells a local clone from a served one."""
    return whole_snapshot(*arguments, **options).model_copy(update={"basis": None})


def whole_snapshot(
    repo=None, *, as_of="2026-06-30", given=True, packages=(), settings=None, earlier=None, **location
):
    if repo:
        location["path"] = str(repo.path)
    request = Request(
        target="owner/project",
        name="owner/project",
        location=Location(**location),
        packages=packages,
        as_of=as_of,
        as_of_given=given,
    )
    stored = earlier and earlier.model_dump(mode="json")
    # As arguments, they would lose to the environment's.
    context = ToolContext(Settings().model_copy(update=settings), time.monotonic() + 60, earlier=stored)
    return snapshot(CollectInput(request=request), context)


def values(result):
    return {fact.id: fact.value for fact in result.facts}


def fact(result, fact_id):
    return next(fact for fact in result.facts if fact.id == fact_id)


def import_history(repo, commits):
    """Add (day, author, paths[, message]) commits to main in one git call. Each gives its paths new text."""
    lines = []
    for number, (day, author, paths, *message) in enumerate(commits):
        when = int(datetime.fromisoformat(f"{day}T12:00:00+00:00").timestamp())
        text = (message or ["Change the code"])[0]
        lines += ["commit refs/heads/main", f"committer {author} {when} +0000", "data <<END", text, "END"]
        for path in paths:
            lines += [f"M 100644 inline {path}", "data <<END", f"value = {number:06}  # {path}", "END"]
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=repo.path, input="\n".join([*lines, ""]).encode(), check=True
    )
