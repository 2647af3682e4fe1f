"""Do normalisation and altered training copies help the classifier on a speaker it never heard?

python -m benchmarks.unseen_speakers "$IPDF_REFERENCE_DATA/fsdd/manifest.csv"

A recipe is chosen among the first three speakers alone, by leaving out each of them in turn. It is
then compared with the plain recipe on each of the other three, after training on the other five.
Only the base HMMs are trained.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from ipdf_core.augmented.classes import read_classes
from ipdf_core.augmented.clips import Clips
from ipdf_core.augmented.runs import clip_readers
from ipdf_core.frontend.channels.signals import at_speed
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.frontend.features import WordFrontEnd
from ipdf_core.models.hmm_sequences import Sequences
from ipdf_core.models.hmm_training import Topology, train_hmm

TRAINING, TESTING = 5, 15  # the first so many takes of each digit and speaker
COPIES = {
    "original": lambda audio, name: audio,
    "slow": lambda audio, name: at_speed(audio, 0.9),
    "fast": lambda audio, name: at_speed(audio, 1.1),
    "noise": lambda audio, name: Simulator().degrade(audio, "noise", name, snr=20).audio,
    "microphone": lambda audio, name: Simulator().degrade(audio, "microphone", name).audio,
}
RECIPES = {  # the copies that train beside the originals, and over what frames are normalised
    "plain": ((), None),
    "clip's mean": ((), "clip"),
    "speaker's mean and variance": ((), "speaker"),
    "speed copies": (("slow", "fast"), None),
    "channel copies": (("noise", "microphone"), None),
}


def normalised(clips, over):
    if over == "clip":
        return replace(clips, sequences=[each - each.mean(axis=0) for each in clips.sequences])
    if over == "speaker":
        pooled = {s: np.vstack(clips[clips.speakers == s].sequences) for s in set(clips.speakers)}
        moments = {s: (frames.mean(axis=0), frames.std(axis=0)) for s, frames in pooled.items()}
        pairs = zip(clips.sequences, map(moments.get, clips.speakers), strict=True)
        return replace(clips, sequences=[(x - mean) / spread for x, (mean, spread) in pairs])
    return clips


class Digits:
    def __init__(self, manifest):
        table = read_classes(manifest).table
        self.table = table.assign(take=table["id"].str.rpartition("_")[2].astype(int))
        self.frames = {}

    def clips(self, people, takes, copy, over):
        table = self.table[self.table["speaker"].isin(people) & (self.table["take"] < takes)]
        for name, read in clip_readers(table):
            if (name, copy) not in self.frames:
                self.frames[name, copy] = WordFrontEnd(8000).frames(COPIES[copy](read(), name), 8)
        sequences = [self.frames[name, copy] for name in table["id"]]
        columns = (table[name].to_numpy(str) for name in ("label", "id", "speaker"))
        return normalised(Clips(sequences, *columns), over)

    def training(self, people, recipe):
        copies, over = RECIPES[recipe]
        parts = [self.clips(people, TRAINING, copy, over) for copy in ("original", *copies)]
        columns = zip(*((part.labels, part.names, part.speakers) for part in parts), strict=True)
        return Clips([x for part in parts for x in part.sequences], *map(np.concatenate, columns))


def hmm_labels(training, tested):
    floor = 0.2 * np.concatenate(training.sequences).var(axis=0, dtype=np.float64)
    classes, batch = np.unique(training.labels), Sequences.of(tested.sequences)
    own = (Sequences.of(training[training.labels == name].sequences) for name in classes)
    fits = [train_hmm(each, Topology(), floor).log_likelihoods(batch) for each in own]
    return classes[np.argmax(fits, axis=0)]


def error(digits, recipe, people, left_out):
    """In %, over the speakers `left_out` of `people`, one at a time."""
    training, found = digits.training(people, recipe), {}
    for speaker in left_out:
        tested = digits.clips([speaker], TESTING, "original", RECIPES[recipe][1])
        labels = hmm_labels(training[training.speakers != speaker], tested)
        found[speaker] = 100 * np.mean(labels != tested.labels)
    mean = np.mean(list(found.values()))
    print(f"{recipe:28} {mean:5.1f}  ", *(f"{name} {each:.1f}" for name, each in found.items()))
    return mean


def main(manifest):
    digits = Digits(manifest)
    people = sorted(set(digits.table["speaker"]))
    choosing, reported = people[:3], people[3:]
    chosen = min(RECIPES, key=lambda recipe: error(digits, recipe, choosing, choosing))
    print(f"\nChosen: {chosen}. On the speakers who had no part in that choice:")
    for recipe in dict.fromkeys(["plain", chosen]):
        error(digits, recipe, people, reported)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
