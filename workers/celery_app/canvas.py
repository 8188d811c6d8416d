"""Planned work as Celery's canvas of chains, groups and chords, unfolded one level at a time.

Celery copies and freezes all of a nested canvas at each level, and writes what remains of it into every
message. So what is not due yet stays folded in one small signature, a `Row`.
"""

from dataclasses import dataclass, field
from typing import Any

from celery import Celery, Signature, chord, group

from orchestrator.engine.broker import FOLLOWING_PRIORITY, task_id
from orchestrator.engine.work import InRow, SideBySide, Work
from schemas.step import PlannedStep
from workers.celery_app.messages import STEP_TASK, StepMessage, step_message

# In a row, a step is [key, queue, name, priority], and a group is a list of rows.
Folded = list[Any]
# How a row belongs to a chord: as a member of its group, or as its callback.
_CHORD_OPTIONS = ("chord", "group_id", "group_index", "chord_size")


def build_canvas(
    app: Celery, work: Work, run_id: str, generation: int, label: str, priority: int
) -> Signature:
    return Row((run_id, generation, label, _row(work, priority)), {}, app)


def _row(work: Work, priority: int) -> Folded:
    return [_part(part, priority) for part in (work.parts if isinstance(work, InRow) else [work])]


def _part(work: Work, priority: int) -> Folded:
    if isinstance(work, SideBySide):
        return [_row(branch, priority) for branch in work.parts]
    assert isinstance(work, PlannedStep)
    # Behind every other run's first steps, the runs of a window would all reach their last steps
    # together, and leave most slots idle.
    is_following = work.input is None
    return [
        work.key,
        work.queue,
        work.action.name,
        min(priority, FOLLOWING_PRIORITY) if is_following else priority,
    ]


def _is_step(part: Folded) -> bool:
    return isinstance(part[0], str)


@dataclass
class _Outbox:
    """The messages that become due together, to be sent in one call."""

    parent_id: str | None
    root_id: str | None
    messages: list[StepMessage] = field(default_factory=list)


@Signature.register_type("row")
class Row(Signature):  # type: ignore[misc]
    """Steps and groups in a row. A step follows each group, so the rest of the row is its callback."""

    def __init__(
        self, args: tuple[Any, ...], options: dict[str, Any], app: Celery, outbox: _Outbox | None = None
    ) -> None:
        super().__init__(STEP_TASK, args, options=options, subtask_type="row", immutable=True, app=app)
        self._outbox = outbox

    @classmethod
    def from_dict(cls, fields: dict[str, Any], app: Celery = None) -> "Row":
        return cls(fields["args"], fields["options"], app)

    def clone(self, *args: Any, **options: Any) -> "Row":
        return Row(self.args, self.options, self._app, self._outbox)

    def apply_async(
        self, *args: Any, parent_id: str | None = None, root_id: str | None = None, **_: Any
    ) -> None:
        if self._outbox:
            self._unfold(self._outbox)
            return
        outbox = _Outbox(parent_id, root_id)
        self._unfold(outbox)
        self.app.post.send(outbox.messages)

    def _unfold(self, outbox: _Outbox) -> None:
        *run, (first, *others) = self.args
        # The row's last step answers the chord that the row is a member of.
        rest = Row((*run, others), self.options, self.app)
        if _is_step(first):
            outbox.messages.append(self._message(first, rest if others else None, outbox))
            return
        rest.options["chord_size"] = len(first)
        members = group([Row((*run, branch), {}, self.app, outbox) for branch in first], app=self.app)
        # Named after its callback, so that a doubled message leads to the same group.
        group_id = task_id(run[0], run[1], others[0][0])
        chord(members, rest, app=self.app, task_id=group_id).apply_async()

    def _message(self, step: Folded, rest: "Row | None", outbox: _Outbox) -> StepMessage:
        run_id, generation, label, _ = self.args
        key, queue, name, priority = step
        own_id = task_id(run_id, generation, key)
        headers = {
            "id": own_id,
            "shadow": f"{name} {label}",  # the name that Flower shows
            "parent_id": outbox.parent_id,
            "root_id": outbox.root_id or own_id,
        }
        following: dict[str, Any] = {}
        if rest:
            following["chain"] = [_as_sent(rest)]
        elif callback := self.options.get("chord"):
            headers |= {"group": self.options["group_id"], "group_index": self.options["group_index"]}
            following["chord"] = _as_sent(callback)
        return step_message(queue, priority, (run_id, key, generation), headers, following)


def _as_sent(row: dict[str, Any]) -> dict[str, Any]:
    options = {name: row["options"][name] for name in _CHORD_OPTIONS if name in row["options"]}
    if "chord" in options:
        options["chord"] = _as_sent(options["chord"])
    return {"task": STEP_TASK, "subtask_type": "row", "args": row["args"], "options": options}
