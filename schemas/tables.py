"""The ledger's tables. Times are seconds since the epoch, and money is millionths of a dollar."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json, to_json
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)

from schemas import messages


class OutsideText(TypeDecorator[str]):
    """Others' text. Postgres refuses NUL."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


class Unworded(TypeDecorator[messages.Text]):
    """A sentence that batches in different languages read."""

    impl = OutsideText
    cache_ok = True

    def process_bind_param(self, value: messages.Text | None, dialect: Dialect) -> str | None:
        return value.model_dump_json() if isinstance(value, messages.Message) else value

    def process_result_value(self, value: str | None, dialect: Dialect) -> messages.Text | None:
        with suppress(ValidationError):
            return value and messages.Message.model_validate_json(value)
        return value


class Document(TypeDecorator[Any]):
    """JSON that SQL never looks into, kept as text so that it comes back exactly as it went in."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else to_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else from_json(value)


metadata = MetaData()


def _counter(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, server_default="0")


def _account() -> list[Column[int]]:
    """`used` includes `reserved`, which calls in flight may still give back."""
    return [
        _counter(f"{part}_{unit}") for unit in ("micros", "tokens") for part in ("cap", "used", "reserved")
    ]


def _partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    """Postgres has the same condition, from its migration. Naming that dialect here would import it."""
    return Index(name, *columns, unique=unique, sqlite_where=text(where))


batches = Table(
    "batches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", OutsideText, nullable=False),
    Column("flow", OutsideText, nullable=False),
    Column("state", Text, nullable=False),  # running, paused, cancelled, done
    Column("pause_reason", OutsideText),
    Column("priority", Integer, nullable=False),  # lower goes first
    _counter("size"),
    _counter("unfinished"),
    _counter("unresolved"),  # rows that wait for a look-up. The batch is not done before they have had it
    _counter("failed_lookups"),  # rows that a retry would make unresolved again
    *_account(),
    Column("owner", Text),  # the embedded command that leases it
    Column("created_at", Double, nullable=False),
    Column("start_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("idempotency_key", OutsideText, unique=True),
    Column("schedule", OutsideText),
    Column("series", OutsideText),  # its name, if the user gave it. Batches of one series are compared
    Column("options", Document, nullable=False),
    Column("definition", Document, nullable=False),
    Index("batches_by_age", "created_at"),
    Index("batches_by_name", "name", "created_at"),
    Index("batches_by_state", "state", "created_at"),
    _partial_index("batches_by_schedule", "schedule", "created_at", where="schedule IS NOT NULL"),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("batch_id", ForeignKey("batches.id", ondelete="CASCADE"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("label", OutsideText, nullable=False),
    Column("subject", OutsideText, nullable=False),  # the same in every run about the same thing
    Column("state", Text, nullable=False),  # queued, active, waiting, done, failed, cancelled, duplicate
    _counter("generation"),
    Column("wake_at", Double),
    *_account(),
    Column("identity", Text),  # the hash of the flow's `same_as`
    Column("duplicate_of", Text),
    Column("replay_of", Text),
    Column("is_baseline", Boolean, nullable=False, server_default=text("false")),  # as in NewRun
    Column("error", OutsideText),
    Column("created_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("as_of", OutsideText),  # the day that the digest speaks of, by which a subject's runs are ordered
    Column("usage", Document),
    Column("digest", JSON(none_as_null=True)),
    Column("input", Document),
    Index("runs_by_batch", "batch_id", "state", "position"),
    Index("runs_by_subject", "subject", "as_of", "created_at", "position"),
    Index("runs_by_label", "label", "created_at"),
    _partial_index("runs_ended", "finished_at", where="finished_at IS NOT NULL"),
    _partial_index("runs_active", "batch_id", where="state = 'active'"),
    _partial_index("runs_identity", "batch_id", "identity", where="identity IS NOT NULL", unique=True),
)

# Columns that end in `_id` refer to these. The column without that ending holds the value itself in rows
# that 0.1.0 wrote, and in those of the kinds that its comment names.
payloads = Table(
    "payloads",
    metadata,
    Column("id", Text, primary_key=True),  # begins with the hash of its JSON
    Column("base", Text),  # `body` is the difference from this payload
    Column("subject", Text, nullable=False),  # of the run that stored it
    Column("body", LargeBinary, nullable=False),  # zstd
)

# Apart from `runs`, so that listing thousands of them reads no reports.
results = Table(
    "results",
    metadata,
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("output_id", Text),
    Column("output", Document),  # of a run that needed no step
    Column("undo", Document),  # while the run is redone: how to put it back
    Column("based_on", Text),  # a run of the same batch. `output` then has only the fields that differ
)

# The lines of the user's list. Several may lead to one run, and one that failed leads to none.
rows = Table(
    "batch_rows",
    metadata,
    Column("batch_id", ForeignKey("batches.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("run_id", Text),
    Column("content", Document, nullable=False),
    Column("lookup", Document),  # what to ask, while the row is unresolved or its look-up has failed
    Index("batch_rows_by_run", "batch_id", "run_id", "position"),
)

STEP_IS_FLAWED = "(steps.degraded OR steps.state = 'failed')"

steps = Table(
    "steps",
    metadata,
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),  # the step's id, then its index or iteration: file_review.3
    Column("batch_id", Text, nullable=False),
    Column("name", Text, nullable=False),  # of its role or tool
    Column("queue", Text, nullable=False),
    Column("state", Text, nullable=False),  # pending, running, waiting, asking, done, failed
    _counter("generation"),
    Column("is_last", Boolean, nullable=False),  # of its canvas, so it continues the run
    Column("owner", Text),
    Column("lease_until", Double),
    Column("wake_at", Double),
    _counter("attempts"),
    _counter("deaths"),
    Column("error", OutsideText),  # why it failed, degraded or waits
    Column("degraded", Boolean, nullable=False, server_default=text("false")),
    Column("stand_in_key", Text),
    Column("stored_at", Double),  # when the output that stands in was produced
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("needs", Document, nullable=False),
    Column("action", Document, nullable=False),
    Column("setbacks", Document),  # its AttemptHistory
    Column("reuse_key", Text),  # the hash of all that shapes its output
    # Of a step that was filled in: where it was carried out.
    Column("origin_run", Text),
    Column("origin_key", Text),
    Column("input_id", Text),  # references to the outputs that it is made of
    Column("output_id", Text),
    Column("input", Document),
    Column("output", Document),  # the question of a step that is asking
    _partial_index("steps_running", "owner", where="state = 'running'"),
    _partial_index("steps_asking", "run_id", where="state = 'asking'"),
    _partial_index("steps_asking_by_batch", "batch_id", where="state = 'asking'"),
    _partial_index("steps_flawed", "batch_id", where=STEP_IS_FLAWED),
    _partial_index("steps_ended", "finished_at", where="finished_at IS NOT NULL"),
    _partial_index("steps_stand_ins", "stand_in_key", "finished_at", where="stand_in_key IS NOT NULL"),
)

exchanges = Table(
    "exchanges",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run_id", Text, nullable=False),  # it outlives its run while a later one has filled in its step
    Column("step", Text, nullable=False),
    Column("kind", Text, nullable=False),  # model, tool
    Column("name", OutsideText, nullable=False),
    Column("state", Text, nullable=False),  # sent, valid, invalid, corrected, failed, lost, unsent, reused
    Column("owner", Text),
    Column("key", Text),  # the hash of all that shapes the answer
    Column("claim", Text),  # `key` while sent or valid, so that only one worker pays for it
    _counter("reserved_micros"),
    _counter("reserved_tokens"),
    _counter("input_tokens"),
    _counter("output_tokens"),
    Column("cost_micros", BigInteger),  # null when the price is unknown
    Column("started_at", Double, nullable=False),
    Column("seconds", Double),
    Column("error", OutsideText),
    Column("request_id", Text),
    Column("request", Document),  # a tool's arguments, or the question to a person
    Column("reply", OutsideText),
    Index("exchanges_by_run", "run_id"),
    Index("exchanges_by_key", "key"),
    _partial_index("exchanges_claimed", "claim", where="claim IS NOT NULL", unique=True),
    _partial_index("exchanges_sent", "owner", where="state = 'sent'"),
)


def _moment(name: str) -> Column[float]:
    return Column(name, Double, nullable=False, server_default="0")


services = Table(
    "services",
    metadata,
    Column("name", OutsideText, primary_key=True),
    _moment("next_call_at"),
    _moment("next_wake_at"),  # spreads out the steps that the rate limit parks
    _moment("blocked_until"),
    Column("has_answered", Boolean, nullable=False, server_default=text("false")),
    _counter("failures"),  # in a row
    _moment("failing_since"),
    _moment("open_until"),
    Column("trial_concurrency", Integer),  # while a service whose calls timed out is given more again
    _counter("output_limit"),  # the tokens that a model has turned out to need, thoughts included
    Column("error", Unworded),
)

service_replies = Table(
    "service_replies",
    metadata,
    Column("key", Text, primary_key=True),  # the hash of the service's name and the question
    Column("service", OutsideText, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("body", Document, nullable=False),
    Index("service_replies_by_expiry", "expires_at"),
)

permits = Table(
    "permits",
    metadata,
    Column("id", Text, primary_key=True),
    Column("service", OutsideText, nullable=False),
    Column("owner", Text, nullable=False),  # of the step that holds it
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("queues", Document, nullable=False),
    Column("slots", Integer, nullable=False),
    Column("tokens", Document),  # the names of the hosts for which it has one
    Column("lease_until", Double, nullable=False),
    Column("protocol", Integer, nullable=False, server_default="1"),
    Column("fault", OutsideText),  # why the broker or the ledger fails it
)

# Work that a worker cannot do, though others may.
troubles = Table(
    "troubles",
    metadata,
    Column("worker", ForeignKey("workers.id", ondelete="CASCADE"), primary_key=True),
    Column("work", OutsideText, primary_key=True),
    Column("queue", Text, nullable=False),
    Column("cause", OutsideText, nullable=False),
    Column("noted_at", Double, nullable=False),
)

duties = Table(
    "duties",
    metadata,
    Column("name", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("lease_until", Double, nullable=False),
)

# What an operator should hear of. Written with the change that causes it, and sent afterwards.
notices = Table(
    "notices",
    metadata,
    Column("id", OutsideText, primary_key=True),  # names the event, so that it is noted once
    Column("kind", Text, nullable=False),  # batch_finished, batch_paused, budget_spent, service_paused
    Column("batch_id", Text),
    Column("message", OutsideText, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("lease_until", Double),
    _counter("attempts"),
    Column("sent_at", Double),
    _partial_index("notices_by_batch", "batch_id", where="batch_id IS NOT NULL"),
    _partial_index("notices_unsent", "created_at", where="sent_at IS NULL"),
)

sessions = Table(
    "sessions",
    metadata,
    Column("key", Text, primary_key=True),  # a keyed hash of the cookie, which cannot be had from it
    Column("expires_at", Double, nullable=False),
)

schedules = Table(
    "schedules",
    metadata,
    Column("name", OutsideText, primary_key=True),
    Column("cron", Text, nullable=False),
    Column("time_zone", Text, nullable=False),
    Column("next_at", Double, nullable=False),
    Column("monthly_cap_micros", BigInteger, nullable=False),
    Column("batch", Document, nullable=False),  # what each firing submits
)
