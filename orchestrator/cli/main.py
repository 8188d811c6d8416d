"""The `repovet` command. Commands import what they need when they run, so that `--help` is quick."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli import commands
from orchestrator.cli.session import session
from schemas.errors import RepovetError
from workers.memory import collect_less_often


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"repovet {version('repovet')}")
        raise typer.Exit


def _common(
    config: Annotated[
        Path | None, typer.Option(envvar="REPOVET_CONFIG", metavar="FILE", help="A settings file in TOML.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Technical due-diligence reports on git repositories, with every claim traceable."""
    session.config_file = config


def create_cli() -> typer.Typer:
    cli = typer.Typer(
        name="repovet",
        callback=_common,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        cli.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").commands)
    return cli


def _config_first(arguments: list[str]) -> list[str]:
    """People write `--config` after the command as often as before it."""
    for index, argument in enumerate(arguments):
        if argument == "--config" or argument.startswith("--config="):
            end = index + (2 if argument == "--config" else 1)
            return arguments[index:end] + arguments[:index] + arguments[end:]
    return arguments


def main() -> None:
    collect_less_often()
    status = 0
    try:
        create_cli()(_config_first(sys.argv[1:]))
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except RepovetError as error:
        from orchestrator.cli.output import warn

        warn(f"repovet: {error}")
        status = 2
    finally:
        session.close()
    sys.stdout.flush()
    # An interrupted embedded worker may have threads in the middle of a call. The ledger has all that counts.
    os._exit(status)
