"""One list of repositories in each format that `--from` reads."""

import io
import json
import zipfile

import xlsxwriter
import yaml

from tests.support.gate import package_lock


def _workbook(table):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(table):
            sheet.write_row(number, 0, row)
    return packed.getvalue()


def _tables(names):
    rows = [[f"https://github.com/{name}", f"team {n % 20}", f"note {n}"] for n, name in enumerate(names)]
    table = [["repository", "team", "notes"], *rows]
    records = [dict(zip(table[0], row, strict=True)) for row in rows]
    return {
        "list.txt": "\n".join(names),
        "list.csv": "\n".join(map(",".join, table)),
        "list.md": "\n".join(f"| {' | '.join(row)} |" for row in (table[0], ["---"] * 3, *rows)),
        "list.xlsx": _workbook(table),
        "list.json": json.dumps(records, indent=1),
        "list.jsonl": "\n".join(map(json.dumps, records)),
        "list.yaml": yaml.safe_dump(records),
    }


def _boms(names):
    urls = [f"pkg:golang/github.com/{name}@v1.0.0" for name in names]
    # Each depends on the next, so the graph is as deep as it can be.
    chain = list(zip(["root", *urls], urls, strict=False))
    cyclonedx = {
        "bomFormat": "CycloneDX",
        "metadata": {"component": {"bom-ref": "root", "name": "root"}},
        "components": [{"bom-ref": url, "name": url, "purl": url} for url in urls],
        "dependencies": [{"ref": user, "dependsOn": [used]} for user, used in chain],
    }
    links = [{"referenceType": "purl", "referenceLocator": url} for url in urls]
    spdx = {
        "spdxVersion": "SPDX-2.3",
        "documentDescribes": ["root"],
        "packages": [
            {"SPDXID": url, "name": url, "externalRefs": [link]}
            for url, link in zip(urls, links, strict=True)
        ],
        "relationships": [
            {"spdxElementId": user, "relationshipType": "DEPENDS_ON", "relatedSpdxElement": used}
            for user, used in chain
        ],
    }
    components = "\n".join(f"<component><name>{url}</name><purl>{url}</purl></component>" for url in urls)
    tags = (f"PackageName: {url}\nSPDXID: {url}\nExternalRef: PACKAGE-MANAGER purl {url}\n" for url in urls)
    return {
        "cyclonedx.json": json.dumps(cyclonedx, indent=1),
        "cyclonedx.xml": f'<bom xmlns="http://cyclonedx.org/schema/bom/1.5"><components>{components}'
        "</components></bom>",
        "spdx.json": json.dumps(spdx, indent=1),
        "tags.spdx": "\n".join(("SPDXVersion: SPDX-2.3", *tags)),
    }


def _locks(names):
    packages = {
        f"node_modules/package{n}": {
            "version": "1.0.0",
            "resolved": f"git+https://github.com/{name}.git#{'a' * 40}",
        }
        for n, name in enumerate(names)
    }
    modules = "".join(f"\tgithub.com/{name} v1.0.0\n" for name in names)
    return {
        "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": packages}, indent=1),
        "go.mod": f"module example.org/root\n\ngo 1.22\n\nrequire (\n{modules})\n",
    }


def _others(names):
    """Not lists of repositories: the packages of one, exceptions, and the inputs of another flow."""
    source = [{"type": "vcs", "url": "https://github.com/owner/monorepo"}]
    packages = [
        {"name": f"package{n}", "purl": f"pkg:npm/package{n}@1.0.0", "externalReferences": source}
        for n in range(len(names))
    ]
    exception = "- {{repository: {}, reason: Known, expires: 2027-06-30, rules: [bus_factor]}}\n"
    return {
        "monorepo.json": json.dumps({"bomFormat": "CycloneDX", "components": packages}),
        "exceptions.yaml": "".join(map(exception.format, names)),
        "questions.csv": "".join(("repository,question\n", *(f"{name},Why?\n" for name in names))),
    }


def repositories(count):
    return [f"owner{n % 997}/project{n}" for n in range(count)]


def write_lists(folder, count):
    """Returns the names of the files that list `count` repositories."""
    names = repositories(count)
    files = _tables(names) | _boms(names) | _locks(names)
    for name, content in (files | _others(names)).items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(files)


def write_locked(folder, count):
    """A lock file, the same without its last package, and exceptions. Returns a folder of advisories."""
    (folder / "before").mkdir(parents=True)
    packages = {f"p{n}": {"dependencies": {f"p{n // 2}": "*"}} for n in range(count)}
    exception = "- {{package: 'pkg:npm/p{}', reason: Known, expires: 2099-01-01, advisories: [TEST-{}]}}\n"
    statements = [
        {
            "vulnerability": {"name": f"TEST-{n}"},
            "products": [{"@id": f"pkg:npm/p{n}@1.0.0"}],
            "timestamp": "2026-01-01T00:00:00Z",
            "status": "not_affected",
            "justification": "vulnerable_code_not_present",
        }
        for n in range(1, count, 20)
    ]
    files = {
        "package-lock.json": package_lock(packages),
        "before/package-lock.json": package_lock(dict(list(packages.items())[:-1])),
        "exceptions.yaml": "".join(exception.format(n, n) for n in range(0, count, 20)),
        "vex.json": json.dumps({"@context": "https://openvex.dev/ns/v0.2.0", "statements": statements}),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    flawed = [(n, "npm") for n in range(count) if n % 20 < 3]
    # Offline, a Go module of the lists is answered only if its ecosystem has records.
    return _write_flaws(folder / "records", [*flawed, (count, "Go")])


def _write_flaws(folder, packages):
    folder.mkdir()
    ranges = [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "1.0.1"}]}]
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for n, ecosystem in packages:
            affected = {"package": {"ecosystem": ecosystem, "name": f"p{n}"}, "ranges": ranges}
            record = {"id": f"TEST-{n}", "summary": "A flaw", "affected": [affected]}
            archive.writestr(f"TEST-{n}.json", json.dumps(record))
    return folder
