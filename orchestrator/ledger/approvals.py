"""The steps that wait for a person, and what people answered."""

import secrets
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from sqlalchemy import insert, literal_column, select, update

from orchestrator.ledger.database import Store, patient
from schemas.people import Answer, Question
from schemas.step import Setbacks
from schemas.tables import exchanges, runs, steps

_IS_ASKING = steps.c.state == literal_column("'asking'")


class Waiting(NamedTuple):
    run_id: str
    batch_id: str
    label: str
    step_key: str
    question: Question  # has `message`, `shown`, `decisions`, `asked_at`, `expires_at` and `default`


def _examples_key(flow: str, role: str) -> str:
    return f"examples:{flow}:{role}"


class Approvals(Store):
    @patient
    def waiting(self, run_id: str | None = None, batch_id: str | None = None) -> list[Waiting]:
        """The questions that can be answered now, oldest first."""
        query = select(runs.c.id, runs.c.batch_id, runs.c.label, steps.c.key, steps.c.output).join(runs)
        query = query.where(_IS_ASKING, runs.c.state.in_(("active", "waiting", "queued")))
        query = query.where(runs.c.id == run_id) if run_id else query
        query = query.where(runs.c.batch_id == batch_id) if batch_id else query
        found = [
            Waiting(row.id, row.batch_id, row.label, row.key, Question.model_validate(row.output))
            for row in self.database.fetch(query)
        ]
        now = self.database.now()
        in_time = (one for one in found if (one.question.expires_at or float("inf")) > now)
        return sorted(in_time, key=lambda one: (one.question.asked_at, one.step_key))

    @patient
    def record(self, waiting: Waiting, answer: Answer, flow: str) -> bool:
        """Store the answer and wake the run. False if the step no longer asks that question."""
        question, now = waiting.question, self.database.now()
        this = (steps.c.run_id == waiting.run_id, steps.c.key == waiting.step_key, _IS_ASKING)
        is_example = answer.decision == "edit" and question.role and question.role_input is not None
        exchange = {
            "id": secrets.token_hex(12),
            "run_id": waiting.run_id,
            "step": waiting.step_key,
            "kind": "person",
            "name": answer.decision,
            "state": "valid",
            "key": _examples_key(flow, question.role or "") if is_example else None,
            "cost_micros": 0,
            "started_at": question.asked_at,
            "seconds": now - question.asked_at,
            "request": question,
            "reply": to_json(answer).decode(),
        }
        with self.database.transaction() as connection:
            # The run first, to keep the order of locks. A needless wake-up is harmless.
            connection.execute(update(runs).where(runs.c.id == waiting.run_id).values(wake_at=now))
            asking = select(steps.c.output, steps.c.setbacks).where(*this).with_for_update()
            step = connection.execute(asking).first()
            if step is None or step.output["id"] != question.id:
                return False
            setbacks = Setbacks.model_validate(step.setbacks or {})
            setbacks.answers[question.id] = answer
            answered = {"state": "waiting", "wake_at": now, "output": None, "error": None}
            connection.execute(update(steps).where(*this).values(setbacks=setbacks, **answered))
            connection.execute(insert(exchanges), exchange)
        return True

    @patient
    def examples(self, flow: str, role: str, run_id: str, limit: int) -> list[tuple[Any, Any]]:
        """The role's inputs with the outputs that people wrote for them, oldest first.

        Only those from before the run was submitted, so that its prompts are the same when it resumes.
        """
        before = select(runs.c.created_at).where(runs.c.id == run_id).scalar_subquery()
        answered_at = exchanges.c.started_at + exchanges.c.seconds
        latest = select(exchanges.c.request, exchanges.c.reply).order_by(answered_at.desc()).limit(limit)
        rows = self.database.fetch(
            latest.where(exchanges.c.key == _examples_key(flow, role), answered_at < before)
        )
        return [(row.request["role_input"], from_json(row.reply)["edited"]) for row in reversed(rows)]
