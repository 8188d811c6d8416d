"""Keeping what a file's content alone decides, so that a new commit costs only the files that it changed.

Inside `with result_cache(...)`, results are looked up and kept. Outside it, they are simply computed.
A cached function must depend on its arguments alone. Its result is kept as JSON of its annotated type.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import Enum, auto
from functools import cache, partial, wraps
from typing import Any, Final, ParamSpec, TypeVar, cast, get_type_hints

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from schemas.settings import Settings
from workers.collectors.cache import store
from workers.collectors.cache.failures import failure_count
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.secrets import mask

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
Reader = Callable[[list[str]], Iterable[tuple[str, Any]]]

_ESCAPED_SPACE = re.compile(r"\\[nrt]")


class _Missing(Enum):
    RESULT = auto()


_MISSING: Final = _Missing.RESULT


class _Results:
    def __init__(self, earlier: store.Entries) -> None:
        self.earlier = earlier
        self.used: store.Entries = {}
        self.unchecked: list[bytes] = []  # keys of new results that may quote a secret

    def find(self, key: bytes, adapter: TypeAdapter[Value]) -> Value | _Missing:
        kept = self.used.get(key) or self.earlier.get(key)
        if kept is None:
            return _MISSING
        try:
            value = adapter.validate_json(kept)
        except ValidationError:  # not all that can be written reads back: infinity, for one
            return _MISSING
        self.used[key] = kept
        return value

    def add(
        self, key: bytes, adapter: TypeAdapter[Value], compute: Callable[[], Value], *, is_masked: bool
    ) -> Value:
        failures = failure_count()
        value = compute()
        if failure_count() == failures:
            with suppress(PydanticSerializationError):  # half of a surrogate pair
                self.used[key] = adapter.dump_json(value)
                self.unchecked += [] if is_masked else [key]
        return value

    def drop_secrets(self, keys: list[bytes]) -> None:
        """By halves, since nearly always there is none."""
        text = b"\n".join(self.used[key] for key in keys).decode()
        text = _ESCAPED_SPACE.sub("\n", text).replace('\\"', '"')
        if mask(text) == text:
            return
        if len(keys) == 1:
            del self.used[keys[0]]
        else:
            self.drop_secrets(keys[: len(keys) // 2])
            self.drop_secrets(keys[len(keys) // 2 :])


_current: ContextVar[_Results | None] = ContextVar("results", default=None)


@contextmanager
def result_cache(subject: str, settings: Settings) -> Iterator[None]:
    """If anything new was computed, the results that were used replace the subject's earlier ones."""
    results = _Results(store.load(subject, settings))
    token = _current.set(results)
    try:
        yield
    finally:
        _current.reset(token)
    results.drop_secrets(results.unchecked)
    if not results.used.items() <= results.earlier.items():
        store.save(subject, settings, results.used)


def cached(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """For a function of short texts, and of other values whose `repr` is complete and stable.

    It may also take a repository, to read objects by their ids. Those mean the same in any clone.
    """

    @wraps(function)
    def look_up(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        results = _current.get()
        if results is None:
            return function(*arguments, **options)
        given = [each for each in arguments if not isinstance(each, Repository)]
        key, adapter = _key(_name_of(function), repr((given, options))), _adapter_of(function)
        if (value := results.find(key, adapter)) is not _MISSING:
            return value
        return results.add(key, adapter, partial(function, *arguments, **options), is_masked=False)

    return look_up


def per_file(
    function: Callable[..., Value],
    tree: Tree,
    paths: Iterable[str],
    read: Reader,
    *arguments: object,
    is_masked: bool = False,
) -> Iterator[tuple[str, Value]]:
    """Each path, in order, with `function(path, content, *arguments)`. Results are kept by blob id and path.

    `read` gets the paths that have no result yet, and may skip some. `is_masked` promises that no result
    holds an unmasked secret, which spares looking for one.
    """
    results = _current.get()
    if results is None:
        yield from ((path, function(path, content, *arguments)) for path, content in read(list(paths)))
        return
    reader = _name_of(read.func if isinstance(read, partial) else read)
    call, adapter = _key(_name_of(function), reader, repr(arguments)).decode(), _adapter_of(function)
    # What the clone lacks today is skipped as in a first reading, even if it was read before.
    files = ((path, tree.files.get(path)) for path in paths)
    keys = {path: _key(call, file.oid, path) for path, file in files if file and file.size is not None}
    found = {path: results.find(key, adapter) for path, key in keys.items()}
    contents = iter(read([path for path in keys if found[path] is _MISSING]))
    upcoming = next(contents, None)
    for path, key in keys.items():
        if (value := found[path]) is not _MISSING:
            yield path, value
        elif upcoming and upcoming[0] == path:
            compute = partial(function, *upcoming, *arguments)
            yield path, results.add(key, adapter, compute, is_masked=is_masked)
            upcoming = next(contents, None)


def recall(kind: type[Value]) -> Value | None:
    """What `keep` was last given of this type. The caller checks how much of it still holds."""
    results, key = _current.get(), _key(_name_of(kind))
    value = results.find(key, TypeAdapter(kind)) if results else None
    return None if value is _MISSING else value


def keep(kind: type[Value], make: Callable[[], Value]) -> None:
    """For a value to build on next time. It must hold no secret. Outside the cache, it is not even made."""
    if results := _current.get():
        results.add(_key(_name_of(kind)), TypeAdapter(kind), make, is_masked=True)


def _key(*parts: str) -> bytes:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:24].encode()


def _name_of(function: Callable[..., object]) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def _adapter_of(function: Callable[..., Value]) -> TypeAdapter[Value]:
    return cast(TypeAdapter[Value], _adapter_of_plain(getattr(function, "__func__", function)))


@cache
def _adapter_of_plain(function: Callable[..., object]) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(function)["return"])
