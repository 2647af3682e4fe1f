"""Check where a command will write before it starts, whichever command it is."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from ipdf_core.common.errors import InputError
from ipdf_core.io.inputs import recording_inputs

_OUTPUT = re.compile(r"figure|save|(.+_)?out")  # a parameter's name; any other path is an input
# A kind of output is a command and its option. These are the same as another,
_ALIKE = {"eval": "table"}
# and these are folders, whose writers know what may be in them.
_FOLDERS = ("table-save", "train-out", "import-out")
_FORCE = Annotated[
    bool,
    typer.Option(
        "--force", help="Replace other work that is in the way, but never an input or a workspace."
    ),
]


@dataclass
class _Run:
    command: str
    force: bool
    claims: dict[Path, tuple[str, object]] = field(default_factory=dict)  # kind, and state before


_current: ContextVar[_Run] = ContextVar("run")


def guarded(name: str, command: Callable[..., None]) -> Callable[..., None]:
    """A command that has outputs gets --force, and has them claimed before it starts."""
    own = signature(command)
    if not any(map(_OUTPUT.fullmatch, own.parameters)):
        return command

    def run(force: bool, **given: Any) -> None:
        paths = [
            (option, path)
            for option, value in given.items()
            for path in (value if isinstance(value, list) else [value])
            if isinstance(path, Path)
        ]
        outputs = [(o.replace("_", "-"), path) for o, path in paths if _OUTPUT.fullmatch(o)]
        _current.set(current := _Run(_ALIKE.get(name, name), force))
        with recording_inputs(path for option, path in paths if not _OUTPUT.fullmatch(option)):
            _check_apart(outputs, bool(given.get("as_json")))
            for option, path in outputs:
                claim(option, path)
            try:
                command(**given)
            finally:
                _remember(current)

    flag = Parameter("force", Parameter.KEYWORD_ONLY, default=False, annotation=_FORCE)
    vars(run)["__signature__"] = own.replace(parameters=[*own.parameters.values(), flag])
    run.__doc__, run.__annotations__ = command.__doc__, command.__annotations__ | {"force": _FORCE}
    return run


def forced() -> bool:
    return _current.get().force


def claim(option: str, path: Path) -> None:
    """Refuse to replace the user's work. A command calls it for a file that no option names."""
    from ipdf_core.workspace.outputs import check_output, holds_other_work

    check_output(path)
    run = _current.get()
    if (kind := f"{run.command}-{option}") in _FOLDERS:
        return
    if not run.force and holds_other_work(path, kind):
        raise InputError(
            f"{path} exists, and is not known as an earlier output of --{option}. Choose another "
            "name, or add --force to replace it."
        )
    run.claims[path] = kind, _state(path)


def _remember(run: _Run) -> None:
    for path, (kind, before) in run.claims.items():
        from ipdf_core.workspace.outputs import is_stream, remember_output

        if _state(path) not in (before, None) and not is_stream(path):
            remember_output(path, kind)


def _state(path: Path) -> object:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.is_file() else None


def _check_apart(outputs: list[tuple[str, Path]], as_json: bool) -> None:
    taken: dict[Path, str] = {}
    for option, path in outputs:
        from ipdf_core.workspace.outputs import descriptor_of, is_stream

        if as_json and descriptor_of(path) == 1:
            raise InputError(f"--json and --{option} {path} both want standard output. Drop one.")
        if not is_stream(path) and (other := taken.setdefault(path.resolve(), option)) != option:
            raise InputError(
                f"--{other} and --{option} both name {path}. Give them different files."
            )
