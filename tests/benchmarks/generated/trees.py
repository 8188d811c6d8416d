"""Trees of a given size, as dicts from path to text."""

_FUNCTIONS = {
    "py": "def step{n}(value, limit):\n    if value > {n}:\n        return value\n    return limit\n\n",
    "js": "function step{n}(value, limit) {{\n  return value > {n} && limit ? value : limit;\n}}\n",
    "go": "func Step{n}(value int) int {{\n\tif value > {n} {{\n\t\treturn value\n\t}}\n\treturn 0\n}}\n",
    "c": "int step{n}(int value) {{\n  if (value > {n}) return value;\n  return 0;\n}}\n",
    "rb": "def step{n}(value)\n  return value if value > {n}\n  0\nend\n",
}
_IMPORTS = {"py": "from . import {}\n", "js": "import other from './{}';\n", "c": '#include "{}.h"\n'}
_SUFFIXES = list(_FUNCTIONS)
_JOB = """  job{n}:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: owner/action{n}@v1
      - run: |
          pip install package{n}
          echo "${{{{ github.event.pull_request.title }}}}"
"""


def _source(number, functions):
    suffix = _SUFFIXES[number % len(_SUFFIXES)]
    steps = (_FUNCTIONS[suffix].format(n=number * functions + step) for step in range(functions))
    return suffix, _IMPORTS.get(suffix, "").format(f"module{number // 2}") + "".join(steps)


def files(count):
    """A third each are source, tests and data."""
    tree = {}
    for number in range(count // 3):
        (suffix, text), folder = _source(number, 8), f"part{number % 40}/unit{number // 400}"
        tree[f"src/{folder}/module{number}.{suffix}"] = text
        tree[f"tests/{folder}/test_module{number}.{suffix}"] = f"{text}\n"
        tree[f"data/{folder}/table{number}.json"] = f'{{"value": {number}}}\n'
    return tree


def file_size(kilobytes):
    sources = (_source(number, kilobytes * 11) for number in range(30))
    return {f"src/module{number}.{suffix}": text for number, (suffix, text) in enumerate(sources)}


def depth(folders):
    tree = {}
    for number in range(1000):
        suffix, text = _source(number, 8)
        folder = "/".join(f"level{level}" for level in range(folders))
        tree[f"part{number % 100}/{folder}/module{number}.{suffix}"] = text
        tree[f"part{number % 100}/{folder}/package.json"] = '{"dependencies": {"one": "1.0.0"}}'
    return tree


def long_lines(characters):
    """One long line in each kind of file that is read."""
    phrase = "the token is a key, see https://example.org/a (MIT license) [score] "
    line = phrase * (characters // len(phrase))
    tree = dict.fromkeys(("README.md", "LICENSE", "SECURITY.md", "config.ini"), f"{line}\n")
    for number in range(5):
        suffix, text = _source(number, characters // 500 + 100)
        tree[f"src/module{number}.{suffix}"] = f'message = "{line}"\n{text}'
    return tree | {
        "Dockerfile": f"FROM debian\nRUN echo {line}\n",
        "install.sh": f"echo {line}\n",
        "requirements.txt": f"one==1.0  # {line}\n",
        "package.json": f'{{"name": "one", "description": "{line}", "scripts": {{"install": "{line}"}}}}',
        ".github/workflows/ci.yml": f"on: push\njobs:\n{_JOB.format(n=0)}          echo {line}\n",
    }


def workflows(count):
    jobs = "".join(_JOB.format(n=number) for number in range(10))
    return {
        f".github/workflows/ci{number}.yml": f"name: CI {number}\non: pull_request_target\njobs:\n{jobs}"
        for number in range(count)
    }


def readme(kilobytes):
    section = (
        "## Option {n}\n\nThe `--option{n}` flag is deprecated. See [the guide](https://example.org/{n}) "
        "for this project's license and\nits API token.\n\n```sh\ntool --option{n}\n```\n\n- One item\n\n"
    )
    return {"README.md": "# Tool\n\n" + "".join(section.format(n=n) for n in range(kilobytes * 5))}
