"""Geometry of a map whose tiles have areas in proportion to their weights, and of the text that fits each."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import east_asian_width

LINE_PIXELS = 15
_PADDING_PIXELS = 5
_CHARACTER_PIXELS = 6.8  # on the wide side, for the stylesheet's 11px


class Region(NamedTuple):
    weight: float
    shade: int | None  # 0 to 3, or None if it is unknown
    is_hatched: bool
    lines: list[list[str]]  # each in its forms, the longest first
    description: str


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Tile(NamedTuple):
    region: Region
    box: Box  # across in percent, down in pixels
    lines: list[str]


def tiles(regions: Sequence[Region], width: int, height: int) -> list[Tile]:
    """Given the heaviest first. `width` is the least that the map will be shown at."""
    boxes = _divided([region.weight for region in regions], Box(0, 0, width, height))
    scale = 100 / width
    return [
        Tile(
            region,
            Box(*(round(each, 2) for each in (box.x * scale, box.y, box.width * scale, box.height))),
            _fitting(region.lines, box),
        )
        for region, box in zip(regions, boxes, strict=True)
    ]


def _divided(weights: list[float], box: Box) -> Iterator[Box]:
    """Halves the weight again and again, across the longer side. Text makes wide tiles the better ones."""
    if len(weights) == 1:
        yield box
        return
    sums = list(accumulate(weights))
    count = min(range(1, len(weights)), key=lambda count: abs(sums[count - 1] - sums[-1] / 2))
    share = sums[count - 1] / sums[-1]
    if box.width > 2 * box.height:
        first = box._replace(width=box.width * share)
        second = box._replace(x=box.x + first.width, width=box.width - first.width)
    else:
        first = box._replace(height=box.height * share)
        second = box._replace(y=box.y + first.height, height=box.height - first.height)
    yield from _divided(weights[:count], first)
    yield from _divided(weights[count:], second)


def _fitting(lines: list[list[str]], box: Box) -> list[str]:
    room = (box.width - 2 * _PADDING_PIXELS) / _CHARACTER_PIXELS
    count = max(0, int((box.height - _PADDING_PIXELS) // LINE_PIXELS))
    fitting = (next((form for form in forms if _characters(form) <= room), "") for forms in lines)
    return [line for line in fitting if line][:count]


def _characters(text: str) -> float:
    if text.isascii():
        return len(text)
    return sum(1.7 if east_asian_width(character) in "WF" else 1 for character in text)
