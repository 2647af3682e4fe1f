"""A corpus of recordings: a manifest, a folder of speaker folders or a Kaldi data folder."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, silent
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.trials import UNKNOWN_SESSIONS
from ipdf_core.io.corpora import lhotse
from ipdf_core.io.corpora.folders import is_recording, read_folders, visible
from ipdf_core.io.corpora.kaldi_data import read_data_folder
from ipdf_core.io.corpora.manifests import read_manifest
from ipdf_core.io.corpora.repeats import openings_of, repeats_in
from ipdf_core.io.corpora.sides import calls_in, on_channel
from ipdf_core.io.shards import shards_in
from ipdf_core.io.source import Source, shown
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.reading import SUFFIX, Reading, told
from ipdf_core.io.tables.rules import propose
from ipdf_core.io.tables.vocabulary import UTTERANCE_TITLES
from ipdf_core.io.unpacking import is_archive, is_packed, unpacked, unpacked_beside
from ipdf_core.scoring.trials.sessions import with_sessions

_NAMED = 8  # speakers in a summary
_SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_UNUSED = (
    "lists recordings but has no speaker column, so it was not used. If it is the manifest, give "
    "one column the title speaker."
)


@dataclass(frozen=True, eq=False)
class Corpus:
    """One row an utterance: `id`, `path` and `speaker`, and whatever else is known.

    That may be `label`, `session`, `sex` ("m", "f" or ""), `split`, `start` and `end` (seconds or
    NaN) and `channel` (from 0, or NaN). Any other column is a condition.
    """

    table: pd.DataFrame
    warnings: tuple[str, ...] = ()
    repeats: Mapping[str, str] = field(default_factory=dict)  # id left out: the id that it repeats
    mono: frozenset[str] = frozenset()  # paths that are known to have only one channel

    @memoised()
    def understood(self, *, progress: Progress = silent) -> "Corpus":
        """As training takes it: each recording once, and with the sessions that can be told."""
        openings = openings_of(self.table, progress)
        repeats, warnings = repeats_in(openings), list(self.warnings)
        if repeats:
            again, first = next(iter(repeats.items()))
            warnings.append(
                f"Left out {counted(len(repeats), 'duplicate')}: {again!r}, for one, is the same "
                f"recording as {first!r}."
            )
        distinct = self.table[~self.table["id"].isin(list(repeats))].reset_index(drop=True)
        table, notes = with_sessions(distinct)
        mono = frozenset(openings["path"][openings["channels"] == 1])
        return Corpus(table, (*warnings, *notes), repeats, mono)

    @property
    def possible_calls(self) -> pd.DataFrame:
        """The rows whose files may have a person on each side."""
        return self.table[~self.table["path"].isin(self.mono)]

    def on_side(self, channel: int | None) -> "Corpus":
        """Rows that name no channel get this one. Call it first: sides decide what is a repeat."""
        table = on_channel(self.table, channel)
        return self if table.equals(self.table) else replace(self, table=table)

    def speakers(self) -> pd.DataFrame:
        """A row a speaker, for the user to look over before anything is trained."""
        groups = self.table.groupby("speaker", sort=False)
        found = groups.size().to_frame("utterances")
        if "session" in self.table:
            found["sessions"] = groups["session"].nunique()
        if "split" in self.table:
            found["split"] = groups["split"].unique().map(", ".join)
        return found.assign(example=groups["id"].first()).reset_index()

    def summary(self) -> str:
        """Such as "Found 5 utterances of 2 speakers: ann (3), bob (2).", and what they are from."""
        sizes = self.table["speaker"].value_counts(sort=False)
        named = ", ".join(f"{name[:24]} ({size:,})" for name, size in sizes[:_NAMED].items())
        rest = f" and {len(sizes) - _NAMED:,} more" * (len(sizes) > _NAMED)
        utterances, speakers = counted(len(self.table), "utterance"), counted(len(sizes), "speaker")
        sources = counted(self.table["path"].nunique(), "recording")
        if "session" in self.table and UNKNOWN_SESSIONS not in self.warnings:
            sources += f" in {counted(self.speakers()['sessions'].sum(), 'session')}"
        return f"Found {utterances} of {speakers}: {named}{rest}. They are from {sources}."


def read_corpus(path: Path, within: Path | None = None, reading: Reading | None = None) -> Corpus:
    """No path may lead outside `within`, the folder of an upload. `reading` is a manifest's."""
    if shards := shards_in(Source(shown(Path(path), within), Path(path))):
        raise InputError(
            f"{Path(shards[0].name).name}: its recordings are inside it. Train on such Parquet "
            "files as they are, not in an archive. That unpacks them to a folder for other uses."
        )
    path = described(Path(path), within)
    source = Source(shown(path, within), path)
    if path.is_dir():
        table, warnings = _read_folder(path, within, reading)
    elif path.name == "wav.scp":
        table, warnings = read_data_folder(path.parent, within)
    elif path.is_file() and is_recording(path):
        raise source.error("this is one recording. Give a folder of speakers, or a manifest.")
    elif is_archive(source):
        raise source.error("this is an archive. Unpack it, and give its folder.")
    elif lhotse.kind_of(source):
        table, warnings = lhotse.read_lhotse(path, within)
    else:
        table, warnings = read_manifest(told(source, reading), path.parent, within)
    return Corpus(table, tuple(warnings))


