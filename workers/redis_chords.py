"""Apart from `chords`, so that an embedded command does not import Redis."""

from celery.backends.redis import RedisBackend

from workers.chords import NoResults


class RedisChords(NoResults, RedisBackend):  # type: ignore[misc]
    pass
