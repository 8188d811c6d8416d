"""The Celery app, on Redis for a fleet and in memory for an embedded command."""

from typing import Any

from celery import Celery
from kombu.transport import TRANSPORT_ALIASES, virtual

from schemas.settings import Settings
from workers.celery_app.redis_address import RedisAddress, parse_address

_SHARED = {
    "task_acks_late": True,
    "task_reject_on_worker_lost": True,
    "task_ignore_result": True,
    "result_backend": "workers.celery_app.chords:Chords",
    "result_backend_thread_safe": True,
    "worker_disable_rate_limits": True,
    "worker_redirect_stdouts": False,
    "broker_pool_limit": 32,
}
_EMBEDDED = {
    "broker_url": "memory://",
    "broker_transport": "workers.celery_app.memory_broker:Transport",
    "worker_prefetch_multiplier": 0,
    "worker_enable_remote_control": False,
}


def _fleet(address: RedisAddress, settings: Settings) -> dict[str, Any]:
    # Lost messages are the reconciler's job. Kombu's own copy of each message in hand costs two round trips,
    # and its attempt to put them back on a broken connection crashes the worker.
    virtual.QoS.restore_at_shutdown = False
    # By its usual names, since Flower reads the broker's kind from the address.
    TRANSPORT_ALIASES.update(
        dict.fromkeys(("redis", "rediss"), "workers.celery_app.redis_transport:Transport")
    )
    transport = {
        "ack_emulation": False,
        "max_connections": 1024,
        "socket_timeout": 10,
        "socket_keepalive": True,
    }
    return {
        "broker_url": address.url,
        "broker_use_ssl": address.tls,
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
    url = settings.broker_url
    mode = _fleet(parse_address(url.get_secret_value()), settings) if url else _EMBEDDED
    app.conf.update(_SHARED | mode)
    app.set_default()
    return app
