"""Reads a flow's folder: `flow.yaml`, one file for each role in `roles/`, and perhaps `result.md.j2`."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import yaml
from pydantic import ValidationError

from schemas.errors import UsageError
from schemas.flow import Flow, Node, Step
from schemas.role import Role

if TYPE_CHECKING:
    from orchestrator.engine.checks.actions import Installed

SHIPPED_FLOWS = Path(__file__).parents[1] / "flows"
FLOW_FILE, TEMPLATE_FILE = "flow.yaml", "result.md.j2"

_WORDING = {
    "missing": "`{key}` is missing.",
    "model_type": "A mapping of keys is expected here.",
    "string_pattern_mismatch": "`{input}` is no name. Use letters, digits and underscores, and no path.",
    "list_type": "`{key}` must be a list: [like, this], or one `- ` line for each item.",
}
_YAML_HINTS = {
    "found unhashable key": ". Write expressions without {{ }}.",
    "mapping values are not allowed": ". Put quotes around text that holds `: `, and check the indentation.",
}


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"`{key.value}` is given twice. Is a `- ` missing before a step?"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
                # Keys are names, also `no`, `on` and `1`.
                key.tag = key.tag if key.value == "<<" else "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


# A flow is stored as JSON, which has no dates.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def _bytes(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from error


def _read(file: Path) -> dict[str, Any]:
    try:
        content = yaml.load(_bytes(file), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "".join(hint for start, hint in _YAML_HINTS.items() if str(error.problem).startswith(start))
        raise UsageError(f"{file}:{line}: Not valid YAML: {error.problem}{hint}") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{file}:1: This is not plain text in UTF-8. Save it as that.") from error
    if not isinstance(content, dict):
        raise UsageError(f"{file}:1: {_WORDING['model_type']}")
    return content


def load_flow(folder: Path, installed: "Installed | None" = None) -> Flow:
    """Raises UsageError with a line `FILE:LINE: problem` for each problem.

    The tests check the shipped flows, so those are checked only where `installed` is given.
    """
    content = _read(folder / FLOW_FILE)
    found = (file for suffix in ("yml", "yaml") for file in (folder / "roles").glob(f"[!.]*.{suffix}"))
    files = dict(sorted({file.stem: file for file in found}.items()))
    inline = content.get("roles") or {}
    if isinstance(inline, dict):
        content["roles"] = inline | {name: _read(file) for name, file in files.items()}
    if (folder / TEMPLATE_FILE).exists():
        content["template"] = _bytes(folder / TEMPLATE_FILE).decode("utf-8-sig", "replace")
    try:
        flow = Flow.model_validate({"name": folder.resolve().name} | content)
    except ValidationError as error:
        raise _refusal(_worded(error), folder, files) from error
    if installed or folder.parent != SHIPPED_FLOWS:
        from orchestrator.engine.checks.flow import problems_of

        if problems := problems_of(flow, installed):
            raise _refusal(problems, folder, files)
    return flow


Located = tuple[tuple[str | int, ...], str]


def _worded(error: ValidationError) -> Iterator[Located]:
    for item in error.errors():
        keys = [part for part in item["loc"] if isinstance(part, str) and part.isidentifier()]
        message = item["msg"].removeprefix("Value error, ")
        wording = _WORDING.get(item["type"], "In `{key}`: {message}.")
        if item["type"] == "extra_forbidden":
            wording = "`{key}` means nothing here. " + _other_keys(item["loc"])
        elif item["type"] == "model_type" and isinstance(item["input"], list):
            wording += " Put several steps under `steps:`."
        elif item["loc"][-1] == "str" and item["type"] == "string_type":
            continue  # one of two complaints about the same list of fields
        yield item["loc"], wording.format(key=keys[-1], message=message, input=item["input"])


def _other_keys(where: tuple[str | int, ...]) -> str:
    """For a key that is misspelt, wrongly indented, or known from another tool."""
    owners = {tag.tag: model for model, tag in map(get_args, get_args(get_args(Node)[0]))}
    owner = Flow if len(where) == 1 else Role if where[0] == "roles" else owners.get(where[-2])
    if owner is None:
        return "Check its spelling and its indentation."
    keys = [field.alias or name for name, field in owner.model_fields.items()]
    keys += [tag.strip("<>") for tag in owners if tag != "<step>"] if owner is Step else []
    if close := get_close_matches(str(where[-1]), keys, 1):
        return f"Did you mean `{close[0]}`?"
    return f"Check its indentation, or choose from: {', '.join(keys)}."


def _refusal(problems: Iterable[Located], folder: Path, role_files: dict[str, Path]) -> UsageError:
    lines = []
    for where, message in problems:
        file = folder / FLOW_FILE
        if where[0] == "template" and len(where) > 1:
            lines.append((folder / TEMPLATE_FILE, int(where[1]), message))
            continue
        if len(where) > 1 and where[0] == "roles" and where[1] in role_files:
            file, where = role_files[str(where[1])], where[2:]
        lines.append((file, _line_of(yaml.compose(_bytes(file), _Loader), where), message))
    return UsageError("\n".join(f"{file}:{line}: {message}" for file, line, message in sorted(lines)))


def _line_of(node: Any, where: tuple[str | int, ...]) -> int:
    """The line of the deepest part of `where` that the file has."""
    line = node.start_mark.line
    for part in where:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == part:
                    node, line = value, key.start_mark.line
    return int(line) + 1
