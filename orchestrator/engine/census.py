"""What a flow holds, without running it."""

from collections.abc import Iterable, Iterator

from schemas.flow import Flow, Map, Node, Parallel, Sequence, Step


def typical_steps(nodes: Iterable[Node], times: int = 1) -> Iterator[tuple[Step, int]]:
    """Every step, with how often one run typically takes it."""
    for node in nodes:
        match node:
            case Step():
                yield node, times
            case Sequence():
                yield from typical_steps(node.steps, times)
            case Parallel():
                yield from typical_steps(node.parallel, times)
            case Map():
                yield from typical_steps([node.do], times * node.typical_items)


def queues_of(flow: Flow) -> set[str]:
    return {flow.roles[step.role].queue if step.role else step.queue for step, _ in typical_steps(flow.steps)}
