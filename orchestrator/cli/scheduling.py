"""Adding and listing schedules."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from zoneinfo import available_timezones

from cronsim import CronSimError
from tzlocal import get_localzone_name

from orchestrator.cli.assessing import accept, exceptions_in, proposal_from, rows_of
from orchestrator.cli.output import print_json, print_table, warn
from orchestrator.cli.session import session
from orchestrator.diligence.summary.exceptions import as_stored
from orchestrator.diligence.wording import money
from orchestrator.intake.batch import IntakeOptions, read_listed
from orchestrator.intake.files import is_piped
from orchestrator.intake.list_files import ListFile, locate
from orchestrator.intake.listed import Listed
from orchestrator.intake.pricing import require_prices
from orchestrator.intake.private_rows import users_private_names
from orchestrator.intake.submission import Proposal
from orchestrator.intake.watched_inputs import InputReading, WatchedInputs, storable
from orchestrator.ledger.schedules import Schedules, StoredSchedule
from schemas.errors import UsageError
from schemas.language import speaking
from schemas.schedule import Timetable

_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_OVERDUE_SECONDS = 60


def read_timetable(cron: str, time_zone: str | None) -> Timetable:
    try:
        wanted = time_zone or get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        raise UsageError("Cannot tell this host's time zone. Pass --time-zone ZONE.") from None
    zones = {zone.lower(): zone for zone in available_timezones()}
    if (zone := zones.get(wanted.strip().lower())) is None:
        raise UsageError(f"There is no time zone {wanted!r}. Name one such as Europe/Berlin or UTC.")
    fields = _NICKNAMES.get(cron.strip().lower(), cron).split()
    timetable = Timetable(" ".join(fields), zone)
    try:
        # cronsim would read a sixth field as seconds, where other programs mean the year.
        if len(fields) != 5:
            raise CronSimError("Wrong number of fields")
        timetable.next_after(0)
    except (CronSimError, StopIteration) as error:
        raise UsageError(
            f"Cannot use --cron {cron!r}: {str(error).lower() or 'that time never comes'}. "
            'Give minute, hour, day, month and weekday in quotes, such as "30 2 * * *".'
        ) from None
    return timetable


def add_schedule(options: Mapping[str, Any]) -> None:
    name = options["name"]
    # This also catches a target that stands where the name belongs.
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise UsageError(
            f"{name!r} cannot name a schedule. Put a name of letters, digits and dashes first: "
            "`repovet schedule add nightly TARGET --cron TIMES`."
        )
    timetable = read_timetable(options["cron"], options["time_zone"])
    schedules = Schedules(session.ledger.database)
    taken = UsageError(f"There is a schedule {name!r} already. Pass --replace to replace it.")
    if not options["replace"] and schedules.find(name):
        raise taken
    _check_destinations()
    with speaking(options["lang"]):
        inputs = _read_inputs(options)
    proposal = proposal_from({**options, "as_of": None}, inputs)
    proposal.batch.inputs = inputs.model_dump(mode="json")
    require_prices(proposal.models, "A monthly cap")
    batch = accept(proposal, options["dry_run"])
    if not batch.runs:
        raise UsageError("No row names a repository that can be assessed, so nothing was scheduled.")
    cap_micros = _monthly_cap_micros(proposal, options["monthly_cap"])
    if not schedules.add(name, timetable, cap_micros, batch, options["replace"]):
        raise taken
    first = timetable.local(timetable.next_after(session.ledger.now()))
    print(f"Schedule {name} first runs at {first:%Y-%m-%d %H:%M} {timetable.time_zone}.")
    if not session.settings.is_fleet:
        warn("Without a fleet, schedules fire only while `repovet serve` is running with this REPOVET_HOME.")
    elif not session.ledger.fleet.living():
        warn("No worker is running. Schedules fire only while a `repovet worker` is.")


def _read_inputs(options: Mapping[str, Any]) -> WatchedInputs:
    today, column = datetime.now(UTC).date(), options["column"]
    targets = read_listed(options["targets"] or [], [], IntakeOptions())
    lists = [InputReading[Listed](file=None, day=today, items=targets)]
    lists += [
        InputReading[Listed](file=_watched(name), day=today, items=storable(rows_of(name, column)))
        for name in options["sources"] or ()
    ]
    return WatchedInputs(
        lists=lists,
        exceptions=[
            InputReading[dict[str, Any]](
                file=_watched(name), day=today, items=as_stored(exceptions_in([name]))
            )
            for name in options["exceptions"] or ()
        ],
        day=today,
        folder=str(session.base_dir),
        column=column,
        need="; ".join(options["need"] or ()),
        depth=options["depth"],
        offline=options["offline"],
        policy=session.settings.policy,
        private_names=users_private_names([item for each in lists for item in each.items]),
    )


def _watched(name: str) -> ListFile | None:
    if is_piped(name) or session.path(name).is_fifo():
        warn(f"{name} is a pipe, so the schedule keeps what it holds now. Name a file to have it read again.")
        return None
    file = locate(name, session.base_dir, session.settings)
    if session.settings.is_fleet and not (file.repository and file.repository.url):
        warn(
            f"A worker must be able to read {session.path(name)} at each firing. "
            "If none shares this disk, name the file in its repository: URL//PATH."
        )
    return file


def _check_destinations() -> None:
    for url in session.settings.notify_urls:
        from workers.nightly.channels import channel

        channel(url)


def _monthly_cap_micros(proposal: Proposal, cap_usd: float | None) -> int:
    if cap_usd is None and proposal.cost_usd:
        raise UsageError(f"Each batch may cost {money(proposal.cost_usd)}. Pass --monthly-cap USD.")
    return round((cap_usd or 0) * 1e6)


def show_schedules(as_json: bool) -> None:
    schedules = Schedules(session.ledger.database)
    described = [_described(schedules, schedule) for schedule in schedules.all()]
    if as_json:
        print_json(described)
    elif not described:
        print("There is no schedule. `repovet schedule add` makes one.")
    else:
        print_table(("NAME", "CRON", "ZONE", "NEXT", "THIS MONTH", "LAST BATCH"), map(_cells, described))
    for one in described:
        for warning in one["warnings"]:
            warn(f"{one['name']}: {warning}")


def _described(schedules: Schedules, schedule: StoredSchedule) -> dict[str, Any]:
    timetable, now = schedule.timetable, session.ledger.now()
    last, spent = schedules.last_batch(schedule.name), schedules.spent_micros(schedule)
    warnings = []
    if schedule.next_at < now - _OVERDUE_SECONDS:
        runner = "repovet worker" if session.settings.is_fleet else "repovet serve"
        warnings.append(f"It is overdue, and fires once when `{runner}` runs.")
    elif last and last.state == "running" and timetable.next_after(last.created_at) < now:
        warnings.append(f"Firings are skipped until batch {last.id} has finished or is cancelled.")
    if last:
        warnings += [each.text for each in session.ledger.batches.terms(last.id).options.stale_inputs]
    if 0 < schedule.monthly_cap_micros <= spent:
        warnings.append("The monthly cap is spent. Its batches run on rules until the month ends.")
    return {
        "name": schedule.name,
        **timetable._asdict(),
        "next_at": timetable.local(schedule.next_at).isoformat(),
        "monthly_cap_usd": schedule.monthly_cap_micros / 1e6,
        "spent_usd": spent / 1e6,
        "last_batch": last.id if last else None,
        "last_state": last.state if last else None,
        "warnings": warnings,
    }


def _cells(one: dict[str, Any]) -> tuple[str, ...]:
    return (
        *(one[field] for field in ("name", "cron", "time_zone")),
        one["next_at"][:16].replace("T", " "),
        f"{money(one['spent_usd'])} of {money(one['monthly_cap_usd'])}",
        f"{one['last_batch']} {one['last_state']}" if one["last_batch"] else "",
    )
