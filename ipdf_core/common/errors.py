"""The one error that users are meant to read."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path


@dataclass(frozen=True)
class Remedy:
    """What to do about an error, where a command names a flag and a page names a control."""

    command: str
    page: str


class InputError(ValueError):
    """Bad input. The message names the file, the line, the cause and the remedy.

    Where the remedy depends on the interface, it is kept apart as `remedy`, and `str(error)` ends
    with the command's form of it.
    """

    def __init__(self, cause: str, remedy: Remedy | None = None) -> None:
        super().__init__(f"{cause} {remedy.command}" if remedy else cause)
        self.cause, self.remedy = cause, remedy

    @property
    def for_page(self) -> str:
        return f"{self.cause} {self.remedy.page}" if self.remedy else self.cause

    def about(self, subject: object) -> "InputError":
        """The same error, with what it concerns in front."""
        return InputError(f"{subject}: {self.cause}", self.remedy)


def as_path(given: object, what: str) -> Path:
    """A caller's argument that should name a file or folder."""
    if not isinstance(given, str | PathLike):
        raise InputError(f"{what} is given by its path, not as a {type(given).__name__}.")
    return Path(given).expanduser()
