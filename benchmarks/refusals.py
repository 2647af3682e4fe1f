"""How often a classifier of spoken digits refuses a clip, and whether its confidence is true.

python -m benchmarks.refusals REFERENCE_DATA

The folder holds fsdd, librispeech and an4. Noise, tones and music are synthetic.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.augmented.classes import read_classes
from ipdf_core.augmented.classifier import SYSTEMS, Settings, train_classifier
from ipdf_core.augmented.clips import Clips
from ipdf_core.augmented.runs import clip_readers
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.features import WordFrontEnd
from ipdf_core.frontend.speech import speech_frames
from ipdf_core.io.corpora.corpus import read_corpus
from tests.synthetic_sounds import SOUNDS, sound

FRONT_END, STATES = WordFrontEnd(8000), 8


def described(recordings):
    """The frames of each, which are None if it is too short, and whether it holds speech."""
    rows = [(FRONT_END.frames(each, STATES), speech_frames(each).any()) for each in recordings]
    return pd.DataFrame(rows, columns=["frames", "speech"]).dropna()


def other_sounds(folder):
    found = {}
    for corpus in ("librispeech", "an4"):
        table = read_corpus(folder / corpus / "manifest.csv").table.sample(50, random_state=2)
        found[corpus] = whole = [read() for _, read in clip_readers(table)]
        middles = (each.samples[len(each.samples) // 2 :][: each.rate // 2] for each in whole)
        found[f"{corpus}, half a second"] = [*map(Audio, middles, (each.rate for each in whole))]
    found["sounds"] = [Audio(sound(kind, seed, 0.5), 16000) for kind in SOUNDS for seed in range(4)]
    return {name: described(recordings) for name, recordings in found.items()}


def labelled(classifier, clips):
    labels = classifier.label(list(clips["frames"]), [""] * len(clips))
    return labels.assign(refused=labels["like_no_class"].to_numpy(bool) | ~clips["speech"].values)


def report(title, divisions, others, new_speakers=False):
    """Pooled over the `divisions`, each a table that trains and one that is tested."""
    refused, answers = defaultdict(list), []
    for training, test in divisions:
        names = (training[column].to_numpy(str) for column in ("label", "id", "speaker"))
        clips = Clips(list(training["frames"]), *names)
        classifier = train_classifier(clips, Settings(), new_speakers=new_speakers)
        labels = labelled(classifier, test).assign(truth=test["label"].to_numpy(str))
        own = labels["truth"].isin(classifier.classes)
        refused["own classes"].extend(labels["refused"][own])
        refused["other digits"].extend(labels["refused"][~own])
        for name, sounds in others.items():
            refused[name].extend(labelled(classifier, sounds)["refused"])
        answers.append(labels[own & ~labels["refused"]])
    shares = ", ".join(f"{name} {np.mean(each):.0%}" for name, each in refused.items() if each)
    print(f"{title}. Refused: {shares}")
    every = pd.concat(answers)
    for system in SYSTEMS:
        claimed, right = every[f"{system}_confidence"].mean(), every[system].eq(every["truth"])
        print(f"  {system}: {len(every)} labels claim {claimed:.1%}; {right.mean():.1%} are right")


def main(folder):
    table = read_classes(folder / "fsdd" / "manifest.csv").table.reset_index(drop=True)
    table = table.join(described(read() for _, read in clip_readers(table)), how="inner")
    table["take"] = table["id"].str.split("_").str[2].astype(int)
    test, ten = table.query("split == 'test'"), table.query("split != 'test'")
    three, others = ten[ten["label"].isin(["0", "1", "2"])], other_sounds(folder)

    def by_speaker(training, same):
        for speaker, own in test.groupby("speaker"):
            yield training[training["speaker"].eq(speaker) == same], own

    report("All speakers train", [(three, test)], others)
    for count in (3, 5):
        few = three[three["take"] < 5 + count]
        report(f"One speaker, {count} clips a class", by_speaker(few, True), others)
    report("New speaker", by_speaker(three, False), others)
    report("New speaker, foreseen", by_speaker(three, False), others, new_speakers=True)
    report("Ten digits", [(ten, test)], {})
    report("Ten digits, foreseen", by_speaker(ten[ten["take"] < 15], False), {}, new_speakers=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
