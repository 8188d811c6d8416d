"""The users of each package. Most projects use one as others do, so each distinct use is kept once."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from orchestrator.web.package_uses import PackageKey, PackageSource, PackageUse, SourceUses, package_key

_NAMES_KEPT = 100_000


class _SharedUse(NamedTuple):
    use: PackageUse
    key: PackageKey
    sources: dict[PackageSource, None]  # a set that keeps its order


class PackageUsers:
    def __init__(self) -> None:
        self.counts: Counter[PackageKey] = Counter()  # of the sources with any use of it
        self.sources: dict[PackageSource, list[_SharedUse]] = {}
        self._by_use: dict[PackageUse, _SharedUse] = {}
        self._by_key: dict[PackageKey, dict[PackageUse, _SharedUse]] = {}
        self._key_of = lru_cache(maxsize=_NAMES_KEPT)(package_key)

    def add(self, found: SourceUses) -> None:
        own = self.sources[found.source] = [self._by_use.get(use) or self._share(use) for use in found.uses]
        for shared in own:
            shared.sources[found.source] = None
        self.counts.update({shared.key for shared in own})

    def _share(self, use: PackageUse) -> _SharedUse:
        shared = self._by_use[use] = _SharedUse(use, self._key_of(use.ecosystem, use.name), {})
        self._by_key.setdefault(shared.key, {})[use] = shared
        return shared

    def remove(self, source: PackageSource) -> None:
        own = self.sources.pop(source)
        for shared in own:
            del shared.sources[source]
            if not shared.sources:
                del self._by_use[shared.use], self._by_key[shared.key][shared.use]
        for key in {shared.key for shared in own}:
            self.counts[key] -= 1
            if not self.counts[key]:
                del self.counts[key], self._by_key[key]

    def of(self, key: PackageKey) -> Iterator[tuple[PackageSource, PackageUse]]:
        for shared in self._by_key.get(key, {}).values():
            yield from ((source, shared.use) for source in shared.sources)

    def spelling(self, key: PackageKey) -> str:
        return next(iter(self._by_key[key])).name
