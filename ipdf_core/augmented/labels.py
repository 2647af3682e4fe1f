"""Label new clips with a trained classifier."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ipdf_core.augmented.classes import recordings_in
from ipdf_core.augmented.classifier import ANSWERS, SYSTEMS, Classifier
from ipdf_core.augmented.clips import check_sequences
from ipdf_core.augmented.runs import Reader, clip_frames
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.frontend.features import WordFrontEnd
from ipdf_core.frontend.speech import require_speech
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.corpora.folders import is_recording
from ipdf_core.io.corpora.sides import with_sides

_OLD = (
    "This classifier was saved by an earlier release. It gives no confidence, and labels even a "
    "clip that is like no class. Train and save it again."
)


@dataclass(frozen=True, eq=False)
class Labels:
    records: list[dict[str, Any]]  # the rows of `Classifier.label`, each with its `warnings`
    warnings: list[str]  # for a reader of the table

    def table(self) -> pd.DataFrame:
        rows = [[each["id"], *(_cell(each, name) for name in SYSTEMS)] for each in self.records]
        return pd.DataFrame(rows, columns=["id", *SYSTEMS])

    def note(self) -> str:
        """How to read the table."""
        return (
            "A percentage is the chance that the label is right, if the clip is of one of the "
            "classes."
        ) * any(each["cml_confidence"] is not None for each in self.records)


def _cell(record: dict[str, Any], system: str) -> str:
    label, confidence = record[system], record[f"{system}_confidence"]
    if label is None:
        return "(like no class)" if record["like_no_class"] else "(no label)"
    return label if confidence is None else f"{label} ({int(100 * confidence)}%)"  # never 100%


def labelled(
    classifier: Classifier, front_end: WordFrontEnd, clips: Iterable[tuple[str, Reader]]
) -> Labels:
    """A clip that is unreadable, too short, not speech or like no class gets no label."""
    records: list[dict[str, Any]] = []
    usable, sequences, rates, refusals = [], [], [], []
    old = [] if classifier.novelty else [_OLD]
    for name, read in clips:
        record: dict[str, Any] = {"id": name, **dict.fromkeys(ANSWERS)}
        records.append(record)
        try:
            frames = clip_frames(audio := read(), name, front_end, classifier.shortest)
            check_sequences([frames], [name], classifier.shortest)
            require_speech(audio, name)
        except InputError as error:
            record["warnings"] = [str(error)]
            refusals.append(str(error))
        else:
            record["warnings"] = old + _rate_warnings([audio.rate], front_end)
            usable.append(record)
            sequences.append(frames)
            rates.append(audio.rate)
    if not usable:
        raise InputError(refusals[0] if refusals else "There is no clip to label.")
    decided = classifier.label(sequences, [record["id"] for record in usable])
    for record, row in zip(usable, decided.to_dict("records"), strict=True):
        record.update(row)
        if record["like_no_class"]:
            refusals.append(
                f"{record['id']} is like no class. If it does belong to the nearest, "
                f"{record['nearest']!r}, train on more clips like it."
            )
            record["warnings"].append(refusals[-1])
    return Labels(records, old + refusals + _rate_warnings(rates, front_end))


def new_clips(paths: Sequence[Path], channel: int | None = None) -> pd.DataFrame:
    """Rows with `id` and `path`, from recordings, folders of them and manifests."""
    tables = []
    for path in paths:
        if (path / "wav.scp").is_file() or not (path.is_dir() or is_recording(path)):
            tables.append(read_corpus(path).table)
        else:
            files = list(map(str, recordings_in(path) if path.is_dir() else [path]))
            if not files:
                raise InputError(f"{path}: it holds no recordings. Give WAV, FLAC or Ogg files.")
            tables.append(pd.DataFrame({"id": files, "path": files}))
    return with_sides(pd.concat(tables, ignore_index=True), channel)


def _rate_warnings(rates: Sequence[int], front_end: WordFrontEnd) -> list[str]:
    narrow = sum(rate < front_end.rate for rate in rates)
    return [
        f"{counted(narrow, 'clip')} {agreeing(narrow, 'is', 'are')} sampled below the "
        f"classifier's {front_end.rate} Hz, without a band that it relies on. Expect more errors."
    ] * (narrow > 0)
