"""A study's entries: one system's scored trials each, with a record of where they came from."""

import io
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import product
from operator import call
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.wording import without_folders
from ipdf_core.evaluation.trials import ScoredTrials, reworded
from ipdf_core.io.source import Source
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.matching import OtherTrials
from ipdf_core.io.tables.metadata import joined, read_metadata
from ipdf_core.io.tables.reading import Reading, ReadingLike, Told, said_of, saved_beside, told
from ipdf_core.io.tables.scores import (
    Loaded,
    distinct_names,
    names_of,
    read_classes,
    read_key,
    read_systems,
)
from ipdf_core.io.tables.trials import read_cells

Listed: TypeAlias = Source | PathLike[str] | str | pd.DataFrame  # a score list or a key
# The fields of a reading for which the commands have a flag.
_FLAGS = {
    "columns": "--columns",
    "labels": "--labels",
    "scale": "--scale",
    "sheet": "--sheet",
    "speaker_parts": "--speaker-parts",
}
_KEY_FLAGS = {
    "columns": "--key-columns",
    "labels": "--labels",
    "sheet": "--key-sheet",
    "targets_only": "--key-targets-only",
}


@dataclass(frozen=True)
class Origin:
    """What a report records of an entry. All of it is plain text, and is saved with the study."""

    account: Sequence[str] = ()  # how it was read or made, a sentence each
    settings: dict[str, str] = field(default_factory=dict)  # checksums, or a model's description
    # The words of a command that makes it again: its own, and those that apply to all its systems.
    own_words: Sequence[str] = ()
    shared_words: Sequence[str] = ()
    run: dict[str, str] = field(default_factory=dict)  # how a workspace computed it, if one did
    readings: dict[str, dict[str, Any]] = field(default_factory=dict)  # each file's, as saved

    @property
    def files(self) -> list[str]:
        """The names of those that were read."""
        flags = (word.partition("=") for word in (*self.shared_words, *self.own_words))
        named = [value for flag, _, value in flags if flag in ("--trials", "--plugin")]
        return [*named, *(name for name, text in self.settings.items() if "SHA-256" in text)]


@dataclass(frozen=True, eq=False)
class Entry:
    result: ScoredTrials
    origin: Origin = field(default_factory=Origin)
    test_set: str = ""  # where a study has several; the entry is then named "SYSTEM on SET"

    @property
    def system(self) -> str:
        return self.name.removesuffix(f" on {self.test_set}") if self.test_set else self.name

    def on(self, test_set: str, system: str = "") -> "Entry":
        """As that system, or its own, on a test set; an empty name stands for none."""
        system = system or self.system
        named = self.named(f"{system} on {test_set}" if test_set else system)
        return replace(named, test_set=test_set)

    @property
    def name(self) -> str:
        return self.result.name

    def named(self, name: str) -> "Entry":
        return self if name == self.name else replace(self, result=replace(self.result, name=name))

    def without_paths(self, known: Sequence[Path] = ()) -> "Entry":
        """With its files and its workspace recorded by their names alone, for others to see."""
        own = [*self.origin.files, self.origin.run.get("workspace", "")]
        folders = [*known, *(Path(file).parent for file in own)]

        def cut(value: Any) -> Any:
            if isinstance(value, str):
                return reworded(value, without_folders(value, folders))
            if isinstance(value, dict):
                return {cut(key): cut(each) for key, each in value.items()}
            return type(value)(map(cut, value)) if isinstance(value, list | tuple) else value

        result = replace(self.result, warnings=cut(self.result.warnings))
        return replace(self, result=result, origin=Origin(**cut(asdict(self.origin))))


def from_lists(
    lists: Sequence[Listed],
    *keys: Listed | None,
    lower_is_better: bool = False,
    reading: Reading | None = None,
    key_reading: Reading | None = None,
    checksums: bool = True,
) -> list[Entry]:
    """Several systems, under names that differ. The labels of `reading` hold for the keys too.

    Several keys are test sets, and each list is judged on those of which it has most trials.
    The files' `checksums` take a second reading, which only a saved study or a report needs.
    """
    given_keys = [_source(key, "key") for key in keys if key is not None]
    _check_keyed(bool(given_keys), key_reading)
    labels = (key_reading and key_reading.labels) or (reading and reading.labels)
    key_files = [told(key, key_reading, labels=labels) for key in given_keys]
    files = [told(_source(given, "scores"), reading) for given in lists]
    names, several = names_of(files), len(key_files) > 1
    sets = distinct_names([file.name for file in key_files]) if several else [""]
    listings, cells_of = _keys_and_first(key_files, files)
    on_disk = not any(isinstance(each, pd.DataFrame) for each in (*lists, *keys))

    def read(at: int, which: int) -> list[Entry]:
        file, key = files[at], key_files[which : which + 1]
        listing = listings[which] if key else None
        systems = read_systems(
            file,
            listing,
            lower_is_better=lower_is_better,
            name=names[at],
            several_keys=several,
            cells_of=cells_of,
        )
        words, sums = _words(file, *key), _checksums([file, *key]) if checksums else {}
        # A DataFrame brings the warnings of the function that scored it.
        brought = getattr(lists[at], "attrs", {}).get("warnings", ())
        entries: list[Entry] = []
        for loaded in systems:
            own_words = ["" if entries else file.name] * (on_disk and words is not None)
            shared = [*(words or ()), *["--lower-is-better"] * lower_is_better]
            origin = _origin(loaded, sums, lower_is_better)
            origin = replace(origin, own_words=own_words, shared_words=shared)
            warnings = (*brought, *loaded.trials.warnings)
            entries.append(Entry(replace(loaded.trials, warnings=warnings), origin).on(sets[which]))
        return entries

    return _each_that_matches(read, len(files), len(sets))


