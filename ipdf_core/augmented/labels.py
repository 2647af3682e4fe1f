"""Label new clips with a trained classifier."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ipdf_core.augmented.classes import recordings_in
from ipdf_core.augmented.classifier import SYSTEMS, Classifier
from ipdf_core.augmented.clips import check_sequences
from ipdf_core.augmented.runs import Reader, clip_frames
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.frontend.features import WordFrontEnd
from ipdf_core.frontend.speech import require_speech
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.corpora.folders import is_recording
from ipdf_core.io.corpora.sides import with_sides


@dataclass(frozen=True, eq=False)
class Labels:
    records: list[dict[str, Any]]  # a clip's `id`, each system's class or None, and `warnings`
    warnings: list[str]  # all of them, for a reader

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.records, columns=["id", *SYSTEMS]).fillna("(no label)")


def labelled(
    classifier: Classifier, front_end: WordFrontEnd, clips: Iterable[tuple[str, Reader]]
) -> Labels:
    """A clip that is unreadable, too short or not speech gets no label, and stops no other."""
    records: list[dict[str, Any]] = []
    usable, sequences, rates, refusals = [], [], [], []
    for name, read in clips:
        record: dict[str, Any] = {"id": name, **dict.fromkeys(SYSTEMS)}
        records.append(record)
        try:
            frames = clip_frames(audio := read(), name, front_end, classifier.shortest)
            check_sequences([frames], [name], classifier.shortest)
            require_speech(audio, name)
        except InputError as error:
            record["warnings"] = [str(error)]
            refusals.append(str(error))
        else:
            record["warnings"] = _rate_warnings([audio.rate], front_end)
            usable.append(record)
            sequences.append(frames)
            rates.append(audio.rate)
    if not usable:
        raise InputError(refusals[0] if refusals else "There is no clip to label.")
    decided = classifier.label(sequences, [record["id"] for record in usable])
    for record, classes in zip(usable, decided.to_dict("records"), strict=True):
        record.update(classes)
    return Labels(records, refusals + _rate_warnings(rates, front_end))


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
