"""The register of accepted risks: how each exception stands, and which of them need someone to act."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, get_args

from orchestrator.diligence.summary.exceptions import Acceptance, Suppression
from schemas.diligence.rows import Row

EXPIRING_WITHIN = timedelta(days=14)

# Those that need someone to act come first.
State = Literal[
    "expired",
    "insufficient",  # its row has a rule or an advisory that it does not list
    "expiring",
    "unmatched",  # no row has what it accepts
    "unchecked",  # no row that could be checked has, and another might
    "accepted",
]
STATES: tuple[State, ...] = get_args(State)


@dataclass(frozen=True, slots=True)
class RegisterEntry:
    exception: Suppression
    state: State
    titles: Sequence[str] = ()  # of the assessments that it bears on
    remark: str = ""
    unassessed: Sequence[Row] = ()  # the rows that it lets pass without an assessment

    @property
    def acceptance(self) -> Acceptance | None:
        return self.exception if isinstance(self.exception, Acceptance) else None

    @property
    def accepts(self) -> list[str]:
        """Its rules and advisories."""
        if isinstance(self.exception, Acceptance):
            return [*self.exception.rules, *self.exception.advisories]
        return [self.exception.vulnerability]

    @property
    def expires(self) -> date | None:
        """A VEX statement holds until a later one replaces it."""
        return self.acceptance.expires if self.acceptance else None

    @property
    def owner(self) -> str | None:
        return self.exception.owner if isinstance(self.exception, Acceptance) else self.exception.author

    @property
    def approved_by(self) -> str | None:
        return self.acceptance.approved_by if self.acceptance else None

    @property
    def ticket(self) -> str | None:
        return self.acceptance.ticket if self.acceptance else None


def state_in_force(exception: Suppression, today: date) -> State:
    """Of one that has not expired and bears on a row."""
    is_ending = isinstance(exception, Acceptance) and exception.expires <= today + EXPIRING_WITHIN
    return "expiring" if is_ending else "accepted"
