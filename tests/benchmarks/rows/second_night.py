"""What a portfolio costs on its first night, on the next, and after one new commit in each repository."""

import random
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager, suppress
from tempfile import mkdtemp
from typing import NamedTuple

import psycopg

from deploy.servers import Postgres, Redis
from orchestrator.intake.cases import find_clone
from orchestrator.intake.listed import RowError
from tests.benchmarks.rows.answers import model_process
from tests.benchmarks.rows.bench import Figure, git
from tests.benchmarks.rows.meter import Meter
from tests.benchmarks.rows.whole_command import usage_of
from tests.support.forge_data import ago
from tests.support.product import COMMAND, Product, running
from tests.support.repos import RepoBuilder
from workers.collectors.code.paths import is_housekeeping, is_source
from workers.collectors.git.local import pin

_SMALL = 50
_SMALL_BYTES = range(100_000, 2_000_000)  # of history
_FIRST_RUN_KB, _UNCHANGED_KB = 150, 25
_NEW_COMMIT_RATIO = 4


class Night(NamedTuple):
    cpu_seconds: float  # of every process but the test model
    ledger_bytes: int  # its growth


def measure(bench):
    for cases, label, least_ratio in ((bench.cases, "well-known", 10), (_small_cases(bench), "small", 5)):
        title = f"{len(cases)} {label}"
        for way, opened in (("embedded", _embedded), ("fleet", _fleet)):
            with opened(bench) as assess:
                nights = _three_nights(bench, cases, assess)
            yield from _cpu_figures(f"{title}, {way}", nights, least_ratio)
            yield from _ledger_figures(f"{title}, {way}", nights, len(cases), _FIRST_RUN_KB)
        with model_process() as model, _fleet(bench, "--model", "deepseek", **model.environment) as assess:
            nights = _three_nights(bench, cases, assess)
        yield from _ledger_figures(f"{title}, fleet with a model", nights, len(cases), None)


def _small_cases(bench):
    """A seeded sample of the small repositories among all the clones."""
    clones, cases = bench.options.clones, []
    flat = (folder.name.replace("+", "/") for folder in clones.glob("*+*"))
    nested = (f"{folder.parent.name}/{folder.name}" for folder in clones.glob("*/*"))
    for name in sorted({*flat, *(name for name in nested if "+" not in name)}):
        with suppress(RowError):
            clone = find_clone(clones, name)
            if sum(file.stat().st_size for file in clone.rglob("*.pack")) in _SMALL_BYTES:
                cases.append({"repo": name, "clone": clone})
    chosen = random.Random(0).sample(cases, min(len(cases), bench.size(_SMALL, 3)))
    return [case | {"commit": pin(case["clone"]).head} for case in chosen]


def _three_nights(bench, cases, assess):
    clones = [bench.clone(case) for case in cases]
    first, second, third = (ago(days).date() for days in (3, 2, 1))
    nights = [assess(*clones, "--offline", "--as-of", day) for day in (first, second)]
    for clone in clones:
        _edit_source(clone, third)
    nights.append(assess(*clones, "--offline", "--as-of", third))
    for clone, case in zip(clones, cases, strict=True):
        git(clone, "reset", "--mixed", case["commit"])
        git(clone, "checkout-index", "--all", "--force", check=False)
    return nights


def _edit_source(clone, day):
    """A newcomer adds a line to the largest source file, which is as a rule among those that cost most."""
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=clone, capture_output=True, text=True, check=True)
    paths = [path for path in listing.stdout.split("\0") if (clone / path).is_file()]
    sources = [path for path in paths if is_source(path) and not is_housekeeping(path)]
    path = max(sources or paths, key=lambda path: (clone / path).stat().st_size)
    (clone / path).write_bytes(b"\n" + (clone / path).read_bytes())
    RepoBuilder(clone).git("commit", "-m", "Change the code", "--", path, date=day.isoformat())


@contextmanager
def _embedded(bench):
    """Every report is exported."""
    with Product(mkdtemp(dir=bench.folder)) as product:

        def ledger_bytes():
            with closing(sqlite3.connect(product.settings.home / "ledger.db")) as ledger:
                pages = "SELECT (page_count - freelist_count) * page_size"
                tables = "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
                return ledger.execute(f"{pages} {tables}").fetchone()[0]

        def assess(*arguments):
            before, out = ledger_bytes(), mkdtemp(dir=product.folder)
            used = usage_of([COMMAND, "assess", *map(str, arguments), "--out", out], product)
            return Night(used.cpu_seconds, ledger_bytes() - before)

        product.ledger  # noqa: B018 (the empty tables are not a run's)
        yield assess


@contextmanager
def _fleet(bench, *options, **environment):
    """The worker runs through all three nights. Its start is not counted."""
    with ExitStack() as stack:
        postgres, redis = (stack.enter_context(running(kind)) for kind in (Postgres, Redis))
        product = stack.enter_context(
            Product.fleet(mkdtemp(dir=bench.folder), postgres, redis, **environment)
        )
        product.ledger  # noqa: B018
        pids = [postgres.process.pid, redis.process.pid, product.start_worker().pid]

        def ledger_bytes():
            """Without dead rows, whose room is used again."""
            with psycopg.connect(product.environment["REPOVET_DATABASE_URL"], autocommit=True) as ledger:
                ledger.execute("VACUUM FULL")
                tables = "FROM pg_stat_user_tables"
                return int(
                    ledger.execute(f"SELECT sum(pg_total_relation_size(relid)) {tables}").fetchone()[0]
                )

        def assess(*arguments):
            before, meter = ledger_bytes(), Meter({"fleet": pids})
            submitted = usage_of([COMMAND, "submit", *map(str, arguments), *options], product)
            with psycopg.connect(product.environment["REPOVET_DATABASE_URL"]) as ledger:
                [batch_id] = ledger.execute("SELECT id FROM batches ORDER BY created_at DESC").fetchone()
            runs = product.wait_for_batch(batch_id, seconds=1200)
            cpu_seconds = meter.stop().own_cpu_seconds + submitted.cpu_seconds
            failures = [run.error for run in runs if run.state == "failed"]
            assert not failures, failures[0]
            return Night(cpu_seconds, ledger_bytes() - before)

        yield assess


def _cpu_figures(title, nights, least_ratio):
    first, unchanged, changed = (night.cpu_seconds for night in nights)
    for name, seconds, least in (
        ("nothing changed", unchanged, least_ratio),
        ("one new commit in each", changed, _NEW_COMMIT_RATIO),
    ):
        ratio, reference = first / seconds, f"the first night: {first:.2f} s"
        measure = f"{title}: CPU, {name}"
        yield Figure(
            measure, f"{seconds:.2f} s", reference, f"{ratio:.1f}× less", f"{least}×", ratio >= least
        )


def _ledger_figures(title, nights, count, most_first_kb):
    names = ("first night", "nothing changed", "one new commit")
    for name, night, most_kb in zip(names, nights, (most_first_kb, _UNCHANGED_KB, None), strict=True):
        kb = night.ledger_bytes / count / 1000
        target, is_met = (f"{most_kb} kB", kb <= most_kb) if most_kb else ("", None)
        yield Figure(f"{title}: ledger for each, {name}", f"{kb:.0f} kB", "", "", target, is_met)
