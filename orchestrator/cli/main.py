"""The `repovet` command. Commands import what they need when they run, so that `--help` is quick.

Python and Typer end with 1 on any fault, but here 1 is the status of `--fail-on`. So even the imports
happen under the guard of `main`.
"""

import importlib
import os
import pkgutil
import sys
from typing import TYPE_CHECKING

from orchestrator.cli.exits import CANNOT_GO_ON, DONE, INTERRUPTED, VERDICT_REACHED
from orchestrator.cli.streams import prepare_streams
from schemas.errors import RepovetError

if TYPE_CHECKING:
    import typer


def create_cli(first_argument: str | None = None) -> "typer.Typer":
    """Where a module of commands is named like the first argument, the others are not loaded."""
    import typer

    from orchestrator.cli import commands
    from orchestrator.cli.root import root

    cli = typer.Typer(
        name="repovet",
        callback=root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [first_argument] if first_argument in names else names:
        cli.add_typer(importlib.import_module(f"{commands.__name__}.{name}").commands)
    return cli


def _config_first(arguments: list[str]) -> list[str]:
    """People write `--config` after the command as often as before it."""
    for index, argument in enumerate(arguments):
        if argument == "--config" or argument.startswith("--config="):
            end = index + (2 if argument == "--config" else 1)
            return arguments[index:end] + arguments[:index] + arguments[end:]
    return arguments


def _run(arguments: list[str]) -> int:
    from workers.memory import collect_less_often

    collect_less_often()
    # Pydantic would read every installed package's metadata, and show our settings to any plug-in it found.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    import typer

    from orchestrator.cli.output import warn
    from orchestrator.cli.session import session

    try:
        create_cli(next(iter(arguments), None))(_config_first(arguments))
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            raise
        is_ours = isinstance(stop.__context__, typer.Exit)
        return CANNOT_GO_ON if stop.code == VERDICT_REACHED and not is_ours else stop.code or DONE
    except RepovetError as error:
        warn(f"repovet: {error}")
        return CANNOT_GO_ON
    finally:
        session.close()
    return DONE


def main() -> None:
    status = CANNOT_GO_ON
    try:
        if sys.getfilesystemencoding() == "ascii":  # in which other paths and arguments cannot be read
            os.environ["PYTHONUTF8"] = "1"  # for the child processes
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        prepare_streams()
        ended_with = _run(sys.argv[1:])
        sys.stdout.flush()
        status = ended_with
    except KeyboardInterrupt:
        status = INTERRUPTED
    except RepovetError as error:
        print(f"repovet: {error}", file=sys.stderr)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        print(
            "repovet: stopped by the fault above. `repovet resume` goes on with any batch.", file=sys.stderr
        )
    finally:
        # An interrupted embedded worker may have threads in mid-call. The ledger has all that counts.
        os._exit(status)
