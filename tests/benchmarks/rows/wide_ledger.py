"""Every command, page and API call, on a usual and a ten-times-usual list and ledger."""

from collections import defaultdict
from contextlib import ExitStack

import typer
from fastapi.routing import iter_route_contexts

from deploy.servers import Postgres, Redis
from orchestrator.cli.main import create_cli
from orchestrator.web.app import create_app
from orchestrator.web.site import Site
from tests.benchmarks.rows import operations as ops
from tests.benchmarks.rows.answers import model_process
from tests.benchmarks.rows.bench import Figure
from tests.benchmarks.rows.forked import forked_commands
from tests.benchmarks.rows.trial import Trial
from tests.support.product import Product, running
from workers.memory import collect_less_often

_MOST_GROWTH = {ops.FLAT: 2, ops.LINEAR: 15}  # the larger ledger no longer fits the caches
_NOISE_SECONDS = {"SQLite": 0.003, "Postgres": 0.02}  # Postgres's CPU time is counted in hundredths
_NO_BACKGROUND_WORK = ("fsync=off", "autovacuum=off", "max_wal_size=8GB", "bgwriter_lru_maxpages=0")


def measure(bench):
    sizes = (bench.size(10_000, 500) // 10, bench.size(10_000, 500))
    unused = Product(bench.folder)
    if missed := untimed(create_app(Site(unused.settings, unused.ledger))):
        raise LookupError(f"Neither timed nor listed as without size: {', '.join(missed)}")
    collect_less_often()
    found = defaultdict(lambda: defaultdict(list))  # by operation and growth, then by database
    with ExitStack() as stack:
        run, model = stack.enter_context(forked_commands()), stack.enter_context(model_process())
        postgres = stack.enter_context(running(Postgres, *_NO_BACKGROUND_WORK))
        redis = stack.enter_context(running(Redis))
        for size in sizes:
            folder = bench.folder / str(size)
            products = {
                "SQLite": Product(folder / "sqlite"),
                "Postgres": Product.fleet(folder / "postgres", postgres, redis),
            }
            for database, product in products.items():
                with product:
                    trial = Trial(product, size, run, [postgres.process.pid] * product.is_fleet)
                    for name, growth, used in trial.all(bench.clone(bench.cases[0]), model):
                        found[name, growth][database].append(used)
    for (name, growth), by_database in found.items():
        yield _figure(f"`{name}`: CPU at {sizes[0]:,} → {sizes[1]:,}", growth, by_database)


def _figure(measure, growth, by_database):
    times, memory, ratios, is_met = [], [], [], True
    for database, (usual, large) in by_database.items():
        times.append(f"{database} {usual.cpu_seconds * 1000:,.0f} → {large.cpu_seconds * 1000:,.0f} ms")
        memory += [f"{usual.peak_mb:.0f} → {large.peak_mb:.0f} MB"] if usual.peak_mb else []
        ratios.append(f"{large.cpu_seconds / usual.cpu_seconds:.1f}×")
        is_met &= large.cpu_seconds <= usual.cpu_seconds * _MOST_GROWTH[growth] + _NOISE_SECONDS[database]
    target = f"{growth}: at most {_MOST_GROWTH[growth]}×, plus the clock's noise"
    return Figure(measure, "; ".join(times), "; ".join(memory), "; ".join(ratios), target, is_met)


def _commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, (*path, name))
        else:
            yield " ".join((*path, name))


def untimed(app):
    """The commands and routes that `operations` does not name."""
    commands = (
        *ops.WORKING_COMMANDS,
        *ops.PACKAGE_COMMANDS,
        *ops.COMMANDS,
        *ops.FLEET_COMMANDS,
        *ops.LAST_COMMANDS,
        "serve",
    )
    named = [*commands, *ops.WITHOUT_SIZE]
    named += [f"GET {path}" for path in ops.READS] + [f"POST {path}" for path in ops.WRITES]
    requests = [one.partition("?")[0].split(" ", 1) for one in named if one.startswith(("GET", "POST"))]
    return [
        command
        for command in _commands(typer.main.get_command(create_cli()))
        if not any(f"{one} ".startswith(f"{command} ") for one in named)
    ] + [
        f"{method} {route.path}"
        for route in iter_route_contexts(app.routes)
        if route.path != app.openapi_url
        for method in route.methods or ()
        if not any(method == verb and route.path_regex.match(path) for verb, path in requests)
    ]
