"""What a manager's first step returns."""

from pydantic import Field

from schemas.base import Contract


class Subtask(Contract):
    id: str = Field(description="A short name that no other subtask has.")
    goal: str
    acceptance: str = Field(description="How a reviewer can tell that the result is good enough.")
    worker: str
    needs: list[str] = Field([], description="The ids of the subtasks whose results this one needs.")


class Plan(Contract):
    subtasks: list[Subtask]
