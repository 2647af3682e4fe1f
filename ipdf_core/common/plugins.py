"""Code that the person who starts the program brings: loading it, and blaming it for its faults.

Only `--plugin` and installed packages lead here. No name from a file or a link is ever imported.
"""

import logging
import os
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar
from uuid import UUID, uuid4

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, is_shortage
from ipdf_core.common.identity import digest

Entry = TypeVar("Entry")

GROUP = "ipdf.plugins"  # of entry points
IF_ABSENT = "If a plug-in adds it, start the program with its --plugin."
_source: ContextVar[str | None] = ContextVar("source", default=None)
_installing, _installed = RLock(), False


@dataclass(frozen=True, eq=False)
class Plugin:
    """One call of a `register_` function. Another call under the same name is another plug-in."""

    name: str
    code: Any  # all that decides its results
    # The value of --plugin; "" for an installed package's, and None for a script's or notebook's.
    source: str | None = field(default_factory=_source.get)
    _loading: UUID = field(default_factory=uuid4)

    @cached_property
    def first_version(self) -> str | None:
        return digest(self.code)

    @property
    def version(self) -> str | None:
        """None if it cannot be known. A notebook may change what it refers to at any time."""
        return digest(self.code) if self.source is None else self.first_version

    @property
    def key(self) -> str:
        """For its results. Without a version they last until it could have changed."""
        return self.version or (uuid4() if self.source is None else self._loading).hex

    @property
    def description(self) -> str:
        place = {"": "an installed package", None: "a script or notebook"}.get(self.source)
        return f"from {place or self.source}, with the digest {self.version or 'unknown'}"


class Registry(Mapping[str, Entry]):
    """Built-in entries, and then plug-ins'. A built-in name is found without a search for those."""

    def __init__(self, built_in: dict[str, Entry]) -> None:
        self.built_in, self._added = built_in, dict[str, Entry]()

    @property
    def added(self) -> dict[str, Entry]:
        _load_installed()
        return self._added

    def __getitem__(self, name: str) -> Entry:
        return (self.built_in if name in self.built_in else self.added)[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.built_in, *self.added])

    def __len__(self) -> int:
        return len(self.built_in) + len(self.added)


def check_name(name: object, taken: Container[str]) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name)):
        raise InputError(
            f"A plug-in cannot be named {name!r}. Start with a small letter, and use up to 40 "
            "small letters, digits, - and _."
        )
    if name in taken:
        raise InputError(f"A plug-in cannot be named {name!r}, which is taken. Choose another.")


def checked(values: Any, what: str, shape: tuple[int | None, ...]) -> Array:
    """What a plug-in returned, as float32. None in `shape` is any length but 0."""
    if (found := np.asarray(values)).dtype.kind not in "biuf":
        raise InputError(f"{what} must be an array of real numbers, not {values!r:.40}.")
    lengths = zip(found.shape, shape, strict=False)
    if found.ndim != len(shape) or not all(n and wanted in (n, None) for n, wanted in lengths):
        wanted = str(shape).replace("None", "any")
        raise InputError(f"{what} must have the shape {wanted}, not {found.shape}.")
    with np.errstate(over="ignore"):
        found = found.astype(np.float32, copy=False)
    if not np.isfinite(found).all():
        raise InputError(f"{what} must hold only finite numbers.")
    return found


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """What goes wrong meanwhile is told in one message, with the line where it happened."""
    try:
        yield
    except InputError as error:
        raise error.about(f"The plug-in {name}") from error
    except (Exception, SystemExit) as error:
        if is_shortage(error):
            raise
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise InputError(f"The plug-in {name} failed{_place(error)}: {cause}") from error


def _place(error: BaseException) -> str:
    """The deepest line in the first file that is neither ours nor Python's."""
    ours = "<frozen", str(Path(__file__).parents[1]), str(Path(os.__file__).with_name("importlib"))
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
    lines = [frame.lineno for frame in theirs if frame.filename == theirs[0].filename]
    return f" at {Path(theirs[0].filename).name}, line {lines[-1]}" if lines else ""


def load_plugins(sources: Iterable[str]) -> None:
    """Run each Python file, or import each module."""
    for source in dict.fromkeys(sources):
        _load(source, source, partial(_run, source))


def _run(source: str) -> None:
    if not source.endswith(".py") and all(map(str.isidentifier, source.split("."))):
        import_module(source)
        return
    if not (path := Path(source).expanduser().resolve()).is_file():
        raise InputError("There is no such file. Give a Python file, or the name of a module.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # it may import its neighbours, but they hide nothing
    # It leaves no module behind, so its classes go to other processes by value.
    runpy.run_path(str(path), run_name="ipdf_plugin")


def _load(name: str, source: str, run: Callable[[], object]) -> None:
    before = _source.set(source)
    try:
        with blaming(name), redirect_stdout(sys.stderr):  # standard output may be JSON
            run()
    finally:
        _source.reset(before)


def _load_installed() -> None:
    """Once. Nobody asked for these, so a broken one is reported and stops nothing."""
    global _installed
    with _installing:
        if _installed:
            return
        _installed = True
        from importlib.metadata import entry_points

        for point in entry_points(group=GROUP):
            try:
                _load(point.name, "", partial(_enter, point))
            except InputError as error:
                logging.getLogger(__name__).warning("Warning: %s", error)


def _enter(point: Any) -> None:
    """An entry point names a module that registers as it is imported, or a function that does."""
    if callable(found := point.load()):
        found()
