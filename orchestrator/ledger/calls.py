"""Model calls: reserved against the budgets before they are sent, settled after, and reused."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Connection,
    Table,
    Text,
    any_,
    bindparam,
    exists,
    func,
    literal,
    literal_column,
    select,
    true,
    update,
)

from orchestrator.ledger.database import Database, RawRow, Store, patient
from orchestrator.ledger.group_commit import GroupCommit
from orchestrator.ledger.notices import note
from orchestrator.ledger.payloads import Payload, Payloads, pack, unpacked, with_bases
from orchestrator.ledger.records import IS_INHERITED, ExchangeState
from orchestrator.ledger.steps import IS_RUNNING
from schemas.batch import Amount
from schemas.errors import BudgetError, QueueingError
from schemas.language import say
from schemas.step import Job
from schemas.tables import batches, exchanges, payloads, runs, steps
from schemas.usage import Usage

_UNITS = ("micros", "tokens")


@dataclass(frozen=True)
class ModelCall:
    job: Job
    model: str
    key: str
    request: Any
    most: Amount  # what it can cost at the very most
    is_priced: bool
    spends_share: bool  # its role's share was set aside


class Settlement(NamedTuple):
    state: ExchangeState
    input_tokens: int = 0
    output_tokens: int = 0
    cost_micros: int = 0
    reply: str | None = None
    error: str | None = None


def _amount(name: str) -> Any:
    return bindparam(name, type_=BigInteger)


def _charge(table: Table) -> Any:
    changes = {
        f"{part}_{unit}": table.c[f"{part}_{unit}"] + _amount(f"more_{part}_{unit}")
        for part in ("used", "reserved")
        for unit in _UNITS
    }
    return update(table).where(table.c.id == bindparam(table.name)).values(changes)


def _headroom(table: Table, unit: str) -> Any:
    aside = _amount(f"aside_{unit}")
    if table is batches:
        aside += _amount(f"aside_each_{unit}") * (batches.c.unfinished - 1)
    return table.c[f"cap_{unit}"] - table.c[f"used_{unit}"] - aside


def _fits(table: Table) -> list[Any]:
    # A free call fits even where the shares set aside take up all the dollars.
    more = {unit: _amount(f"more_used_{unit}") for unit in _UNITS}
    return [(more[unit] == 0) | (more[unit] <= _headroom(table, unit)) for unit in _UNITS]


def _given(*columns: str) -> dict[str, Any]:
    return {name: bindparam(f"new_{name}", type_=exchanges.c[name].type) for name in columns}


def _as_given(values: dict[str, Any]) -> dict[str, Any]:
    return {f"new_{name}": value for name, value in values.items()}


_SENT = _given(
    *("id", "run_id", "step", "kind", "name", "state", "owner", "key", "claim", "started_at", "request_id"),
    *("reserved_micros", "reserved_tokens", "cost_micros"),
)
_ANSWERED = select(*exchanges.c["id", "run_id", "step", "state", "reply", "key"]).where(
    exchanges.c.reply.is_not(None)
)
_STORED = _ANSWERED.where(exchanges.c.key == bindparam("hash"))
_STORED_OF_MANY = _ANSWERED.where(exchanges.c.key == any_(bindparam("hashes", type_=ARRAY(Text))))
_earlier = payloads.alias("earlier")
# Only one of the run's own subject is sure to outlast a prune that is under way.
_EARLIER_REQUEST_ID = (
    select(_earlier.c.id)
    .join_from(exchanges, _earlier, _earlier.c.id == exchanges.c.request_id)
    .where(exchanges.c.run_id == bindparam("origin_run"), exchanges.c.step == bindparam("origin_key"))
    .where(
        _earlier.c.subject == select(runs.c.subject).where(runs.c.id == bindparam("run")).scalar_subquery()
    )
    .order_by(exchanges.c.started_at)
    .limit(1)
)
_EARLIER_REQUEST = with_bases(payloads.c.id == _EARLIER_REQUEST_ID.scalar_subquery())
_UNSETTLED = update(exchanges).where(
    exchanges.c.id == bindparam("exchange"),
    exchanges.c.state == bindparam("was"),
    exchanges.c.seconds.is_(None),
)
_USAGE = (
    select(
        exchanges.c.state == "reused",
        func.count(),
        func.count(exchanges.c.cost_micros),
        *(
            func.coalesce(func.sum(column), 0)
            for column in exchanges.c["input_tokens", "output_tokens", "cost_micros"]
        ),
    )
    .where(exchanges.c.run_id == bindparam("run"), exchanges.c.kind == "model", exchanges.c.state != "unsent")
    .group_by(exchanges.c.state)
    .union_all(
        select(true(), func.count(), func.count(), *[literal(0)] * 3)
        .join_from(steps, exchanges, IS_INHERITED)
        .where(steps.c.run_id == bindparam("run"), exchanges.c.kind == "model")
    )
)


def usage_of(connection: Connection, run_id: str) -> Usage:
    usage, micros, is_priced = Usage(), 0, True
    for reused, count, priced, input_tokens, output_tokens, cost in connection.execute(
        _USAGE, {"run": run_id}
    ):
        usage.cached_calls += count if reused else 0
        usage.model_calls += 0 if reused else count
        usage.input_tokens += int(input_tokens)
        usage.output_tokens += int(output_tokens)
        micros += int(cost)
        is_priced &= priced == count
    usage.cost_usd = micros / 1e6 if is_priced else None
    return usage


def _changes(run_id: str, batch_id: str, used: Amount, reserved: Amount) -> dict[str, Any]:
    values: dict[str, Any] = {"runs": run_id, "batches": batch_id}
    for part, amount in (("used", used), ("reserved", reserved)):
        values |= {f"more_{part}_{unit}": number for unit, number in zip(_UNITS, amount, strict=True)}
    return values


def _reservation(call: ModelCall) -> dict[str, Any]:
    job = call.job
    values = _changes(job.run_id, job.batch_id, call.most, call.most)
    for name, share in (("aside", job.options.max_share), ("aside_each", job.options.share)):
        aside = Amount() if call.spends_share else share
        values |= {f"{name}_{unit}": number for unit, number in zip(_UNITS, aside, strict=True)}
    return values


def _id_of_copy(job: Job, key: str) -> str:
    return f"{job.run_id}/{job.key}/{key[:16]}"


def _copying(upsert: Any) -> Any:
    """A copy keeps its run whole when the other is pruned. It has no key, so that look-ups stay short."""
    own = _given("id", "run_id", "step", "name", "state", "started_at", "cost_micros")
    shared = exchanges.c["kind", "request_id", "request", "reply"]
    original = select(*own.values(), *shared).where(exchanges.c.id == bindparam("original"))
    # Locked, so that no prune frees the request before the copy refers to it.
    copy = upsert.from_select([*own, *shared.keys()], original.with_for_update(read=True, key_share=True))
    return copy.on_conflict_do_update(index_elements=["id"], set_={"state": "reused"}).returning(
        exchanges.c.id
    )


def forget_bad_replies(connection: Connection, run_id: str, flawed_steps: Collection[str]) -> None:
    """Or a redo would be given the very replies that failed the checks."""
    forgetting = update(exchanges).values(key=None, claim=None)
    own = exchanges.c.run_id == run_id
    rejected = own & exchanges.c.step.in_(flawed_steps) & exchanges.c.error.is_not(None)
    connection.execute(forgetting.where(own, exchanges.c.state == "invalid"))
    connection.execute(forgetting.where(rejected, exchanges.c.state == "valid"))
    copies = select(exchanges.c.id).where(rejected, exchanges.c.state == "reused")
    for copy in connection.scalars(copies).all():
        key_start = copy.rpartition("/")[2]  # in hex, so its original's key sorts between these
        connection.execute(forgetting.where(exchanges.c.key.between(key_start, f"{key_start}g")))


class Calls(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        run, batch = _charge(runs), _charge(batches)
        self._reserve = database.all_or_nothing(
            database.insert(exchanges).values(_SENT).on_conflict_do_nothing(),
            run.where(*_fits(runs)),
            batch.where(batches.c.state == "running", *_fits(batches)),
            then=Payloads(database).inserting,
        )
        self._replies = GroupCommit(self._replies_to, self._replies_to_each)
        self._copy = _copying(database.insert(exchanges))
        settled = _UNSETTLED.values(_given(*Settlement._fields, "seconds", "claim"))
        self._settle = database.all_or_nothing(settled, run, batch)
        lost = _UNSETTLED.values(state="lost", claim=None, input_tokens=exchanges.c.reserved_tokens)
        self._write_off = database.all_or_nothing(lost, run, batch)

    @patient
    def usage(self, run_id: str) -> Usage:
        with self.database.engine.connect() as connection:
            return usage_of(connection, run_id)

    @patient
    def reuse(self, job: Job, model: str, key: str) -> str | None:
        """A stored reply to this very request: a valid one of any run, or any that this step received."""
        stored = self._replies(key) if self.database.is_postgres else self._replies_to(key)
        if own := [row for row in stored if (row.run_id, row.step) == (job.run_id, job.key)]:
            return str(own[0].reply)
        found = next((row for row in stored if row.state in ("valid", "corrected")), None)
        if found is None:
            return None
        copy = self._describe(job, model) | {"id": _id_of_copy(job, key), "state": "reused", "cost_micros": 0}
        is_copied = self.database.first(self._copy, _as_given(copy) | {"original": found.id})
        return str(found.reply) if is_copied else None

    @patient
    def reserve(self, call: ModelCall) -> str:
        """Charge the call's most to its run and batch, and return the id of its exchange."""
        job, request = call.job, pack(call.request, like=self._earlier_request(call.job))
        exchange = self._describe(job, call.model) | {
            "kind": "model",
            "request_id": request.id,
            "id": secrets.token_hex(12),
            "state": "sent",
            "owner": job.owner,
            "key": call.key,
            "claim": call.key,
            "reserved_micros": call.most.micros,
            "reserved_tokens": call.most.tokens,
            "cost_micros": call.most.micros if call.is_priced else None,
        }
        if not self._reserve(
            _reservation(call) | _as_given(exchange) | request.as_values() | {"run": job.run_id}
        ):
            self.check_room(call)
            raise QueueingError("calls in flight hold the same request, or the rest of the budget", 0.5)
        return str(exchange["id"])

    @patient
    def settle(self, call: ModelCall, exchange_id: str, settlement: Settlement, seconds: float) -> None:
        """Replace the reservation by the real cost. A reply is kept even if its step lost the lease."""
        used = Amount(settlement.cost_micros, settlement.input_tokens + settlement.output_tokens)
        columns = settlement._asdict() | {"seconds": seconds}
        if used.tokens and not call.is_priced:
            columns["cost_micros"] = None
        refund = used.plus(call.most, -1)
        for was, released in (("sent", Amount().plus(call.most, -1)), ("lost", Amount())):
            # A lost call has given up its claim, and another may hold it by now.
            columns["claim"] = call.key if (was, settlement.state) == ("sent", "valid") else None
            changes = _changes(call.job.run_id, call.job.batch_id, refund, released)
            if self._settle(changes | _as_given(columns) | {"exchange": exchange_id, "was": was}):
                return

    @patient
    def reject(self, job: Job, key: str, why: str) -> None:
        """Note why the step could not use all of a reply. Its state stays, so it is still paid only once."""
        own = update(exchanges).where(exchanges.c.run_id == job.run_id, exchanges.c.step == job.key)
        is_it = (exchanges.c.key == key) | (exchanges.c.id == _id_of_copy(job, key))
        unexplained = own.where(is_it, exchanges.c.reply.is_not(None), exchanges.c.error.is_(None))
        self.database.change(unexplained.values(error=why))

    @patient
    def mark_corrected(self, job: Job) -> None:
        """The step's bad replies led to a good one, so other runs may walk the same way for free."""
        own = update(exchanges).where(exchanges.c.run_id == job.run_id, exchanges.c.step == job.key)
        self.database.change(own.where(exchanges.c.state == "invalid").values(state="corrected"))

    @patient
    def spent_by_step(self, job: Job) -> Amount:
        tokens = exchanges.c.input_tokens + exchanges.c.output_tokens
        totals = select(func.sum(exchanges.c.cost_micros), func.sum(tokens))
        own = totals.where(exchanges.c.run_id == job.run_id, exchanges.c.step == job.key)
        [(micros, token_count)] = self.database.fetch(own)
        return Amount(int(micros or 0), int(token_count or 0))

    @patient
    def write_off_lost(self) -> None:
        """A call whose worker is gone stays charged at its reservation, and may be made again."""
        is_held = exists().where(IS_RUNNING, steps.c.owner == exchanges.c.owner)
        orphans = select(*exchanges.c["id", "run_id", "reserved_micros", "reserved_tokens"], runs.c.batch_id)
        orphans = orphans.join(runs, runs.c.id == exchanges.c.run_id)
        orphans = orphans.where(exchanges.c.state == literal_column("'sent'"), ~is_held)
        for exchange_id, run_id, micros, tokens, batch_id in self.database.fetch(orphans):
            changes = _changes(run_id, batch_id, Amount(), Amount(-micros, -tokens))
            self._write_off(changes | {"exchange": exchange_id, "was": "sent"})

    def _replies_to(self, key: str) -> Sequence[RawRow]:
        return self.database.fetch(_STORED, {"hash": key})

    def _replies_to_each(self, keys: Sequence[str]) -> list[Sequence[RawRow]]:
        found = self.database.fetch(_STORED_OF_MANY, {"hashes": list(keys)})
        return [[row for row in found if row.key == key] for key in keys]

    def _earlier_request(self, job: Job) -> Payload | None:
        """A prompt that changes every night mostly differs in a date and a few figures."""
        if job.earlier_origin is None:
            return None
        origin = dict(zip(("origin_run", "origin_key"), job.earlier_origin, strict=True))
        rows = self.database.fetch(_EARLIER_REQUEST, origin | {"run": job.run_id})
        latest = {row.id for row in rows} - {row.base for row in rows}
        return next(iter(unpacked(rows, latest).values()), None)

    def _describe(self, job: Job, model: str) -> dict[str, Any]:
        return {"run_id": job.run_id, "step": job.key, "name": model, "started_at": self.database.now()}

    @patient
    def check_room(self, call: ModelCall) -> None:
        """Raise if the call would not fit even after all calls in flight were settled for nothing."""
        values = _reservation(call)
        for table in (batches, runs):
            for unit, most in zip(_UNITS, call.most, strict=True):
                columns = table.c["state", f"cap_{unit}", f"used_{unit}", f"reserved_{unit}"]
                account = select(*columns, _headroom(table, unit)).where(table.c.id == bindparam(table.name))
                [(state, cap, used, reserved, headroom)] = self.database.fetch(account, values)
                if table is batches and state != "running":
                    raise QueueingError(f"the batch is {state}", 3)
                if most and most > headroom + reserved:
                    raise self._spent(call.job, table, unit, cap, used - reserved)

    def _spent(self, job: Job, table: Table, unit: str, cap: int, spent: int) -> BudgetError:
        def show(number: int) -> str:
            return f"${number / 1e6:.4g}" if unit == "micros" else say("{count:,} tokens", count=number)

        if table is runs:
            return BudgetError(say("this run's budget of {cap} has no room for the call", cap=show(cap)))
        with self.database.engine.connect() as connection:
            message = f"The budget of {show(cap)} is used up ({show(spent)} spent). The rest runs on rules."
            note(self.database, connection, "budget_spent", f"{job.batch_id}:{cap}", message, job.batch_id)
        return BudgetError(say("the batch's budget of {cap} has no room for the call", cap=show(cap)))
