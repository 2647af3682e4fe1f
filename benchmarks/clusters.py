"""Clustering, and strangers among three enrolled speakers, on real corpora.

    python -m benchmarks.clusters REFERENCE_DATA

It takes every second speaker, and of LibriSpeech its trial speakers. The settings were chosen on
the others.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.conversations import RATE
from benchmarks.ratios import CORPORA, models_of
from ipdf_core.common.parallel import in_threads
from ipdf_core.frontend.audio import Audio
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.verifier.calibrating import joined
from ipdf_core.verifier.clustering import grow
from ipdf_core.verifier.identification import rank
from ipdf_core.verifier.recordings import Recordings, from_audio


def clips(table, seconds):
    """Two for each speaker, from different sessions where the corpus names any."""
    table = table[table["split"] != "train"] if "split" in table else table
    for _, own in list(table.groupby("speaker"))[1::2]:
        halves = pd.factorize(own.get("session", own["id"]))[0] % 2
        for half in set(halves):
            samples = joined(own[halves == half], seconds).samples[: seconds * RATE]
            yield Audio(samples, RATE), *own.iloc[0][["speaker", "sex"]]


def measured(model, found):
    every = Recordings.of(list(in_threads(lambda clip: from_audio(model, *clip[:2]), found)))
    rng, sexes, answers = np.random.default_rng(0), np.array([sex for *_, sex in found]), []
    first = ~pd.Series(every.names).duplicated().to_numpy()
    for _ in range(50):
        alike = sexes == rng.choice(sexes)
        chosen = first & np.isin(every.names, rng.permutation(every.names[alike & first])[:3])
        for each in rank(model, every[chosen], every[alike & ~chosen]):
            answers.append((each.name in every.names[chosen], each.speaker, each.name))
    known, given, true = np.array(answers, object).T
    known = known.astype(bool)
    tree = grow(model, every.voices(model))
    groups = tree.cut(tree.likely_speakers())
    return {
        "strangers not named": np.mean(pd.isna(given[~known])),
        "named rightly": np.mean((given == true)[known]),
        "people": first.sum(),
        "clusters": groups.max(),
        "adjusted Rand": adjusted_rand_score(every.names, groups),
        "several voices": f"{every.several_voices.sum()} of {len(every)}",
    }


def main(data):
    models, rows = models_of(data), []
    for corpus in CORPORA:
        for seconds in (3, 12):
            found = list(clips(read_corpus(data / corpus / "manifest.csv").table, seconds))
            for name in (":demo", "CAM++"):
                about = {"model": name, "corpus": corpus, "s": seconds}
                rows.append(about | measured(models[name], found))
    print(pd.DataFrame(rows).sort_values("model", kind="stable").round(2).to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
