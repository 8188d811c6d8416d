"""go.mod. Its versions are the ones that a build selects, so it serves as the lock file too."""

from collections.abc import Iterator

from workers.tools.dependencies.manifest import Manifest

_OTHER_DIRECTIVES = {"go", "toolchain", "godebug", "exclude", "retract", "tool", "ignore"}


def read_go_mod(file: Manifest) -> None:
    required = []
    replaced: dict[tuple[str, ...], list[str]] = {}
    for line, directive, words, comment in _statements(file.text):
        if directive == "module" and len(words) == 1:
            file.publish(words[0])
        elif directive == "require" and len(words) == 2:
            required.append((line, words, comment.strip().startswith("indirect")))
        elif directive == "replace" and "=>" in words[1:-1]:
            arrow = words.index("=>")
            replaced[tuple(words[:arrow])] = words[arrow + 1 :]
        elif directive not in _OTHER_DIRECTIVES:
            file.skip_unreadable(" ".join([directive, *words]), line)
    for line, (name, version), is_indirect in required:
        target = replaced.get((name, version)) or replaced.get((name,)) or [name, version]
        if len(target) == 2:
            file.add(target[0], target[1], line, direct=not is_indirect)
        else:
            file.skip_local(f"{name} => {target[0]}", line)


def _statements(text: str) -> Iterator[tuple[int, str, list[str], str]]:
    block: list[str] = []
    for line, row in enumerate(text.split("\n"), 1):
        code, _, comment = row.partition("//")
        words = [word.strip('"`') for word in code.replace("(", " ( ").split()]
        if words[1:2] == ["("]:
            block = [] if words[-1] == ")" else words[:1]
        elif words == [")"]:
            block = []
        elif words:
            directive, *arguments = block + words
            yield line, directive, arguments, comment
    if block:
        raise ValueError(f"its {block[0][:20]} block is never closed")
