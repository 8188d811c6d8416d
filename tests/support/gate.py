"""A team's checkout, local advisories, and the command in this process."""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import jsonschema
from referencing import Registry, Resource
from typer.testing import CliRunner

from tests.support.osv_server import osv_record

CRITICAL = {"database_specific": {"severity": "CRITICAL"}}
MODERATE = {"database_specific": {"severity": "MODERATE"}}


def write_records(folder, *more):
    """For npm and PyPI. `old` always has a flaw, and gains a lesser one in 2 and a grave one in 3."""
    folder.mkdir(parents=True, exist_ok=True)
    for ecosystem in ("npm", "PyPI"):
        records = [
            osv_record(f"GHSA-old-{ecosystem}", "old", ecosystem=ecosystem, **CRITICAL),
            osv_record(
                f"GHSA-lesser-{ecosystem}", "old", "introduced 2.0.0", ecosystem=ecosystem, **MODERATE
            ),
            osv_record(f"GHSA-new-{ecosystem}", "old", "introduced 3.0.0", ecosystem=ecosystem, **CRITICAL),
            osv_record(f"GHSA-bad-{ecosystem}", "bad", "fixed 2.0.0", ecosystem=ecosystem, **CRITICAL),
            osv_record(f"MAL-{ecosystem}", "evil", ecosystem=ecosystem),
        ]
        for record in (*records, *more):
            (folder / f"{record['id']}.json").write_text(json.dumps(record))
    return folder


def package_lock(packages):
    """`packages` maps each name to its version, or to its entry's fields."""
    entries = {
        name: {"version": given} if isinstance(given, str) else given for name, given in packages.items()
    }
    needed = {name for entry in entries.values() for name in entry.get("dependencies", ())}
    root = {"dependencies": {}, "devDependencies": {}}
    for name, entry in entries.items():
        if name not in needed and "node_modules" not in name:
            root["devDependencies" if entry.get("dev") else "dependencies"][name] = "*"
    usual = {"version": "1.0.0", "license": "MIT"}
    installed = {f"node_modules/{name}": usual | entry for name, entry in entries.items()}
    return json.dumps({"name": "app", "lockfileVersion": 3, "packages": {"": root} | installed}, indent=2)


def validate(document, contracts, name):
    def retrieve(uri):
        return Resource.from_contents(json.loads((contracts / uri.rpartition("/")[2]).read_text()))

    schema = json.loads((contracts / name).read_text())
    validator = jsonschema.validators.validator_for(schema)
    checker = validator.FORMAT_CHECKER
    validator(schema, registry=Registry(retrieve=retrieve), format_checker=checker).validate(document)


@dataclass
class Team:
    folder: Path
    cli: object

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self):
        author = "-c user.name=Test -c user.email=test@example.org"
        for line in ("init -q -b main", "add -A", f"{author} commit -q --allow-empty -m Change"):
            self.git(line)

    def git(self, line):
        subprocess.run(["git", *line.split()], cwd=self.folder, check=True)

    def run(self, line):
        return CliRunner().invoke(self.cli, shlex.split(line), catch_exceptions=False)

    def assess(self, options):
        return self.run(f"assess --offline --out out {options}")

    def change(self, before, after, options=""):
        self.write("package-lock.json", package_lock(after))
        self.write("../base.json", package_lock(before))
        return self.assess(f"--from package-lock.json --base ../base.json --fail-on caution {options}")

    def written(self, suffix):
        text = (self.folder / "out" / f"summary.{suffix}").read_text("utf-8")
        return json.loads(text) if suffix in ("sarif", "cdx.json") else text
