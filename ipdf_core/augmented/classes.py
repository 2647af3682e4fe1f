"""Which class each clip of a corpus belongs to: by its label, its folder or its file's name."""

import re
from pathlib import Path

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.io.corpora import folders
from ipdf_core.io.corpora.corpus import Corpus, described, read_corpus
from ipdf_core.io.corpora.manifests import ids_of
from ipdf_core.io.source import confine, shown
from ipdf_core.io.tables.manifest import settle_splits

_DIGITS = r"(\d+)_[^_]+_\d+"  # 0_george_0, as collections of spoken digits name their files
_COLUMNS = {"class": "label", "speaker": "speaker"}
_NAMED = 12  # classes in a summary


def read_classes(path: Path, within: Path | None = None, names: str = "") -> Corpus:
    """A corpus whose table has a `label` column, which is the class.

    `names`, such as "class_speaker_take", says how to read the class from the files' names.
    Without it, the class is the manifest's label, or else what `read_corpus` takes for the speaker.
    """
    plain_folder = described(path, within).is_dir()
    if names and not plain_folder:
        listed = read_corpus(path, within)
        return Corpus(_by_name(listed.table, names), listed.warnings)
    if plain_folder and not names and _are_spoken_digits(path, within):
        names = "class_speaker_take"
    if names:
        return _named_files(path, within, names)
    corpus = read_corpus(path, within)
    if "label" in corpus.table:
        return corpus
    if path.is_dir():
        _check_folders(path, set(corpus.table["speaker"]))
    return Corpus(corpus.table.assign(label=corpus.table["speaker"]), corpus.warnings)


def class_table(corpus: Corpus) -> pd.DataFrame:
    """A row a class, for the user to look over before anything is trained."""
    table = corpus.table
    groups = table.groupby("label")
    found = groups.size().to_frame("Clips")
    if _knows_speakers(table):
        found["Voices"] = groups["speaker"].nunique()
    return found.assign(Example=groups["id"].first()).rename_axis("Class").reset_index()


def class_summary(corpus: Corpus) -> str:
    """Such as "Found 5 clips of 2 speakers in 2 classes: no (3), yes (2)."."""
    table = corpus.table
    sizes = table.groupby("label").size()
    named = ", ".join(f"{name[:24]} ({size:,})" for name, size in sizes.iloc[:_NAMED].items())
    rest = f" and {len(sizes) - _NAMED:,} more" * (len(sizes) > _NAMED)
    people = f" of {counted(table['speaker'].nunique(), 'speaker')}" * _knows_speakers(table)
    classes = f"{len(sizes):,} class{'es' * (len(sizes) != 1)}"
    return f"Found {counted(len(table), 'clip')}{people} in {classes}: {named}{rest}."


def recordings_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("[!.]*") if folders.is_recording(file))


def _knows_speakers(table: pd.DataFrame) -> bool:
    return bool((table["label"] != table["speaker"]).any())


def _check_folders(path: Path, classes: set[str]) -> None:
    """A class's folder may not be empty: it would vanish unnoticed."""
    inner = {entry.name: entry for entry in folders.unwrapped(path).glob("[!._]*/")}
    for name in sorted(set(inner) - classes) if classes <= set(inner) else ():
        if not recordings_in(inner[name]):
            raise InputError(
                f"The folder of class {name!r} holds no recordings. Add some, or remove it."
            )


def _are_spoken_digits(root: Path, within: Path | None) -> bool:
    """Whether every name begins with a number that is the class, and no folder says otherwise."""
    files = folders.recordings_below(root, within)[0]
    if not files or not all(re.fullmatch(_DIGITS, Path(parts[-1]).stem) for parts in files):
        return False
    said = folders.by_folders(files, shown(root, within)).get("speaker", ())
    return all(parts[-1].startswith(f"{by}_") for parts, by in zip(files, said, strict=False))


def _named_files(root: Path, within: Path | None, names: str) -> Corpus:
    """Every recording below `root`. Its folders give at most the split."""
    name, (files, warnings) = shown(root, within), folders.recordings_below(root, within)
    if not files:
        raise InputError(f"{name}: it holds no recordings. Give WAV, FLAC or Ogg files.")
    table = folders.by_folders(files, name).filter(["id", "split"])
    table["id"] = ids_of(table["id"], table)
    table["path"] = [str(confine(root.joinpath(*parts), within, name)) for parts in files]
    table = _by_name(table, names)
    if "split" in table:
        warnings += settle_splits(table, name)
    return Corpus(table, tuple(warnings))


def _by_name(table: pd.DataFrame, names: str) -> pd.DataFrame:
    found = table["path"].map(lambda path: Path(path).stem).str.extract(_expression(names))
    if (unfit := table["path"][found["label"].isna()]).size:
        raise InputError(
            f"The name {Path(unfit.iloc[0]).name!r} does not have the form {names!r}. Rename the "
            "file, or give another form."
        )
    speakers = found.get("speaker", table.get("speaker", found["label"]))
    return table.assign(label=found["label"], speaker=speakers)


def _expression(names: str) -> str:
    """Each word of the form stands for text without any of the form's separators."""
    pieces = re.split(r"([^\W_]+)", names.lower())
    words, separators = pieces[1::2], re.escape("".join(pieces[::2]))
    if words.count("class") != 1 or words.count("speaker") > 1:
        raise InputError(
            f"The form of the names, {names!r}, needs the word class once, and speaker at most "
            "once. For files such as ann-yes-3.wav, write speaker-class-take."
        )
    part = f"[^{separators}]+" if separators else ".+"
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [f"(?P<{_COLUMNS[word]}>{part})" if word in _COLUMNS else part for word in words]
    return f"^{''.join(pieces)}$"
