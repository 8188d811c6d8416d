"""A repository's core modules, and which of them use which."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from schemas.reading import Module, Modules, ModulesInput
from workers.context import ToolContext
from workers.tools.code.inventory import take_inventory
from workers.tools.code.references import uses
from workers.tools.reading.files import excerpt_of
from workers.tools.reading.pinning import open_tree

# A folder with more of the code than this says too little as one module.
MAX_SHARE = 0.4
MAIN_FILES = 8


def map_modules(given: ModulesInput, context: ToolContext) -> Modules:
    """The folders and files that hold most of the source and that the rest uses most."""
    with open_tree(given.repository, context) as tree:
        found = take_inventory(tree, {}, given.repository.subfolder)
        sizes = found.sources
        total = sum(sizes.values()) or 1
        groups = _split(list(sizes), found.prefix, sizes, MAX_SHARE * total)
        home = {path: name for name, paths in groups.items() for path in paths}
        users: Counter[str] = Counter()
        links: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for path, used in uses(found.texts):
            users.update(used)
            links[home[path]].update(home[other] for other in sorted(used) if home[other] != home[path])
        used_by = Counter(other for linked in links.values() for other in linked)
        weights = {name: sum(sizes[path] for path in paths) for name, paths in groups.items()}
        readable = {
            name: [p for p in paths if "\0" not in found.texts.get(p, "\0")] for name, paths in groups.items()
        }
        ranked = sorted(
            filter(readable.get, groups), key=lambda name: -weights[name] * (1 + used_by[name]) ** 0.5
        )
        core = ranked[: given.max_modules]

        def described(name: str) -> Module:
            main = sorted(readable[name], key=lambda path: -sizes[path] * (1 + users[path]))[:MAIN_FILES]
            return Module(
                path=name,
                files=len(groups[name]),
                main_files=main,
                excerpt=excerpt_of(tree, main[0]),
                uses=[other for other, _ in links[name].most_common() if other in core],
            )

        return Modules(
            modules=[described(name) for name in core], share=sum(map(weights.__getitem__, core)) / total
        )


def _split(paths: list[str], folder: str, sizes: Mapping[str, int], most: float) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    too_large = [(folder, paths)]
    while too_large:
        folder, paths = too_large.pop()
        parts: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            name, slash, _ = path[len(folder) :].partition("/")
            parts[folder + name + slash].append(path)
        for name, inside in parts.items():
            if name.endswith("/") and sum(sizes[path] for path in inside) > most:
                too_large.append((name, inside))
            else:
                groups[name] = inside
    return groups
