"""Manifests, lock files and advisories for any number of packages. Package N needs package N // 2."""

import json
import zipfile

_ECOSYSTEMS = ("npm", "PyPI", "crates.io", "Go", "RubyGems", "Packagist", "Maven", "NuGet")


def _each(template, numbers):
    return "".join(template.format(n=number, needs=number // 2) for number in numbers)


def _npm(numbers, direct, name):
    wanted = {f"p{n}": "^1.0.0" for n in direct}
    entries = {
        f"node_modules/p{n}": {"version": "1.0.0", "dependencies": {f"p{n // 2}": "^1.0.0"}} for n in numbers
    }
    manifest = json.dumps({"name": name, "files": [], "dependencies": wanted}, indent=2)
    return manifest, {
        "package-lock.json": json.dumps({"packages": {"": {"dependencies": wanted}} | entries}, indent=2),
        "yarn.lock": _each(
            'p{n}@^1.0.0:\n  version "1.0.0"\n  dependencies:\n    p{needs} "^1.0.0"\n\n', numbers
        ),
        "pnpm-lock.yaml": "packages:\n"
        + _each(
            "  p{n}@1.0.0:\n    resolution: {{integrity: x}}\n    dependencies:\n      p{needs}: 1.0.0\n",
            numbers,
        ),
    }


def projects(numbers, direct, name):
    """For each kind of lock file, a project with its manifest first."""
    package_json, npm_locks = _npm(numbers, direct, name)
    pyproject = f'[project]\nname = "{name}"\ndependencies = {json.dumps([f"p{n}>=1" for n in direct])}\n'
    locked = '[[package]]\nname = "p{n}"\nversion = "1.0.0"\n'
    dependency = (
        "<dependency><groupId>g</groupId><artifactId>p{n}</artifactId><version>1.0.0</version></dependency>\n"
    )
    nuget = {f"p{n}": {"type": "Transitive", "resolved": "1.0.0"} for n in numbers}
    return {
        **{lock: {"package.json": package_json, lock: text} for lock, text in npm_locks.items()},
        "poetry": {
            "pyproject.toml": pyproject,
            "poetry.lock": _each(locked + '[package.dependencies]\np{needs} = "*"\n', numbers),
        },
        "uv": {
            "pyproject.toml": pyproject,
            "uv.lock": _each(locked + 'dependencies = [{{name = "p{needs}"}}]\n', numbers),
        },
        "pip": {"pyproject.toml": pyproject, "requirements.txt": _each("p{n}==1.0.0\n", numbers)},
        "cargo": {
            "Cargo.toml": f'[package]\nname = "{name}"\n[dependencies]\n' + _each('p{n} = "1"\n', direct),
            "Cargo.lock": _each(locked + 'source = "registry+x"\ndependencies = ["p{needs}"]\n', numbers),
        },
        "go": {"go.mod": f"module example.org/{name}\n" + _each("require p{n} v1.0.0\n", numbers)},
        "bundler": {
            "Gemfile": _each('gem "p{n}"\n', direct),
            "Gemfile.lock": "GEM\n  specs:\n" + _each("    p{n} (1.0.0)\n      p{needs}\n", numbers),
        },
        "composer": {
            "composer.json": json.dumps({"require": {f"g/p{n}": "^1" for n in direct}}, indent=2),
            "composer.lock": json.dumps(
                {"packages": [{"name": f"g/p{n}", "version": "1.0.0"} for n in numbers]}, indent=2
            ),
        },
        "maven": {
            "pom.xml": f"<project><groupId>g</groupId><artifactId>{name}</artifactId>"
            f"<dependencies>{_each(dependency, numbers)}</dependencies></project>"
        },
        "nuget": {
            "app.csproj": "<Project>" + _each('<PackageReference Include="p{n}"/>\n', direct) + "</Project>",
            "packages.lock.json": json.dumps({"dependencies": {"net8.0": nuget}}, indent=2),
        },
    }


def lock_files(count):
    numbers = range(count)
    return {
        f"{kind.partition('.')[0]}/{file}": text
        for kind, project in projects(numbers, numbers[::10], "app").items()
        for file, text in project.items()
    }


def monorepo(count):
    """Members of every kind. Half have a lock file of their own; the others share those at the top."""
    tree = {
        file: text
        for project in projects(range(count + 30), range(5), "top").values()
        for file, text in project.items()
    }
    for number in range(count):
        kinds = list(projects(range(number, number + 30), range(number, number + 10), f"m{number}").values())
        for file, text in list(kinds[number // 2 % len(kinds)].items())[: 1 + number % 2]:
            tree[f"packages/m{number}/{file}"] = text
    for number in range(0, count, 10):
        tree[f"requirements/job{number}.txt"] = _each("p{n}==1.0.0\n", range(number, number + 30))
    return tree


def write_advisories(folder, count):
    """A dump of OSV records. One in twenty is for a package that `lock_files(200)` holds."""
    folder.mkdir()
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for number in range(count):
            ecosystem = _ECOSYSTEMS[number % len(_ECOSYSTEMS)]
            prefix = {"Packagist": "g/", "Maven": "g:"}.get(ecosystem, "")
            events = [{"introduced": "0"}, {"fixed": f"1.{number % 50}.1"}]
            affected = {
                "package": {"ecosystem": ecosystem, "name": f"{prefix}p{number // 8 * 7919 % 4000}"},
                "ranges": [{"type": "ECOSYSTEM", "events": events}],
            }
            record = {"id": f"TEST-{number}", "summary": "A flaw", "affected": [affected]}
            archive.writestr(f"TEST-{number}.json", json.dumps(record))
    return folder
