"""What both brokers share: an app, and sending a canvas through it."""

from abc import abstractmethod
from collections.abc import Sequence

from orchestrator.engine.broker import Broker
from orchestrator.engine.work import Work
from schemas.settings import Settings
from workers.celery_app.app import create_app
from workers.celery_app.canvas import build_canvas
from workers.celery_app.messages import StepMessage


class CeleryBroker(Broker):
    def __init__(self, settings: Settings) -> None:
        self.app = create_app(settings)
        self.app.post = self  # through which canvases and chords reach `send` and `completes`

    def publish(self, work: Work, run_id: str, generation: int, label: str, priority: int) -> None:
        build_canvas(self.app, work, run_id, generation, label, priority).apply_async()

    @abstractmethod
    def send(self, messages: Sequence[StepMessage]) -> None:
        """Put them on their queues. What is lost here, the reconciler finds."""

    @abstractmethod
    def completes(self, group_id: str, member: int, size: int) -> bool:
        """Count a member of a chord's group, once however often it returns. True for the last of them."""
