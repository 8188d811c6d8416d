"""CPU seconds to read a list of 10,000 rows and to write the summary of 10,000 assessments.

Run from the project's root: python -m tests.benchmarks.batches
"""

import io
import json
import random
import time

import xlsxwriter
import yaml

from orchestrator.intake.batch import IntakeOptions, read_batch
from orchestrator.reports.batch.formats import FORMATS, write
from orchestrator.reports.batch.summary import summarise
from schemas.diligence.report import RISK_CLASSES, RISK_LEVELS, VERDICTS
from schemas.settings import Settings
from tests.support.entries import TODAY, digest, entry

ROWS = 10_000


def best_of_three(label, work, *arguments):
    seconds = []
    for _ in range(3):
        start = time.process_time()
        result = work(*arguments)
        seconds.append(time.process_time() - start)
    print(f"{label:20} {min(seconds):.2f}")
    return result


def lists():
    rows = [[f"https://github.com/owner{n}/project{n}", f"team {n % 20}", f"note {n}"] for n in range(ROWS)]
    table = [["repository", "team", "notes"], *rows]
    records = [dict(zip(table[0], row, strict=True)) for row in rows]
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(table):
            sheet.write_row(number, 0, row)
    components = [
        {"name": f"project{n}", "purl": f"pkg:golang/github.com/o/p{n}@v1.0.0"} for n in range(ROWS)
    ]
    return {
        "list.txt": "\n".join(row[0] for row in rows).encode(),
        "list.csv": "\n".join(map(",".join, table)).encode(),
        "list.json": json.dumps(records, indent=1).encode(),
        "list.yaml": yaml.safe_dump(records).encode(),
        "list.xlsx": packed.getvalue(),
        "bom.json": json.dumps({"bomFormat": "CycloneDX", "components": components}, indent=1).encode(),
    }


def entries():
    chance = random.Random(1)
    for n in range(ROWS):
        name = f"owner{n}/project{n}"
        found = digest(
            name,
            chance.choice(VERDICTS),
            facts={"last_commit_date": f"2026-{n % 12 + 1:02}-{n % 28 + 1:02}", "bus_factor": n % 7},
            risks={risk: chance.choice(RISK_LEVELS) for risk in RISK_CLASSES},
            main_reason=f"It looks abandoned: nobody has changed the source for {n} days.",
            rules=["abandoned", "bus_factor"],
        )
        previous = found if n % 20 else digest(name, facts={"license": "ISC"})
        columns = {"team": f"team {n % 20}", "notes": f"note {n}"}
        text = f"https://github.com/{name}"
        yield entry(found, previous, text=text, source="list.csv", line=n + 2, columns=columns)


def main():
    for file in lists().items():
        intake = best_of_three(file[0], read_batch, [], [file], IntakeOptions(offline=True), Settings())
        assert len(intake.requests) == ROWS
    summary = best_of_three("rank and compare", summarise, "nightly", list(entries()), [], TODAY, "en")
    for suffix in FORMATS:
        best_of_three(f"summary.{suffix}", write, summary, suffix)


if __name__ == "__main__":
    main()