def _read_folder(
    folder: Path, within: Path | None, reading: Reading | None
) -> tuple[pd.DataFrame, list[str]]:
    """A table there that is no manifest may be one that was misread, or only transcripts."""
    if (file := table_of(folder, within)) is None:
        return read_folders(folder, within)
    source = told(Source(shown(file, within), file), reading)
    names, cause = _columns(source), ""
    if not _is_whole(names):
        try:
            table, warnings = read_folders(folder, within)
        except InputError as error:
            cause = f"{error} "
        else:
            if "path" not in names:
                return table, warnings
            if table["speaker"].nunique() > 1:
                return table, [*warnings, f"{source.name} {_UNUSED}"]
    try:
        return read_manifest(source, file.parent, within)
    except InputError as error:
        raise InputError(cause + error.cause, error.remedy) from error


def corpus_for(workspace: Path, path: Path) -> Corpus:
    """`read_corpus`, but it unpacks beside the workspace, which goes on using that folder."""
    if not is_packed(path):
        return read_corpus(path)
    corpus = _unpacked_corpus(folder := unpacked_beside(workspace, Source.of(path)))
    kept = f"{path.name} is unpacked in {folder}. Keep that, to add to the workspace later."
    return Corpus(corpus.table, (*corpus.warnings, kept))


def look_at(path: Path, channel: int | None = None, progress: Progress = silent) -> Corpus:
    """As training would understand it. It is unpacked only for as long as that takes."""
    with unpacked([Source.of(path)], limited=False) if is_packed(path) else nullcontext() as folder:
        corpus = _unpacked_corpus(folder) if folder else read_corpus(path)
        corpus = corpus.on_side(channel).understood(progress=progress)
        calls = [str(refusal) for _, refusal in islice(calls_in(corpus.possible_calls), 1)]
    return replace(corpus, warnings=(*corpus.warnings, *calls))


def _unpacked_corpus(folder: Path) -> Corpus:
    try:
        return read_corpus(folder, within=folder)
    except InputError as error:
        if (remedy := error.remedy) is None:
            raise
        # The commands that correct a table cannot reach into an archive.
        first = Remedy(f"Unpack the archive, and give its folder. {remedy.command}", remedy.page)
        raise InputError(error.cause, first) from error


def corpus_of(frame: pd.DataFrame) -> Corpus:
    """A DataFrame is read as the manifest that it would be saved as, in the working folder."""
    source = Source("The DataFrame", frame.to_csv(index=False).encode())
    table, warnings = read_manifest(source, Path.cwd(), None)
    return Corpus(table, tuple(warnings))


def described(path: Path, within: Path | None = None) -> Path:
    """The file that describes the corpus in a folder, if one does. Otherwise `path` itself."""
    for folder in _levels(path):
        if (folder / "wav.scp").is_file():
            return folder / "wav.scp"
        manifests = [entry for entry in visible(folder) if is_manifest(entry)]
        if len(manifests := lhotse.without_partners(manifests)) > 1:
            names = ", ".join(entry.name for entry in manifests)
            raise InputError(
                f"{shown(folder, within)}: it holds several manifests ({names}). Give one of them."
            )
        if manifests:
            return manifests[0]
    return path


def table_of(path: Path, within: Path | None = None) -> Path | None:
    """The table that a reading of this corpus is for: its manifest, or what may be one."""
    if (path := described(path, within)).is_dir():
        files = [file for folder in _levels(path) for file in visible(folder) if _may_list(file)]
        lists = (file for file in files if "path" in _columns(Source.of(file)))
        return next(chain(lists, (f for f in files if f.suffix.lower() in _SPREADSHEETS)), None)
    other = path.name == "wav.scp" or not _may_list(path) or lhotse.kind_of(Source.of(path))
    return None if other else path


def is_manifest(entry: Path) -> bool:
    if not _may_list(entry):
        return False
    with suppress(InputError):
        if entry.stem.lower() == "manifest" or lhotse.kind_of(Source.of(entry)):
            return True
    return _is_whole(_columns(Source.of(entry)))


def _is_whole(columns: set[str]) -> bool:
    return "path" in columns and bool(columns & {"speaker", "label"})


def _levels(folder: Path) -> Iterator[Path]:
    """A folder, and those inside it for as long as each is the only one."""
    while folder.is_dir():
        yield folder
        inner = [e for e in visible(folder) if e.is_dir() or is_recording(e)]
        if len(inner) != 1 or inner[0].is_symlink():
            return
        folder = inner[0]


def _may_list(entry: Path) -> bool:
    return entry.is_file() and not is_recording(entry) and entry.suffix != SUFFIX


def _columns(source: Source) -> set[str]:
    """As a manifest's. There are none in a file that is no table, or a bare list.

    Without titles, what stands beside the paths may be words, so folders are believed first.
    """
    with suppress(InputError):
        table = read_table(source, UTTERANCE_TITLES, top=True)
        if len(table.columns) > 1:
            names = set(propose(table, "manifest").columns)
            return names if table.header or table.reading.columns else names - {"speaker"}
    return set()
