"""What a package brings where no lock file says so: deps.dev's resolved graph."""

from collections import defaultdict

from schemas.diligence.ecosystems import ecosystem_of
from schemas.diligence.registries import ResolvedDependency, ResolvedGraph
from schemas.diligence.request import Package
from schemas.messages import Text, message
from workers.collectors.dependencies.chains import shortest_chains
from workers.collectors.public_api import Patience
from workers.collectors.registries.deps_dev import DepsDev
from workers.collectors.registries.deps_dev_shapes import GraphNode, GraphReply
from workers.collectors.registries.outcomes import unanswered
from workers.collectors.stored_replies import ServiceReply
from workers.context import ToolContext

_MAX_ERROR_CHARACTERS = 200


def resolved_graph(
    package: Package, context: ToolContext, *, barrier: Text | None, can_park: bool = True
) -> ResolvedGraph:
    """As a fresh install would resolve it today. Faults and `barrier` work as for `registry_records`."""
    if not ecosystem_of(package.ecosystem).has_resolved_graph:
        why = message(
            "deps.dev resolves no dependencies of {ecosystem} packages.", ecosystem=package.ecosystem
        )
        return ResolvedGraph(outcome="not_covered", why_unknown=why)
    if package.version is None:
        why = message("Dependencies can be resolved only for a given version.")
        return ResolvedGraph(outcome="not_covered", why_unknown=why)
    found = DepsDev(context, barrier is None, Patience.within(context, can_park=can_park)).graph(package)
    if not isinstance(found, ServiceReply):
        outcome, cause = unanswered(found, barrier, context)
        return ResolvedGraph(outcome=outcome, why_unknown=cause)
    if found.body is None:
        why = message(
            "deps.dev has no dependency graph for {name} {version}.",
            name=package.name,
            version=package.version,
        )
        return ResolvedGraph(outcome="absent", why_unknown=why)
    from workers.collectors.forges.values import excerpt  # it loads the formats of secrets

    graph = found.body
    errors = dict.fromkeys([graph.error, *(error for node in graph.nodes for error in node.errors)])
    return ResolvedGraph(
        outcome="known",
        dependencies=_dependencies(package.ecosystem, graph),
        errors=[excerpt(error, _MAX_ERROR_CHARACTERS) for error in errors if error],
    )


def _dependencies(ecosystem: str, graph: GraphReply) -> list[ResolvedDependency]:
    """Each version once, the nearest first."""
    nodes = {str(index): node for index, node in enumerate(graph.nodes) if index}
    needs = defaultdict(list)
    for edge in graph.edges:
        if str(edge.to_node) in nodes:
            needs[str(edge.from_node)].append(str(edge.to_node))
    chains = shortest_chains(needs, {key: _name(node) for key, node in nodes.items()}, roots=needs["0"])
    found: dict[tuple[str, str], ResolvedDependency] = {}
    for key in [*chains, *nodes]:
        name, version = _name(nodes[key]), nodes[key].version_key.version
        if (name, version) not in found:
            via = chains.get(key, [])
            found[name, version] = ResolvedDependency(
                ecosystem=ecosystem, name=name, version=version, via=via
            )
    return list(found.values())


def _name(node: GraphNode) -> str:
    """A bundled package is named by its path, as in `a>1.2.3>b>c`."""
    name = node.version_key.name
    return name.rpartition(">")[2] if node.bundled else name
