"""Say so when the machine, and not the input, is what stops the work."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from ipdf_core.common.errors import InputError, Remedy

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_MEMORY = "There is not enough memory for this."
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
