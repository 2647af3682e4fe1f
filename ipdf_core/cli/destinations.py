"""Check where a command will write before it starts, whichever command it is."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import file_state
from ipdf_core.io.inputs import recording_inputs

# A parameter's name; any other path is an input.
_OUTPUT = re.compile(r"figure|save|rttm|(.+_)?out")
# A kind of output is a command and its option. These are the same as another,
_ALIKE = {"eval": "table"}
# and these are folders, whose writers know what may be in them.
_FOLDERS = ("table-save", "train-out", "import-out", "enroll-out")


# The command under way, whether it has --force, and what is to be done when it ends.
_current: ContextVar[tuple[str, bool, ExitStack]] = ContextVar("run")


@contextmanager
def guarding(command: str, arguments: Mapping[str, Any]) -> Iterator[None]:
    """Claims the outputs among a command's arguments, and afterwards remembers what it wrote."""
    given = dict(arguments)
    for group in filter(is_dataclass, arguments.values()):
        given |= vars(group)
    paths = [
        (option, path)
        for option, value in given.items()
        for path in (value if isinstance(value, tuple) else [value])
        if isinstance(path, Path)
    ]
    outputs = [(o.replace("_", "-"), path) for o, path in paths if _OUTPUT.fullmatch(o)]
    inputs = (path for option, path in paths if not _OUTPUT.fullmatch(option))
    with recording_inputs(inputs), ExitStack() as afterwards:
        _current.set((_ALIKE.get(command, command), given.get("force", False), afterwards))
        _check_apart(outputs, given.get("as_json", False))
        for option, path in outputs:
            claim(option, path)
        yield


def claim(option: str, path: Path) -> None:
    """Refuse to replace the user's work. A command calls it for a file that no option names."""
    from ipdf_core.workspace import outputs

    outputs.check_output(path)
    command, force, afterwards = _current.get()
    if (kind := f"{command}-{option}") in _FOLDERS:
        return
    if not force and outputs.holds_other_work(path, kind):
        raise InputError(
            f"{path} exists, and is not known as an earlier output of --{option}. Choose another "
            "name, or add --force to replace it."
        )
    before = file_state(path)

    @afterwards.callback
    def remember() -> None:
        if file_state(path) != before and path.is_file() and not outputs.is_stream(path):
            outputs.remember_output(path, kind)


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
