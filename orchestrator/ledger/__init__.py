"""The ledger holds all SQL. It is the truth about every batch; Redis can be emptied at any moment."""

from orchestrator.ledger.batches import Batches
from orchestrator.ledger.calls import Calls
from orchestrator.ledger.database import Database
from orchestrator.ledger.fleet import Fleet
from orchestrator.ledger.health import Health
from orchestrator.ledger.payloads import Payloads
from orchestrator.ledger.predecessors import Predecessors
from orchestrator.ledger.redo import Redo
from orchestrator.ledger.runs import Runs
from orchestrator.ledger.schema import Schema
from orchestrator.ledger.service_replies import ServiceReplies
from orchestrator.ledger.services import Services
from orchestrator.ledger.steps import Steps
from orchestrator.ledger.troubles import Troubles
from orchestrator.ledger.views import Views
from schemas.settings import Settings


class Ledger:
    def __init__(self, settings: Settings, connections: int = 6, patience_seconds: float = 120) -> None:
        """Connects on first use. While the database is away, operations wait `patience_seconds` for it."""
        self.database = database = Database(settings, connections, patience_seconds)
        self.now = database.now
        self.schema = Schema(database)
        self.health = Health(database)
        self.batches = Batches(database)
        self.runs = Runs(database)
        self.steps = Steps(database)
        self.payloads = Payloads(database)
        self.predecessors = Predecessors(database)
        self.calls = Calls(database)
        self.services = Services(database)
        self.cache = ServiceReplies(database)
        self.fleet = Fleet(database)
        self.troubles = Troubles(database)
        self.redo = Redo(database)
        self.views = Views(database)
