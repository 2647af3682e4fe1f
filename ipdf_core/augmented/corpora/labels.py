"""Label new clips with a trained classifier."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ipdf_core.augmented.classifier import SYSTEMS, Classifier
from ipdf_core.augmented.clips import check_sequences
from ipdf_core.augmented.corpora.runs import Reader, clip_frames, rate_warnings
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.speech import seconds_of_speech
from ipdf_core.frontend.words import WordFrontEnd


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
            audio = read()
            sequences.append(_frames(classifier, front_end, name, audio))
        except InputError as error:
            record["warnings"] = [str(error)]
            refusals.append(str(error))
        else:
            record["warnings"] = rate_warnings([audio.rate], front_end)
            usable.append(record)
            rates.append(audio.rate)
    if not usable:
        raise InputError(refusals[0] if refusals else "There is no clip to label.")
    decided = classifier.label(sequences, [record["id"] for record in usable])
    for record, classes in zip(usable, decided.to_dict("records"), strict=True):
        record.update(classes)
    return Labels(records, refusals + rate_warnings(rates, front_end))


def _frames(classifier: Classifier, front_end: WordFrontEnd, name: str, audio: Audio) -> Array:
    frames = clip_frames(audio, name, front_end, classifier.shortest)
    check_sequences([frames], [name], classifier.shortest, frames.shape[1])
    seconds_of_speech(audio, name)
    return frames
