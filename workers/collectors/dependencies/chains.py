"""The chain of packages that brings an indirect dependency in."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from schemas.diligence.dependencies import MAX_SHARERS

_MAX_NAMES = 20  # or a file that is one long chain would take quadratic room
_OMITTED = "…"


def shortest_chains(
    edges: Mapping[str, Iterable[str]],
    names: Mapping[str, str],
    roots: Iterable[str],
    avoided: Collection[str] = (),
) -> dict[str, list[str]]:
    """For each node that the roots reach, the names of the packages on the way to it.

    A node without a name, such as a range or a folder, only passes on.
    """
    chains: dict[str, list[str]] = {}
    waiting: deque[tuple[str, list[str]]] = deque((root, []) for root in sorted(roots))
    while waiting:
        node, chain = waiting.popleft()
        if node in chains or node in avoided:
            continue
        chains[node] = chain
        if node in names:
            longer = _extended(chain, names[node])
            waiting += [(child, longer) for child in edges.get(node, ()) if child not in chains]
        else:
            waiting.extendleft((child, chain) for child in reversed(list(edges.get(node, ()))))
    return chains


def chains_by_use(
    edges: Mapping[str, Iterable[str]],
    names: Mapping[str, str],
    runtime_roots: Collection[str],
    development_roots: Collection[str],
    for_development: Collection[str],
) -> dict[str, list[str]]:
    """What ships is explained only by a chain that ships."""
    return _by_use(partial(shortest_chains, edges, names), runtime_roots, development_roots, for_development)


def sharers_by_use(
    edges: Mapping[str, Iterable[str]],
    names: Mapping[str, str],
    runtime_roots: Collection[str],
    development_roots: Collection[str],
    for_development: Collection[str],
) -> dict[str, list[str]]:
    """For each node that several direct dependencies bring in, the first `MAX_SHARERS` of their names."""
    found = _by_use(partial(_bringers, edges, names), runtime_roots, development_roots, for_development)
    return {node: each for node, each in found.items() if len(each) > 1}


def _by_use(
    walk: Callable[[Collection[str], Collection[str]], dict[str, list[str]]],
    runtime_roots: Collection[str],
    development_roots: Collection[str],
    for_development: Collection[str],
) -> dict[str, list[str]]:
    """`walk` takes the roots, and the nodes to avoid."""
    shipping = walk(runtime_roots, for_development)
    if not for_development:
        return shipping
    others = walk([*runtime_roots, *development_roots], ())
    return shipping | {node: others[node] for node in for_development if node in others}


def _bringers(
    edges: Mapping[str, Iterable[str]],
    names: Mapping[str, str],
    roots: Iterable[str],
    avoided: Collection[str] = (),
) -> dict[str, list[str]]:
    passing_on = {node: children for node, children in edges.items() if node not in names}
    direct = shortest_chains(passing_on, names, roots, avoided)
    # A framework tells the reader more than its plug-ins do, and needs more packages.
    by_size = sorted(names.keys() & direct.keys(), key=lambda node: (-len(list(edges.get(node, ()))), node))
    found: dict[str, list[str]] = defaultdict(list)
    for root in by_size:
        name, pending = names[root], [root]
        while pending:
            node = pending.pop()
            # What lies below a full node is full too, so each node is entered only a few times.
            if node not in avoided and len(found[node]) < MAX_SHARERS and name not in found[node]:
                found[node].append(name)
                pending += edges.get(node, ())
    return dict(found)


def _extended(chain: list[str], name: str) -> list[str]:
    if len(chain) < _MAX_NAMES:
        return [*chain, name]
    return [*chain[: _MAX_NAMES - 2], _OMITTED, name]
