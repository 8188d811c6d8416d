from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from orchestrator.web.graph import HEIGHT, WIDTH, lay_out
from orchestrator.web.shapes import Step


def steps_of(needs):
    return [Step.model_construct(key=key, needs=list(before)) for key, before in needs.items()]


@given(st.lists(st.sets(st.integers(-1, 12), max_size=3), max_size=13))
def test_steps_never_overlap_and_edges_run_to_the_right(drawn):
    needs = {f"s.{n}": [f"s.{one}" for one in before if one < n] for n, before in enumerate(drawn)}
    graph = lay_out(steps_of(needs)[::-1])
    nodes = {node.step.key: node for node in graph.nodes}
    assert nodes.keys() == needs.keys()
    assert all(abs(a.x - b.x) > WIDTH or abs(a.y - b.y) > HEIGHT for a, b in combinations(graph.nodes, 2))
    assert all(node.x + WIDTH <= graph.width and 0 <= node.y <= graph.height - HEIGHT for node in graph.nodes)
    expected = {(need, key) for key in needs for need in needs[key] if need in needs}
    assert {edge[:2] for edge in graph.edges} == expected
    assert all(nodes[start].x < nodes[end].x for start, end in expected)


def test_a_maps_steps_stand_in_the_order_of_their_index():
    keys = [f"review.{index}" for index in range(12)]
    graph = lay_out(steps_of(dict.fromkeys(sorted(keys), ())))
    assert [node.step.key for node in sorted(graph.nodes, key=lambda node: node.y)] == keys
