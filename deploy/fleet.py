"""`./run fleet`: a whole fleet on one machine, without containers."""

import os
import re
import signal
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from deploy.site import Site, default_folder
from schemas.errors import RepovetError, UsageError

MAX_WORKERS = 24  # more would use up the private Postgres's connections
_COUNT = re.compile(r"(\w[\w.-]*(?:,\w[\w.-]*)*)=(\d{1,4})", re.ASCII)

cli = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

Folder = Annotated[
    Path | None,
    typer.Option(
        "--dir", envvar="REPOVET_FLEET_DIR", metavar="DIR", help=f"Its data. Default: {default_folder()}"
    ),
]
Port = Annotated[int, typer.Option(min=1024, max=65535, help="On loopback.")]


def _site(folder: Path | None) -> Site:
    return Site((folder or default_folder()).expanduser().absolute())


def _running(folder: Path | None) -> tuple[Site, int]:
    site = _site(folder)
    if supervisor := site.supervisor():
        return site, supervisor
    raise UsageError(f"No fleet runs in {site.folder}. Start one with `./run fleet`, or pass its --dir.")


@cli.callback(invoke_without_command=True)
def start(context: typer.Context, folder: Folder = None, port: Port = 8000, flower_port: Port = 5555) -> None:
    """Run Postgres, Redis, workers, the dashboard and Flower on this machine until Ctrl-C."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"folder": folder}}
        return
    from deploy.startup import run_fleet
    from schemas.settings import load_settings

    # A wrong setting should stop the start, not each worker after it.
    config_file = os.environ.get("REPOVET_CONFIG")
    run_fleet(_site(folder), load_settings(Path(config_file) if config_file else None), port, flower_port)


@cli.command()
def scale(
    counts: Annotated[
        list[str], typer.Argument(metavar="ROLE=COUNT...", help="collect, review, agents, or QUEUE,QUEUE.")
    ],
    folder: Folder = None,
) -> None:
    """Set the number of workers of a role. Those that leave finish their steps first."""
    from deploy.supervisor import ROLES

    site, _ = _running(folder)
    workers = site.read("workers")
    shipped = {queue for queues in ROLES.values() for queue in queues.split(",")}
    for text in counts:
        if not (match := _COUNT.fullmatch(text)):
            raise UsageError(f"Cannot read {text!r}. Write ROLE=COUNT, such as review=3.")
        workers[match[1]] = int(match[2])
        if workers[match[1]] and (others := set(match[1].split(",")) - shipped):
            print(
                f"No shipped flow uses the queue {min(others)}. If none of yours does, undo this with "
                f"{match[1]}=0. The roles are {', '.join(ROLES)}.",
                file=sys.stderr,
            )
    workers = {role: count for role, count in workers.items() if count or role in ROLES}
    if sum(workers.values()) > MAX_WORKERS:
        raise UsageError(f"One machine's fleet takes at most {MAX_WORKERS} workers. Ask for fewer.")
    site.write("workers", workers)
    print(" ".join(f"{role}={count}" for role, count in workers.items()))


@cli.command()
def status(folder: Folder = None) -> None:
    """List the fleet's processes."""
    site, _ = _running(folder)
    ports = site.read("ports")
    for name, pid in site.read("processes").items():
        print(f"{name:<24} pid {pid:<8}" + (f" port {ports[name]}" if name in ports else ""))


@cli.command()
def stop(folder: Folder = None) -> None:
    """Let the workers finish their steps, stop everything, and wait for that."""
    site, supervisor = _running(folder)
    os.kill(supervisor, signal.SIGTERM)
    while site.supervisor():
        time.sleep(0.1)


if __name__ == "__main__":
    try:
        cli(prog_name="./run fleet")
    except RepovetError as error:
        print(f"run: {error}", file=sys.stderr)
        sys.exit(2)
