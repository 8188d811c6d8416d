import pytest

from orchestrator.engine.loading import SHIPPED_FLOWS, load_flow
from orchestrator.ledger import Ledger
from orchestrator.ledger.payloads import pack
from schemas.batch import Amount, BatchOptions, NewBatch, NewRun
from schemas.diligence.request import Location, Request
from schemas.settings import Settings
from tests.support.entries import TODAY
from tests.support.product import new_database

FLOW = load_flow(SHIPPED_FLOWS / "due-diligence")


@pytest.fixture
def ledger(request):
    """On SQLite, or on Postgres where a test asks for it. `ledger.skip(seconds)` moves its clock."""
    urls = {}
    if getattr(request, "param", None) == "postgres":
        urls = {"database_url": new_database(request.getfixturevalue("postgres")), "broker_url": "unused"}
    ledger = Ledger(Settings(**urls))
    ledger.schema.migrate()

    def skip(seconds):
        now = ledger.database.clock.now
        ledger.database.clock.now = lambda: now() + seconds

    ledger.skip = skip
    yield ledger
    ledger.database.engine.dispose()


@pytest.fixture
def new_batch():
    def build(name="nightly", path=None, replay_of=None, **options):
        location = (
            Location(path=str(path), head="0" * 40) if path else Location(url="https://example.org/o/p")
        )
        request = Request(target="owner/project", name="owner/project", location=location, as_of=TODAY)
        return NewBatch(
            name=name,
            flow=FLOW,
            options=BatchOptions(**options),
            runs=[NewRun(request.name, request.name, request, replay_of)],
            rows=[({"text": request.target}, 0)],
            budget=Amount.of(4, 1000),
            run_budget=Amount.of(1, 1000),
        )

    return build


@pytest.fixture
def finish(ledger):
    """Ends the run that is queued, with a digest or an error."""

    def end(digest=None, error=None):
        [(run_id, _)] = ledger.runs.admit(1, None, 0)
        ledger.runs.finish(
            ledger.runs.load(run_id)[0], pack({}), digest and digest.model_dump(mode="json"), error
        )

    return end
