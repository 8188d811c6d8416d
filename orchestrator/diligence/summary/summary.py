"""Ranks a batch by what needs attention, and applies the team's exceptions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from orchestrator.diligence.summary.entries import Assessed, Entry, Summary, exposure
from orchestrator.diligence.summary.exceptions import Suppression
from orchestrator.diligence.summary.registering import register_of
from orchestrator.diligence.summary.suppressing import Suppressions
from schemas.diligence.report import VERDICTS
from schemas.language import Language, speaking
from schemas.stale_input import StaleInput


def summarise(
    batch_name: str,
    entries: Sequence[Entry],
    exceptions: Iterable[Suppression],
    today: date,
    language: Language,
    is_whole_list: bool = True,
    stale_inputs: Sequence[StaleInput] = (),
) -> Summary:
    """Every entry appears once: under its assessment, or among the unassessed.

    Where `entries` are only a part of the list, no exception is said to match nothing.
    """
    by_run: dict[object, Assessed] = {}
    for position, entry in enumerate(entries):
        if entry.digest:
            by_run.setdefault(entry.run_id or position, Assessed(entry.digest, [])).entries.append(entry)
    suppressions = Suppressions(exceptions, entries, today)
    with speaking(language):
        for one in by_run.values():
            suppressions.apply(one)
        register = register_of(suppressions, entries, is_whole_list and not stale_inputs)
    assessed = sorted(by_run.values(), key=_urgency, reverse=True)
    for rank, one in enumerate(assessed, 1):
        one.rank = rank
    counts = Counter(one.digest.verdict for one in assessed)
    costs = {entry.run_id: entry.usage.cost_usd for entry in entries if entry.usage}.values()
    return Summary(
        batch_name=batch_name,
        today=today,
        language=language,
        assessed=assessed,
        unassessed=[entry for entry in entries if not entry.digest],
        user_columns=list(dict.fromkeys(name for entry in entries for name in entry.row.columns)),
        verdicts={verdict: counts[verdict] for verdict in (*VERDICTS[::-1], None) if counts[verdict]},
        compared=sum(bool(one.entries[0].earlier) for one in assessed),
        cost_usd=None if None in costs else sum(filter(None, costs)),
        register=register,
        stale_inputs=stale_inputs,
    )


def _urgency(one: Assessed) -> tuple[object, ...]:
    return (
        one.needs_attention,
        one.has_finding,
        one.digest.attention,
        exposure(one.most_exposed),
        len(one.digest.advisories or ()),
        one.inputs,
        len(one.entries),
    )
