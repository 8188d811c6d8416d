"""The Celery app, on Redis for a fleet and in memory for an embedded command."""

from typing import TYPE_CHECKING, Any

from celery import Celery, Task, signature
from celery.exceptions import Ignore
from kombu.transport import virtual

from orchestrator.engine.canvas import STEP_TASK
from schemas.errors import UsageError
from schemas.settings import Settings

if TYPE_CHECKING:
    from workers.steps.runner import Runner

DEFAULT_QUEUES = ("collect", "recon", "review", "health", "risk", "render", "agents", "tools")

_SHARED = {
    "task_acks_late": True,
    "task_reject_on_worker_lost": True,
    "task_ignore_result": True,
    "result_backend_thread_safe": True,
    "worker_disable_rate_limits": True,
    "worker_redirect_stdouts": False,
    "broker_pool_limit": 32,
}
_EMBEDDED = {
    "broker_url": "memory://",
    "result_backend": "workers.chords:MemoryChords",
    "broker_transport": "workers.memory_broker:Transport",
    "worker_prefetch_multiplier": 0,
    "worker_enable_remote_control": False,
}


def _fleet(url: str, settings: Settings) -> dict[str, Any]:
    if not url.startswith(("redis://", "rediss://")):
        raise UsageError("REPOVET_BROKER_URL must look like redis://:PASSWORD@HOST:6379/0.")
    # Lost messages are the reconciler's job. Kombu's own copy of each message in hand costs two round trips,
    # and its attempt to put them back on a broken connection crashes the worker.
    virtual.QoS.restore_at_shutdown = False
    transport = {
        "ack_emulation": False,
        "max_connections": 1024,
        "socket_timeout": 10,
        "socket_keepalive": True,
    }
    return {
        "broker_url": url,
        "result_backend": f"workers.redis_chords:RedisChords+{url}",
        "result_expires": 6 * 3600,
        "redis_max_connections": 16,
        "redis_socket_timeout": 10,
        "broker_transport_options": transport,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "broker_channel_error_retry": True,
        "worker_prefetch_multiplier": 1,
        "worker_enable_prefetch_count_reduction": False,
        "worker_cancel_long_running_tasks_on_connection_loss": False,
        "worker_send_task_events": settings.events,
    }


def create_app(settings: Settings) -> Celery:
    app = Celery("repovet", fixups=[])
    mode = _fleet(settings.broker_url.get_secret_value(), settings) if settings.broker_url else _EMBEDDED
    app.conf.update(_SHARED | mode)
    app.set_default()
    return app


def register_step_task(app: Celery, runner: "Runner") -> None:
    def step(task: Task, run_id: str, key: str, generation: int) -> str:
        result = runner.run(run_id, key, generation)
        if result.state == "stale":
            _tell_flower(task, "task-revoked", terminated=False, signum=None, expired=True)
            raise Ignore
        if result.state == "failed":
            # Raising the error would stop the chord. The ledger has it, and the flow decides what follows.
            _tell_flower(task, "task-failed", exception=result.error, traceback="")
            _go_on(task)
            raise Ignore
        return result.state

    app.task(name=STEP_TASK, bind=True, shared=False, lazy=False, typing=False, trail=False)(step)


def _tell_flower(task: Task, event: str, **fields: Any) -> None:
    if task.app.conf.worker_send_task_events:
        task.send_event(event, retry=False, **fields)


def _go_on(task: Task) -> None:
    """Do for an ignored task what Celery does after one that succeeds."""
    request = task.request
    if request.chain:
        following = signature(request.chain.pop(), app=task.app)
        following.apply_async(chain=request.chain, parent_id=request.id, root_id=request.root_id)
    task.backend.mark_as_done(request.id, None, request)
