"""The texts of source files, which are read only where no earlier result answers for them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from workers.collectors.cache.results import per_file
from workers.collectors.code.inline_tests import without_tests
from workers.collectors.git.repository import Tree

Value = TypeVar("Value")


class SourceTexts(Mapping[str, str]):
    """By path, with in-file tests blanked. Go through many with `per_text`, which starts git once."""

    def __init__(self, tree: Tree, paths: Iterable[str] = ()) -> None:
        self.tree = tree
        self._texts: dict[str, str | None] = dict.fromkeys(paths)  # None until it is read

    def __getitem__(self, path: str) -> str:
        [(_, text)] = self.read([path])
        return text

    def __contains__(self, path: object) -> bool:
        return path in self._texts

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def read(self, paths: list[str]) -> list[tuple[str, str]]:
        for path, text in self.tree.texts([path for path in paths if self._texts[path] is None]):
            self._texts[path] = without_tests(path, text)[0]
        return [(path, own) for path in paths if (own := self._texts[path]) is not None]


def per_text(
    function: Callable[..., Value],
    texts: Mapping[str, str],
    paths: Iterable[str],
    *arguments: object,
    is_masked: bool = False,
) -> Iterator[tuple[str, Value]]:
    """Like `per_file`. Texts that are not a tree's have no blob id to keep a result under."""
    if isinstance(texts, SourceTexts):
        return per_file(function, texts.tree, paths, texts.read, *arguments, is_masked=is_masked)
    return ((path, function(path, texts[path], *arguments)) for path in paths)
