"""How a table is read, as a value that can be shown, corrected and saved."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from ipdf_core.common.errors import InputError, as_path
from ipdf_core.io.source import Source, SourceLike, is_file

Kind = Literal["scores", "key", "trials", "manifest", "labels", "metadata"]
KINDS = get_args(Kind)
SEPARATORS = {"tabs": "\t", "semicolons": ";", "bars": "|", "commas": ",", "spaces": " "}
SCALES = {"ln": "natural logs", "log10": "base-10 logs", "ratio": "plain likelihood ratios"}
SUFFIX = ".reading"  # of a reading that is saved beside its table
_MAX_BYTES = 1 << 20
_STEPS = ("sheet", "separator", "header", "dialect")  # which lead up to the columns


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What to make of a table's file. Whatever is left unsaid is proposed from its content.

        reading = reading_of("scores.csv")              # see the proposal
        reading = reading.but(columns="enroll,test,-,score,label")
        study.add("scores.csv", reading=reading)
        reading.save("scores.csv.reading")              # every command now reads it so

    - `dialect` names a known layout, such as "Kaldi" or "matrix".
    - `sheet` names a workbook's sheet.
    - `separator` is "tabs", "semicolons", "bars", "commas" or "spaces".
    - `header` is the line of the columns' titles, counted from 1, or 0 if there is none.
    - `columns` names each column in order. "-" ignores one, and a name that is not a role, such
      as "score" or "speaker", makes a condition.
    - `titles` are those that the columns had when they were named. A file with others is refused.
    - `labels` says what labels mean, as in "target=1,nontarget=2,spoof=0".
    - `scale` is that of likelihood ratios: "ln", "log10" or "ratio".
    - `targets_only` says that a key lists the target trials, and that all others are non-targets.
    - `speaker_parts` is how many leading parts of an id name its speaker, in a matrix that has no
      key. The speaker of "site_ann_3.wav" has two.
    """

    dialect: str = ""
    sheet: str = ""
    separator: str = ""
    header: int | None = None
    columns: Sequence[str] = ()
    titles: Sequence[str] = ()
    labels: str = ""
    scale: str = ""
    targets_only: bool = False
    speaker_parts: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.columns, str):
            object.__setattr__(self, "columns", self.columns.split(","))
        for name in ("columns", "titles"):
            if not isinstance(names := getattr(self, name), Sequence):
                raise InputError(f"A reading's {name} are a list of names.")
            object.__setattr__(self, name, tuple(map(str, names)))
        for field in fields(self):
            value: Any = getattr(self, field.name)
            kind = int if field.name == "header" and value is not None else type(field.default)
            if type(value) is not kind or (isinstance(value, int) and value < 0):
                raise InputError(f"A reading's {field.name} cannot be {value!r}.")
        for name, choices in (("separator", SEPARATORS), ("scale", SCALES)):
            object.__setattr__(self, name, value := getattr(self, name).lower())
            if value not in ("", *choices):
                listed = ", ".join(choices)
                raise InputError(f"There is no {name} named {value!r}. Choose from {listed}.")

    def but(self, **corrections: Any) -> "Reading":
        """The same reading, with these fields corrected.

        Each of sheet, separator, header, dialect and columns rests on those before it. So changing
        one leaves the later ones to be proposed again, unless they are corrected too.
        """
        if unknown := corrections.keys() - vars(self):
            raise InputError(f"A reading has no {min(unknown)!r}. It has {', '.join(vars(self))}.")
        said = self.said()
        changed = [s in said and corrections.get(s, said[s]) != said[s] for s in _STEPS]
        later = (*_STEPS[changed.index(True) + 1 :], "columns", "titles") if any(changed) else ()
        return Reading(**({name: said[name] for name in said if name not in later} | corrections))

    def said(self) -> dict[str, Any]:
        """The fields that are not left to be proposed, as they are saved."""
        return {name: own for name, own in vars(self).items() if own != getattr(Reading, name)}

    def as_json(self) -> str:
        """The text of a saved reading."""
        return json.dumps(self.said(), indent=2) + "\n"

    def save(self, path: PathLike[str] | str) -> None:
        """Write it as JSON. A file named as its table, plus ".reading", is found by itself."""
        path = as_path(path, "A saved reading")
        try:
            if path.is_file() and path.stat().st_size and path.suffix != SUFFIX:
                raise InputError(f"{path} exists. Choose a new name, or one that ends in {SUFFIX}.")
            path.write_text(self.as_json(), "ascii")
        except OSError as error:
            raise InputError(f"{path}: it cannot be written ({error.strerror}).") from error

    @classmethod
    def open(cls, path: SourceLike) -> "Reading":
        """The reading that was saved in this file."""
        source = Source.of(path)
        text = source.head(_MAX_BYTES)
        try:
            return cls().but(**json.loads(text))
        except InputError as error:
            raise error.about(source.name) from None
        except (ValueError, TypeError, RecursionError) as error:
            raise source.error("this is not a saved reading. Make one with ipdf read.") from error


ReadingLike = Reading | PathLike[str] | str | None


def as_reading(given: ReadingLike, **options: Any) -> Reading:
    """A reading, or the one saved at a path, corrected by those options that have a value."""
    if given is not None and not isinstance(given, Reading):
        given = Reading.open(as_path(given, "A saved reading"))
    return (given or Reading()).but(**{name: value for name, value in options.items() if value})


@dataclass(frozen=True)
class Told(Source):
    """A file with all that is said of it, which every reader of tables follows."""

    reading: Reading
    saved: str = ""  # the file beside it that this started from


def told(source: SourceLike, reading: ReadingLike = None, **options: Any) -> Source:
    """The file with this reading and these options, over what was said of it before."""
    source, said = Source.of(source), as_reading(reading, **options).said()
    if "columns" in said:
        said = {"titles": ()} | said
    if not said:
        return source
    before = with_reading(source)
    return replace(before, reading=before.reading.but(**said))


def with_reading(source: Source) -> Told:
    """With the reading that it was given, or else the one that is saved beside it."""
    if isinstance(source, Told):
        return source
    if saved := saved_beside(source):
        return Told(source.name, source.content, Reading.open(saved), saved.name)
    return Told(source.name, source.content, Reading())


def said_of(source: Source) -> Reading:
    return with_reading(source).reading


def saved_beside(source: Source) -> Source | None:
    if isinstance(source.content, bytes):
        return None
    path = Path(f"{source.content}{SUFFIX}")
    return Source(source.name + SUFFIX, path) if is_file(path) else None
