"""Repositories whose history has a given size. A history is an iterable of `Change`."""

import random
import subprocess
from dataclasses import dataclass

from tests.support.licences import APACHE, MIT
from tests.support.repos import RepoBuilder

_FIRST_SECOND, _LAST_SECOND = 1_400_000_000, 1_780_000_000


@dataclass
class Change:
    files: dict  # path to text, or None to delete
    author: str = "Author One <one@example.org>"
    message: str = "Change the code"
    merges: int | None = None  # the index of an earlier change
    tag: str | None = None


def build(path, history):
    changes, stream = list(history), []

    def data(text):
        stream.append(b"data %d\n%s\n" % (len(text.encode()), text.encode()))

    for index, change in enumerate(changes):
        second = _LAST_SECOND - (_LAST_SECOND - _FIRST_SECOND) * (len(changes) - 1 - index) // len(changes)
        who = f"{change.author} {second} +0000"
        stream.append(f"commit refs/heads/main\nmark :{index + 1}\ncommitter {who}\n".encode())
        data(change.message)
        if change.merges is not None:
            stream.append(f"merge :{change.merges + 1}\n".encode())
        for name, text in change.files.items():
            stream.append((f"D {name}\n" if text is None else f"M 100644 inline {name}\n").encode())
            if text is not None:
                data(text)
        if change.tag:
            stream.append(f"tag {change.tag}\nfrom :{index + 1}\ntagger {who}\n".encode())
            data("Release")
    repo = RepoBuilder(path)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=path, input=b"".join(stream), check=True)
    repo.git("pack-refs", "--all")
    return path


def _module(number):
    return f"src/part{number % 12}/unit{number // 12 % 10}/module{number}.py"


def _author(number):
    return f"Author {number} <author{number}@company{number % 50}.example>"


def commits(count):
    choose = random.Random(1)
    for number in range(count):
        edits = {_module(choose.randrange(600)): f"value = {number}\n" for _ in range(2)}
        merges = number - choose.randrange(2, 5) if number % 5 == 4 else None
        yield Change(edits, _author(choose.randrange(100)), merges=merges)


def authors(count):
    """Each has a second address in the mailmap, and a co-author."""
    aliases = (f"{_author(number)} <old{number}@example.org>\n" for number in range(count))
    yield Change({".mailmap": "".join(aliases)})
    for number in range(count):
        message = f"Change the code\n\nCo-authored-by: Someone <old{number * 7 % count}@example.org>"
        yield Change({_module(number % 600): f"value = {number}\n"}, _author(number), message)


def tags(count):
    """The releases of a monorepo's packages, across a change of licence."""
    for number in range(count):
        series = f"package{number // 2 % (count // 20)}@" if number % 2 else "v"
        licence = {"LICENSE": APACHE if number else MIT} if number in (0, count // 2) else {}
        edits = {_module(number % 100): f"value = {number}\n", **licence}
        yield Change(edits, tag=f"{series}{number // 100}.{number % 100}.0")


def renames(count):
    """Every file moves three times, and half of them change on the way."""
    yield Change({f"0/{_module(number)}": f"value = {number}\n" for number in range(count)})
    for move in range(3):
        edits = {f"{move}/{_module(number)}": None for number in range(count)}
        for number in range(count):
            edits[f"{move + 1}/{_module(number)}"] = f"value = {number}\n" + "\n" * (number % 2 * (move + 1))
        yield Change(edits, _author(move))


def licences(count):
    """Licence files of packages, and as many edits of the one at the top."""
    yield Change({f"packages/p{number}/LICENSE": f"Copyright {number}\n\n{MIT}" for number in range(count)})
    for number in range(count):
        notices = "".join(f"\nPart {part} is under the MIT licence:\n\n{MIT}" for part in range(number // 4))
        yield Change({"LICENSE": f"Copyright {number}\n\n{MIT}{notices}", "main.py": f"value = {number}\n"})
