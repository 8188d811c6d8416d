"""A person's answer to a step that waits for one."""

from collections import defaultdict
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import to_json

from orchestrator.engine.checks.kinds import TEXT, ValueKind, kind_of
from orchestrator.ledger import Ledger
from orchestrator.ledger.approvals import Approvals
from schemas.errors import UsageError
from schemas.people import Answer, Decision, Question
from schemas.shapes import explain, model_of
from schemas.step import NOTES

MAX_ANSWER_BYTES = 2**20


def answer(
    ledger: Ledger,
    run_id: str,
    step_key: str,
    question_id: str,
    decision: Decision,
    edited: Any = None,
    comment: str | None = None,
) -> None:
    """Store the answer and wake the run. Raises UsageError for a wrong or a late answer.

    `edited` is the whole value that replaces the one shown, as JSON data.
    """
    approvals = Approvals(ledger.database)
    late = UsageError(
        f"Step {step_key} of run {run_id} waits for no answer: it has one, its time ran out, or the run has "
        "ended. `repovet flow approve` lists what waits."
    )
    waiting = next((one for one in approvals.waiting(run_id) if one.step_key == step_key), None)
    if waiting is None:
        raise late
    question = waiting.question
    if question.id != question_id:
        raise UsageError(
            f"Step {step_key} of run {run_id} asks another question by now. "
            f"Read it with `repovet flow approve {run_id} --show`."
        )
    if decision not in question.decisions:
        raise UsageError(f"Step {step_key} takes only these answers: {', '.join(question.decisions)}.")
    if (decision == "edit") != (edited is not None):
        raise UsageError("An edit needs the edited value, and no other answer takes one.")
    if _size([edited, comment]) > MAX_ANSWER_BYTES:
        raise UsageError(f"An answer may be at most {MAX_ANSWER_BYTES // 2**20} MiB long.")
    checked = None if edited is None else _checked(edited, question)
    given = Answer(decision=decision, edited=checked, comment=comment or None)
    if not approvals.record(waiting, given, ledger.views.batch(waiting.batch_id).flow):
        raise late


def first_draft(question: Question, has_examples: bool = True) -> Any:
    """What an edit starts from: the value shown or, where a person does a role's work, its empty output."""
    if question.role and question.shape:
        return blank(edit_kind(question), has_examples)
    if isinstance(question.shown, dict) and "edit" in question.decisions:
        return {name: value for name, value in question.shown.items() if name != "written_by"}
    return question.shown


def edit_kind(question: Question) -> ValueKind:
    return kind_of(model_of(question.shape, "edit")) if question.shape else None


def blank(kind: ValueKind, has_examples: bool = False) -> Any:
    """With `has_examples`, a list of mappings has one, to show its fields."""
    if isinstance(kind, dict):
        return {name: blank(kind[name], has_examples) for name in kind if name not in (NOTES, "written_by")}
    if isinstance(kind, list):
        return [blank(kind[0], has_examples)] if has_examples and isinstance(kind[0], dict) else []
    return "" if kind == TEXT else None


def _size(value: Any) -> int:
    try:
        return len(to_json(value))
    except ValueError as error:
        raise UsageError(f"The answer cannot be stored as JSON: {error}") from error


def _checked(edited: Any, question: Question) -> Any:
    if question.shape is None:
        _check_likeness({"": edited}, [question.shown])
        return edited
    shape = model_of(question.shape, "edit")
    _check_names(edited, edit_kind(question), "")
    if isinstance(edited, dict) and NOTES in shape.model_fields:
        edited = {NOTES: ""} | edited  # a person is never shown them, and need not write any
    try:
        return shape.model_validate(edited).model_dump(mode="json")
    except ValidationError as error:
        raise UsageError(f"The edit does not fit: {explain(error)}") from error


class _Outline(NamedTuple):
    kind: str
    fields: frozenset[str]


def _outline(value: Any) -> _Outline:
    kinds = {dict: "a mapping", list: "a list", str: "text", bool: "true or false"}
    fields = value.keys() - {"written_by"} if isinstance(value, dict) else ()
    return _Outline(kinds.get(type(value), "a number"), frozenset(fields))


def _check_names(edited: Any, kind: ValueKind, path: str) -> None:
    """A shape ignores fields that it does not know, and with them what was written there."""
    if isinstance(edited, dict) and isinstance(kind, dict):
        if unknown := edited.keys() - kind.keys() - {"written_by"}:
            raise UsageError(f"{_place(path)} has no field {min(unknown)!r}. It has: {', '.join(kind)}.")
        for name in edited.keys() & kind.keys():
            _check_names(edited[name], kind[name], f"{path}.{name}")
    elif isinstance(edited, list) and isinstance(kind, list):
        for index, item in enumerate(edited):
            _check_names(item, kind[0], f"{path}.{index}")


def _check_likeness(edited: dict[str, Any], shown: list[Any], is_in_list: bool = False) -> None:
    """Each edited value, given by its path, must be built like one of those shown in its place.

    The items of a list share one place, so that they may be added, removed and reordered.
    """
    examples: dict[_Outline, list[Any]] = defaultdict(list)
    for value in shown:
        if value is not None:
            examples[_outline(value)].append(value)
    has_null = None in shown
    alike: dict[_Outline, dict[str, Any]] = defaultdict(dict)
    for path, value in edited.items():
        if value is None and is_in_list and examples and not has_null:
            raise UsageError(f"{_place(path)} is empty, unlike in the items shown.")
        if value is not None and examples:
            if _outline(value) not in examples:
                raise UsageError(_difference(path, _outline(value), next(iter(examples))))
            alike[_outline(value)][path] = value
    for outline, values in alike.items():
        for name in sorted(outline.fields):
            fields = {f"{path}.{name}": value[name] for path, value in values.items()}
            _check_likeness(fields, [each[name] for each in examples[outline]], is_in_list)
        if outline == _outline([]):
            items = {f"{path}.{at}": item for path, value in values.items() for at, item in enumerate(value)}
            _check_likeness(items, [item for each in examples[outline] for item in each], is_in_list=True)


def _difference(path: str, edited: _Outline, shown: _Outline) -> str:
    if edited.kind != shown.kind:
        return f"{_place(path)} must be {shown.kind}, like the value shown."
    name = min(edited.fields - shown.fields or shown.fields - edited.fields)
    return f"{_place(path)} must have the fields of the value shown; {name!r} differs."


def _place(path: str) -> str:
    return f"The edit's `{path.removeprefix('.')}`" if path else "The edit"
