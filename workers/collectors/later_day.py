"""An earlier snapshot of an unchanged repository, brought to a later day without git."""

from schemas.diligence.basis import Basis
from schemas.diligence.facts import Fact
from schemas.diligence.request import Request
from schemas.diligence.snapshot import Snapshot
from workers.collectors.code.debt.dated import dated_debt_facts
from workers.collectors.forecast.collect import forecast, member_forecast
from workers.collectors.history.dated import dated_commit_facts, dated_release_facts, seen_until
from workers.collectors.history.dates import last_second
from workers.collectors.history.file_history import file_histories
from workers.collectors.history.packing import unpack
from workers.collectors.masking import masked_fact
from workers.collectors.monorepo.dated import dependent_activity, is_fresh


def on_later_day(earlier: Snapshot, basis: Basis, request: Request) -> Snapshot:
    """Raises OutdatedError if the basis does not reach to that day."""
    is_confirmed = is_date_confirmed(request, basis.member.head_time if basis.member else None)
    dated = {fact.id: masked_fact(fact) for fact in _facts(basis, last_second(request.as_of), is_confirmed)}
    facts = [dated.get(fact.id, fact) for fact in earlier.facts]
    return earlier.model_copy(update={"facts": facts, "date_is_confirmed": is_confirmed})


def is_date_confirmed(request: Request, member_head_time: int | None = None) -> bool:
    """The time is that of the repository's last commit, where one package of several is assessed."""
    if request.as_of_given or request.location.url is not None:
        return True
    return member_head_time is not None and is_fresh(member_head_time, last_second(request.as_of))


def _facts(basis: Basis, now: int, is_confirmed: bool) -> list[Fact]:
    """All that reads the day. The first reading made them with the same functions."""
    facts, histories, member = [], {}, basis.member
    if basis.releases:
        facts += dated_release_facts(basis.releases, now)
    if basis.releases and basis.history:
        history = unpack(basis.history)
        facts += dated_commit_facts(history, basis.releases, now, is_confirmed)
        histories = file_histories(history, seen_until(history, now, is_confirmed))
        if member is None:
            facts.append(forecast(history, basis.forecast_releases, now))
        elif member.whole:
            facts.append(member_forecast(unpack(member.whole), basis.forecast_releases, now))
    if member:
        facts.append(dependent_activity(member.last_dependent_work, now))
    if basis.debt:
        facts += dated_debt_facts(basis.debt, histories)
    return facts
