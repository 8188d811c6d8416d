"""How much of what the build downloads is fixed by a hash."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from schemas.diligence.facts import Citation, Fact, known, not_applicable, unknown
from schemas.language import say
from workers.tools.code.paths import is_vendored, language_of
from workers.tools.git.repository import Tree
from workers.tools.practices.reading import MAX_CITATIONS, select
from workers.tools.practices.workflows import Workflows

_DOCKERFILE = re.compile(r"(?:^|[/._-])(?:docker|container)file(?:[.-][^/]{1,60})?$")
_HASH = re.compile(r"@(?:[0-9a-f]{40}|sha256:[0-9a-f]{64})\b")
_FROM = re.compile(r"\s*FROM\s+(?:--\S+\s+)?(\S+)(?:\s+AS\s+(\S+))?", re.IGNORECASE)
_ARG = re.compile(r"\s*ARG\s+(\w+)=(\S+)", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_COMMAND = re.compile(
    r"\b(?:(?P<pip>pip3? install)|(?P<npm>npm (?:ci|install|i|update))|(?P<go>go (?:install|get))"
    r"|(?:curl|wget) [^|;&]{1,300}+\| ?(?:sudo (?:-E )?)?(?:ba|z)?sh)\b(?P<arguments>[^|;&#]{0,1000}+)"
)


class Download(NamedTuple):
    kind: Literal["action", "image", "command"]
    is_pinned: bool
    path: str
    line: int


def pinned_dependencies(tree: Tree, workflows: Workflows) -> Fact:
    found = list(downloads(tree, workflows))
    if not found and workflows.unread:
        why = say("The workflow {path} could not be read.", path=workflows.unread[0])
        return unknown("pinned_dependencies", why)
    if not found:
        return not_applicable("pinned_dependencies", say("No workflow or Dockerfile downloads anything."))
    loose = [each for each in found if not each.is_pinned]
    pinned = len(found) - len(loose)
    return known(
        "pinned_dependencies",
        pinned / len(found),
        sample_size=len(found),
        note=say(
            "Actions, images and install commands pinned by hash: {count} of {total}.",
            count=pinned,
            total=len(found),
        ),
        citations=[Citation(path=each.path, line=each.line) for each in loose[:MAX_CITATIONS]],
    )


def downloads(tree: Tree, workflows: Workflows) -> Iterator[Download]:
    for path, step in workflows.steps():
        if "@" in step.uses or step.uses.startswith("docker://"):
            yield Download("action", bool(_HASH.search(step.uses)), path, step.uses.line)
        for offset, line in _logical_lines(step.run):
            yield from _commands(line, path, step.run.line + (offset if step.run.keeps_lines else 0))
    for path, text in tree.texts(select(tree, filter(_is_dockerfile, tree.files)).paths):
        yield from _dockerfile(path, text)


def _is_dockerfile(path: str) -> bool:
    lowered = path.lower()
    is_named = "erfile" in lowered and _DOCKERFILE.search(lowered) is not None
    return is_named and not (language_of(path) or lowered.endswith((".md", "ignore")) or is_vendored(path))


def _dockerfile(path: str, text: str) -> Iterator[Download]:
    stages, arguments = {"scratch"}, {}
    for offset, line in _logical_lines(text):
        if argument := _ARG.match(line):
            arguments[argument[1]] = argument[2].strip("\"'")[:300]
        elif base := _FROM.match(line):
            image = _VARIABLE.sub(lambda name: arguments.get(name[1], name[0]), base[1][:300])
            if image.lower() not in stages:
                yield Download("image", bool(_HASH.search(image)), path, offset + 1)
            stages.add((base[2] or "scratch").lower())
        else:
            yield from _commands(line, path, offset + 1)


def _logical_lines(script: str) -> Iterator[tuple[int, str]]:
    """Each command with the offset of its first line; continued lines are joined and comments left out."""
    pieces: list[str] = []
    start = 0
    for offset, line in enumerate([*script.split("\n"), ""]):
        if not line.lstrip().startswith("#"):
            start = start if pieces else offset
            pieces.append(line.rstrip().removesuffix("\\"))
            if not line.rstrip().endswith("\\"):
                yield start, " ".join(pieces)
                pieces = []


def _commands(line: str, path: str, number: int) -> Iterator[Download]:
    for command in _COMMAND.finditer(line):
        arguments = command["arguments"]
        if command["pip"]:
            is_pinned = "--require-hashes" in arguments or ("--no-deps" in arguments and " ." in arguments)
        elif command["go"]:
            # Go checks every fixed version against its checksum database.
            is_pinned = not re.search(r"@(?!v\d+\.\d+\.\d|[0-9a-f]{40})", arguments)
        else:
            is_pinned = command["npm"] == "npm ci"
        yield Download("command", is_pinned, path, number)
