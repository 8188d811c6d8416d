"""The words of the register, shared by every format. All are plain, unescaped text."""

from collections import Counter
from collections.abc import Sequence

from orchestrator.diligence.summary.entries import Assessed
from orchestrator.diligence.summary.register import EXPIRING_WITHIN, RegisterEntry, State
from orchestrator.diligence.wording import listed, sentences
from schemas.language import say

_NAMED_FLAWS = 5


def state_name(state: State) -> str:
    return {
        "expired": say("Expired"),
        "insufficient": say("No longer enough"),
        "expiring": say("Expires within {days} days", days=EXPIRING_WITHIN.days),
        "unmatched": say("Matches nothing"),
        "unchecked": say("Not checked"),
        "accepted": say("Accepted"),
    }[state]


def state_tone(state: State) -> str:
    """The risk level whose colour it takes."""
    return {"expired": "high", "insufficient": "high", "expiring": "medium", "accepted": "low"}.get(
        state, "unknown"
    )


def counts(register: Sequence[RegisterEntry]) -> str:
    counted = Counter(entry.state for entry in register)
    return " · ".join(
        say("{name}: {value}", name=state_name(state), value=f"{count:,}") for state, count in counted.items()
    )


def reminder(register: Sequence[RegisterEntry]) -> str:
    """For the opening of a summary, where an exception is about to end. Empty if none is."""
    days = [entry.expires for entry in register if entry.state == "expiring" and entry.expires]
    if len(days) > 1:
        return say("{count:,} exceptions expire soon, the first on {day}.", count=len(days), day=min(days))
    return say("1 exception expires on {day}.", day=days[0]) if days else ""


def responsibility(entry: RegisterEntry) -> list[str]:
    named = (
        (say("Owner"), entry.owner),
        (say("Approved by"), entry.approved_by),
        (say("Ticket"), entry.ticket),
    )
    return [say("{name}: {value}", name=name, value=value) for name, value in named if value]


def bearing(entry: RegisterEntry) -> str:
    """The rows that it bears on, and why it stands as it does."""
    rows = say("Applies to {rows}.", rows=listed(entry.titles)) if entry.titles else ""
    return sentences([rows, entry.remark])


def last_day(entry: RegisterEntry) -> str:
    return str(entry.expires) if entry.expires else "VEX"


def one_line(entry: RegisterEntry) -> str:
    what = (
        f"{entry.exception.subject} ({listed(entry.accepts)})" if entry.accepts else entry.exception.subject
    )
    return " · ".join((what, last_day(entry), *responsibility(entry)))


def exception_note(one: Assessed) -> str:
    """How exceptions bear on an assessment. Empty if none does."""
    if not one.suppressed:
        return one.exception.text if one.exception else ""
    ids = listed(list(dict.fromkeys(flaw_id for flaw_id, *_ in one.suppressed)), _NAMED_FLAWS)
    rest = say("Something else still holds it back.") if one.has_unaccepted_risk and not one.exception else ""
    return sentences([say("Excused: {flaws}.", flaws=ids), rest, one.exception.text if one.exception else ""])
