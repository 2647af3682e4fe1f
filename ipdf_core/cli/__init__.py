"""The ipdf command.

A command is a function with a line in `_COMMANDS`. Cyclopts takes its options from the signature,
and their help from the docstring. Options that commands share are frozen dataclasses. Give a whole
number the type `Whole` or `Count`, and give a command that writes a file the flag `force`.
"""

import atexit
import gc
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Group, Parameter, RepeatArgumentError

from ipdf_core.cli.console import note
from ipdf_core.cli.destinations import guarding
from ipdf_core.common.errors import InputError, explaining_shortages
from ipdf_core.common.version import __version__

# Command name: "module:function" in this package. Only the module that is called is imported.
_COMMANDS: dict[str, str] = {
    "app": "app:app",
    "train": "train:train",
    "embed": "embed:embed",
    "table": "tables:table",
    "score": "score:score",
    "compare": "compare:compare",
    "enroll": "enroll:enroll",
    "identify": "identify:identify",
    "cluster": "cluster:cluster",
    "tune": "tune:tune",
    "relocate": "relocate:relocate",
    "stress": "stress:stress",
    "timing": "timing:timing",
    "classify": "classify:classify",
    "eval": "tables:evaluate_lists",
    "read": "read:read",
    "calibrate": "calibrate:calibrate",
    "audit": "audit:audit",
    "import": "train:import_data",
    "report": "report:report",
}
_LIBRARIES = ("numpy.", "pandas.", "pyarrow.", "scipy.", "cyclopts.", "av.", "ipdf_core.")
_PLUGIN = Annotated[
    tuple[str, ...],
    Parameter(help="A Python file or module of yours that registers a method. It is run first."),
]


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Searching the libraries' objects for garbage took a fifth of a short command's time.
        gc.set_threshold(500_000)
        # OpenBLAS's idle threads would spin for a tenth of a second, on cores that ours need.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
        atexit.register(_keep_libraries)
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["app"]
    try:
        with explaining_shortages():
            _run(arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as after `| head`. Python would complain again as it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except InputError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        note(f"Error: {place}{error.strerror or error}")
        sys.exit(1)
    sys.exit(0)


def _keep_libraries() -> None:
    """The system frees their memory at once, where Python would go object by object."""
    kept: list[object] = [
        vars(module).copy()
        for name, module in [*sys.modules.items()]
        if name.startswith(_LIBRARIES)
    ]
    kept.append(kept)
    gc.freeze()


def _run(arguments: list[str]) -> None:
    named = [name for name in _COMMANDS if name == arguments[0]]
    try:
        command, given, _ = application(named or _COMMANDS).parse_args(arguments)
    except RepeatArgumentError as error:
        raise InputError(f"{error.token.keyword} takes one value. Give it once.") from error
    except CycloptsError as error:
        if isinstance(error.__cause__, InputError):  # from a check of ours
            raise error.__cause__ from None
        note(f"Error: {error}\nTry '{' '.join(['ipdf', *named])} --help' for help.")
        sys.exit(2)
    plugins = tuple(map(Path, given.arguments.get("plugin", ())))  # inputs, never to be replaced
    with guarding(arguments[0], given.arguments | {"plugin": plugins}):
        command(*given.args, **given.kwargs)


def application(names: Iterable[str] = _COMMANDS) -> App:
    cli = App(
        "ipdf",
        help="IPDF Lab, a workbench for speaker comparison. With no command, it opens the "
        "dashboard.",
        help_epilogue="An option whose value ends in ... may be given several times.",
        version=f"ipdf {__version__}",
        default_parameter=Parameter(
            negative="",  # no --no-json
            json_list=False,  # [1] is a file's name
            json_dict=False,
            show_default=_shown,
        ),
        group_arguments=Group.create_ordered("Arguments"),
        group_parameters=Group.create_ordered("Options"),
        print_error=False,
        exit_on_error=False,
    )
    for place, name in enumerate(names):
        module, function = _COMMANDS[name].split(":")
        command = getattr(import_module(f"{__name__}.{module}"), function)
        cli.command(_with_plugins(command), name=name, sort_key=place)
    return cli


def _with_plugins(command: Callable[..., None]) -> Callable[..., None]:
    """The command with the option --plugin, which every one has."""

    @wraps(command)
    def run(*arguments: Any, plugin: tuple[str, ...] = (), **options: Any) -> None:
        if plugin:
            from ipdf_core.common.plugins import load_plugins

            load_plugins(plugin)
        command(*arguments, **options)

    own = inspect.signature(command)
    option = inspect.signature(run, follow_wrapped=False).parameters["plugin"]
    run.__signature__ = own.replace(parameters=[*own.parameters.values(), option])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | {"plugin": _PLUGIN}
    return run


def _shown(default: object) -> str | None:
    """The help names a default only if it is a value, and not the lack of one."""
    return None if default in (None, (), "") or default is False else str(default)
