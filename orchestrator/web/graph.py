"""Lays out a run's steps from left to right, each one column after the last that it needs."""

import re
from collections.abc import Sequence
from graphlib import TopologicalSorter
from statistics import fmean
from typing import NamedTuple

from orchestrator.web.shapes import Step

WIDTH, HEIGHT = 152, 26
_GAP_X, _GAP_Y, _MARGIN = 26, 5, 4


class Node(NamedTuple):
    step: Step
    x: int
    y: int


class Graph(NamedTuple):
    nodes: list[Node]
    edges: list[tuple[str, str, str]]  # from, to, and an SVG path
    width: int
    height: int


def lay_out(steps: Sequence[Step]) -> Graph:
    by_key = {step.key: step for step in steps}
    needs = {step.key: [key for key in step.needs if key in by_key] for step in steps}
    depths: dict[str, int] = {}
    columns: dict[int, list[str]] = {}
    for key in TopologicalSorter(needs).static_order():
        depths[key] = 1 + max((depths[need] for need in needs[key]), default=-1)
        columns.setdefault(depths[key], []).append(key)
    rows = max(map(len, columns.values()), default=0)
    nodes: dict[str, Node] = {}
    for depth, keys in sorted(columns.items()):
        keys.sort(key=lambda key: (fmean([nodes[need].y for need in needs[key]] or [0]), _natural(key)))
        for row, key in enumerate(keys):
            y = round((row + (rows - len(keys)) / 2) * (HEIGHT + _GAP_Y))
            nodes[key] = Node(by_key[key], _MARGIN + depth * (WIDTH + _GAP_X), _MARGIN + y)
    return Graph(
        list(nodes.values()),
        [(need, key, _path(nodes[need], nodes[key])) for key in nodes for need in needs[key]],
        max((node.x + WIDTH for node in nodes.values()), default=0) + _MARGIN,
        max((node.y + HEIGHT for node in nodes.values()), default=0) + _MARGIN,
    )


def _natural(key: str) -> tuple[bool, str]:
    """Single steps first, then those of a map by their index."""
    return "." in key, re.sub(r"\d+", lambda number: number[0].zfill(6), key)


def _path(start: Node, end: Node) -> str:
    y0, y1, bend = start.y + HEIGHT // 2, end.y + HEIGHT // 2, end.x - _GAP_X // 2
    return f"M{start.x + WIDTH} {y0}H{end.x - _GAP_X}C{bend} {y0} {bend} {y1} {end.x} {y1}"
