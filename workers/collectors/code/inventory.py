"""Sorting a tree into source and tests, and reading a bounded amount of it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from workers.collectors.cache.results import per_file
from workers.collectors.code.generated import LinguistMarks, is_built_copy, looks_generated
from workers.collectors.code.inline_tests import without_tests
from workers.collectors.code.paths import is_chore, is_example, is_test, is_vendored, language_of
from workers.collectors.code.source_texts import SourceTexts
from workers.collectors.code.suites import find_test_folders
from workers.collectors.git.repository import MAX_FILE_BYTES, Tree

MAX_SOURCE_FILES = 2000
MAX_SOURCE_BYTES = 12 * 2**20
MAX_SOURCE_LINES = 600_000  # more than real code has in those bytes; memory grows by the line
TEST_SCRIPTS = (".t", ".test", ".phpt", ".feature", ".robot", ".exp", ".vader")


class _Counts(NamedTuple):
    lines: int  # without in-file tests
    test_bytes: int


@dataclass
class Inventory:
    prefix: str  # the sub-folder with its slash, or nothing
    texts: SourceTexts  # of the sources that are within the limits on reading
    sources: dict[str, int] = field(default_factory=dict)  # path to bytes, without in-file tests
    tests: dict[str, int] = field(default_factory=dict)  # path to bytes of test code
    line_counts: dict[str, int] = field(default_factory=dict)  # of `texts`, without in-file tests
    absent: int = 0  # source files whose contents the clone lacks
    too_large: int = 0  # source files past the size that is read


def take_inventory(tree: Tree, churn: Mapping[str, int], subfolder: str | None) -> Inventory:
    """Paths are judged from the sub-folder down, so a sub-folder of `examples/` has source of its own."""
    found = Inventory(f"{subfolder.strip('/')}/" if subfolder else "", SourceTexts(tree))
    _sort_paths(tree, found)
    likeliest = sorted(found.sources, key=lambda path: (-churn.get(path, 0), -found.sources[path], path))
    readable = within(likeliest, found.sources, MAX_SOURCE_FILES, MAX_SOURCE_BYTES)
    lines_read = 0
    for path, counts in per_file(_count, tree, readable, tree.texts):
        if lines_read >= MAX_SOURCE_LINES:
            break
        if counts is None:
            del found.sources[path]
            continue
        found.line_counts[path] = counts.lines
        lines_read += counts.lines
        if counts.test_bytes:
            found.tests[path] = counts.test_bytes
            found.sources[path] -= counts.test_bytes
    found.texts = SourceTexts(tree, found.line_counts)
    return found


def _count(path: str, text: str) -> _Counts | None:
    """None for a generated file."""
    if looks_generated(path, text):
        return None
    own, test_lines = without_tests(path, text)
    return _Counts(count_lines(text) - test_lines, len(text) - len(own))


def bytes_by_language(sizes: Mapping[str, int]) -> Counter[str | None]:
    """A `.h` file counts for whichever of C, C++ and Objective-C the project mostly uses."""
    languages: Counter[str | None] = Counter()
    for path, size in sizes.items():
        languages[".h" if path.endswith(".h") else language_of(path)] += size
    if headers := languages.pop(".h", 0):
        languages[max(("C", "C++", "Objective-C"), key=languages.__getitem__)] += headers
    return languages


def count_lines(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n"))


def estimate_lines(sizes: Mapping[str, int], line_counts: Mapping[str, int]) -> int:
    """Of all the files in `sizes`. Exact if each was counted."""
    lines = sum(line_counts.values())
    if len(line_counts) == len(sizes) or not lines:
        return lines
    return round(lines * sum(sizes.values()) / sum(sizes[path] for path in line_counts))


def within(paths: Iterable[str], sizes: Mapping[str, int], files: int, total_bytes: int) -> Iterator[str]:
    """The first paths that fit both limits."""
    for count, path in enumerate(paths):
        total_bytes -= sizes[path]
        if count == files or total_bytes < 0:
            return
        yield path


def _sort_paths(tree: Tree, found: Inventory) -> None:
    marks = LinguistMarks(tree)
    below = [folder for folder in find_test_folders(tree) if folder.startswith(found.prefix)]
    test_folders = tuple(filter(None, (folder.removeprefix(found.prefix) for folder in below)))
    for path, file in tree.files.items():
        is_code = language_of(path) is not None
        if not (is_code or path.endswith(TEST_SCRIPTS)) or not path.startswith(found.prefix):
            continue
        inner = path[len(found.prefix) :]
        marked = marks(path)
        is_foreign = marked is None and is_vendored(inner)
        if is_chore(inner) or is_example(inner) or is_foreign:
            continue
        is_too_large = (file.size or 0) > MAX_FILE_BYTES
        if is_test(inner, test_folders):
            # Projects mark their tests as vendored to keep them out of the forge's language bar.
            if file.size and not is_too_large:
                found.tests[path] = file.size
        elif is_code and not marked and not is_built_copy(path, tree.files):
            if file.size is None:
                found.absent += 1
            elif is_too_large:
                found.too_large += 1
            elif file.size:
                found.sources[path] = file.size
