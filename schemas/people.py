"""What a step asks of a person, and what comes back."""

from typing import Any, Literal

from pydantic import BaseModel

from schemas.shapes import Shape

Decision = Literal["approve", "edit", "reject"]
DECISIONS: tuple[Decision, ...] = ("approve", "edit", "reject")


class Question(BaseModel):
    id: str = "approval"  # tells apart the questions of one step
    message: str
    shown: Any = None
    decisions: tuple[Decision, ...] = DECISIONS  # those that make sense here
    shape: Shape | None = None  # of an edit; without one, an edit must be built like `shown`
    role: str | None = None  # whose work an edit corrects or does
    role_input: Any = None  # what that role was given
    timeout_seconds: float | None = None
    default: Decision = "reject"  # once the time is out
    asked_at: float = 0

    @property
    def expires_at(self) -> float | None:
        return None if self.timeout_seconds is None else self.asked_at + self.timeout_seconds


class Answer(BaseModel):
    decision: Decision
    edited: Any = None
    comment: str | None = None
    timed_out: bool = False
