"""Small turns of phrase that messages share."""

import re
from collections.abc import Iterable
from pathlib import PurePath

import numpy as np

EXTENSION = r"\.[A-Za-z]\w{1,3}$"  # of any file
_FOLDERS = r"(?:[/\\][^\s/\\]+)"


def counted(count: int | np.integer, noun: str) -> str:
    """Such as "1 speaker" or "2,000 speakers"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def agreeing(count: int | np.integer, one: str, several: str) -> str:
    """The form of a verb that suits a count, such as "has" or "have"."""
    return one if count == 1 else several


def without_folders(words: str, known: Iterable[PurePath] = ()) -> str:
    """With each absolute path cut to its last name. Only `known` folders may have spaces."""
    paths = (str(folder) for folder in known if folder.is_absolute() and folder.name)
    roots = [*map(re.escape, sorted(paths, key=len, reverse=True)), rf"(?:[A-Z]:)?{_FOLDERS}"]
    start = r"""(?<![^\s='"(])"""
    return re.sub(rf"{start}(?:{'|'.join(roots)}){_FOLDERS}*[/\\]", "", words)