def _keys_and_first(keys: list[Source], lists: list[Source]) -> tuple[list[Listing], Callable]:
    """The keys, and a `read_cells` for the lists, which has the first one ready.

    A core for each file is quicker than all cores for one file after another.
    """
    tasks: list[Callable] = [partial(read_key, key) for key in keys]
    found = [*in_threads(call, tasks + [partial(read_cells, file) for file in lists[:1]])]
    ready = dict(zip(map(id, lists), found[len(keys) :], strict=False))
    return found[: len(keys)], lambda file: ready.pop(id(file), None) or read_cells(file)


def _each_that_matches(
    read: Callable[[int, int], list[Entry]], lists: int, keys: int
) -> list[Entry]:
    """Read every list with every key that is its own. No list and no key may go unused."""
    entries, refusals = {}, {}
    for pair in product(range(lists), range(keys)):
        try:
            entries[pair] = read(*pair)
        except OtherTrials as error:
            refusals[pair] = error
    for pair, refusal in refusals.items():
        if any(pair[side] not in {found[side] for found in entries} for side in (0, 1)):
            raise refusal
    return [entry for found in entries.values() for entry in found]


def _check_keyed(keyed: bool, key_reading: Reading | None) -> None:
    if key_reading and (said := key_reading.said()) and not keyed:
        cause = f"There is no key, but its {', '.join(said).replace('_', ' ')} is given."
        raise InputError(cause, Remedy("Add --key.", "Add the key."))


def from_classes(
    targets: Listed,
    nontargets: Listed,
    *,
    lower_is_better: bool = False,
    reading: Reading | None = None,
    key_reading: Reading | None = None,
) -> Entry:
    """One file of scores for each class."""
    _check_keyed(False, key_reading)
    classes = {"targets": targets, "non-targets": nontargets}
    files = [told(_source(given, name), reading) for name, given in classes.items()]
    loaded = read_classes(*files, lower_is_better=lower_is_better)
    return Entry(loaded.trials, _origin(loaded, _checksums(files), lower_is_better))


def as_metadata(table: Listed, reading: ReadingLike = None) -> Listed:
    return table if reading is None else told(_source(table, "metadata"), reading)


def described(entries: Sequence[Entry], table: Listed) -> list[Entry]:
    """With what a table of speakers or utterances says of their trials."""
    file = _source(table, "metadata")
    metadata, checksum, changed = read_metadata(file), _checksums([file]), []
    for entry in entries:
        result, origin = joined(entry.result, metadata), entry.origin
        added = ", ".join(result.table.columns.difference(entry.result.table.columns, sort=False))
        origin = replace(
            origin,
            account=[*origin.account, f"{file.name}: it adds {added or 'nothing'}."],
            settings=origin.settings | checksum,
            readings=origin.readings | {file.name: metadata.reading.said()},
            own_words=() if isinstance(table, pd.DataFrame | Told) else origin.own_words,
            shared_words=[*origin.shared_words, f"--metadata={file.name}"],
        )
        changed.append(replace(entry, result=result, origin=origin))
    return changed


def _words(file: Source, key: Source | None = None) -> list[str] | None:
    """The flags that say the same of these files; None if some of it has no flag."""
    words = [f"--key={key.name}"] if key else []
    for source, flags in ((file, _FLAGS), (key, _KEY_FLAGS)):
        saved = source and saved_beside(source)
        beside = Reading.open(saved).said() if saved else {}
        for name, value in said_of(source).said().items() if source else ():
            if value == beside.get(name) or name == "titles":
                continue
            if name not in flags:
                return None
            text = ",".join(value) if name == "columns" else value
            words.append(flags[name] if value is True else f"{flags[name]}={text}")
    return list(dict.fromkeys(words))


def _origin(loaded: Loaded, checksums: dict[str, str], negated: bool) -> Origin:
    note = [f"{loaded.trials.name}: lower is better, so its scores are negated."] * negated
    readings = {file: reading.said() for file, reading in loaded.readings.items()}
    return Origin([*loaded.account, *note], checksums, readings=readings)


def _checksums(files: Sequence[Source]) -> dict[str, str]:
    sums = in_threads(Source.sha256, files)
    return {file.name: f"SHA-256 {digest}" for file, digest in zip(files, sums, strict=True)}


def _source(given: Listed, name: str) -> Source:
    """A DataFrame is read as its CSV file would be, so that both follow the same rules."""
    if isinstance(given, pd.DataFrame):
        table = given.reset_index() if all(given.index.names) else given
        table.to_csv(file := io.BytesIO(), index=False)
        return Source(name, file.getvalue())
    if isinstance(given, Source):
        return given
    if not isinstance(given, str | PathLike):
        raise InputError(
            f"The {name} must be a file's path or a DataFrame, not {type(given).__name__}."
        )
    return Source.of(str(given))
