"""The ipdf command."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from ipdf_core.cli.console import note
from ipdf_core.cli.destinations import guarded
from ipdf_core.cli.parsing import Command, with_groups
from ipdf_core.common.errors import InputError
from ipdf_core.common.shortages import explaining_shortages
from ipdf_core.common.version import __version__

# Command name: "module:function" in this package. Only the module that is called is imported.
_COMMANDS: dict[str, str] = {
    "app": "app:app",
    "train": "train:train",
    "embed": "embed:embed",
    "table": "table:table",
    "score": "score:score",
    "compare": "compare:compare",
    "identify": "identify:identify",
    "cluster": "cluster:cluster",
    "tune": "tune:tune",
    "relocate": "relocate:relocate",
    "stress": "stress:stress",
    "timing": "timing:timing",
    "classify": "classify:classify",
    "eval": "evaluate:evaluate_lists",
    "read": "read:read",
    "calibrate": "calibrate:calibrate",
    "audit": "audit:audit",
    "import": "import_:import_data",
    "report": "report:report",
}


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Searching the libraries' objects for garbage took a fifth of a short command's time.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["app"]
    try:
        with explaining_shortages():
            _application(arguments[0])(arguments, prog_name="ipdf")
    except InputError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        note(f"Error: {place}{error.strerror or error}")
        sys.exit(1)


def _application(first: str) -> typer.Typer:
    """With only the command that `first` names, if it names one."""
    cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    cli.callback()(_about)
    for name in [first] if first in _COMMANDS else _COMMANDS:
        module, function = _COMMANDS[name].split(":")
        command = getattr(import_module(f"{__name__}.{module}"), function)
        cli.command(name, cls=Command)(guarded(name, with_groups(command)))
    return cli


def _show_version(asked: bool) -> None:
    if asked:
        print(f"ipdf {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """IPDF Lab, a workbench for speaker comparison. With no command, it opens the dashboard."""
