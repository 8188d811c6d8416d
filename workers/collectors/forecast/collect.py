"""The chance that a project falls silent, with its main reasons."""

from schemas.diligence.catalogue.maintenance import SILENCE_CHANCE
from schemas.diligence.facts import Fact
from schemas.messages import Text, message, sentences
from workers.collectors.forecast.model import shipped_model
from workers.collectors.forecast.signals import ForecastSignal, signals
from workers.collectors.history.commits import History
from workers.collectors.history.dated import why_cut
from workers.collectors.history.dates import DAY, YEAR
from workers.collectors.samples import FAIR_SAMPLE

LEAST_AGE_DAYS = 90
_NOTABLE_PULL = 0.1  # in log-odds, which is about two points


def member_forecast(whole: History, releases: list[int], now: int) -> Fact:
    scope = message("This is about the whole repository, not the one package.")
    fact = forecast(whole, releases, now)
    return fact.model_copy(update={"note": sentences([fact.note, scope])})


def forecast(history: History, releases: list[int], now: int) -> Fact:
    """Always of the whole default branch. The policy withdraws the fact for a clone that may be stale."""
    if why := why_no_forecast(history, now):
        return SILENCE_CHANCE.unknown(why)
    found = signals(history, releases, now)
    values = {name: signal.value for name, signal in found.items()}
    model = shipped_model()
    return SILENCE_CHANCE.known(model.chance(values), note=_main_reasons(found, model.pulls(values)))


def why_no_forecast(history: History, now: int) -> Text | None:
    age = now - min(commit.time for commit in history.commits)
    if history.is_cut and age < 2 * YEAR:
        return why_cut(history)
    if age < LEAST_AGE_DAYS * DAY or sum(bool(commit.people) for commit in history.commits) < FAIR_SAMPLE:
        return message(
            "A forecast takes {days} days of history and {commits} commits by people.",
            days=LEAST_AGE_DAYS,
            commits=FAIR_SAMPLE,
        )
    return None


def _main_reasons(found: dict[str, ForecastSignal], pulls: dict[str, float]) -> Text:
    """The two or three signals that pull most, each under the way that it pulls."""
    strongest: dict[str, Text] = {}
    for name in sorted(pulls, key=lambda name: -abs(pulls[name])):
        if found[name].is_lack and pulls[name] <= 0:
            continue
        is_wanted = len(strongest) < 2 or (len(strongest) == 2 and abs(pulls[name]) >= _NOTABLE_PULL)
        if is_wanted and found[name].reason not in strongest.values():
            strongest[name] = found[name].reason
    raising = [reason for name, reason in strongest.items() if pulls[name] > 0]
    lowering = [reason for name, reason in strongest.items() if pulls[name] <= 0]
    against = message("Against it: {reasons}", reasons=sentences(raising)) if raising else None
    in_favour = message("In its favour: {reasons}", reasons=sentences(lowering)) if lowering else None
    return sentences([against, in_favour] if sum(pulls.values()) > 0 else [in_favour, against])
