"""The one error that users are meant to read, also when the machine is what stops the work."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_MEMORY = "There is not enough memory for this."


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


_MORE_MEMORY = Remedy(
    "Close other programs, or ask for less at once: fewer trials, systems, --components or --jobs.",
    "Close other programs, or ask for less at once: fewer trials, systems or components.",
)
# What Python and the dynamic loader say, having no type of error for it.
_MEMORY_WORDS = ("can't start new thread", "failed to map segment")


def is_shortage(error: BaseException) -> bool:
    return _of_memory(error) or _of_disk(error)


@contextmanager
def explaining_shortages() -> Iterator[None]:
    """For the outermost callers only: further in, an `InputError` would skip an utterance."""
    try:
        yield
    except Exception as error:
        if _of_memory(error):
            raise InputError(_NO_MEMORY, _MORE_MEMORY) from error
        if isinstance(error, OSError) and _of_disk(error):
            raise InputError(
                f"There is no room to write {error.filename or 'a file'} ({error.strerror}). Free "
                "some space there, and run this again. Files that were finished are kept."
            ) from error
        raise


def _of_memory(error: BaseException) -> bool:
    if isinstance(error, InputError):
        return False
    said = any(words in str(error) for words in _MEMORY_WORDS)
    return said or isinstance(error, MemoryError) or getattr(error, "errno", 0) == errno.ENOMEM


def _of_disk(error: BaseException) -> bool:
    return getattr(error, "errno", 0) in _NO_ROOM
