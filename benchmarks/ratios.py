"""Fit the shipped calibrations, and measure them with each corpus left out in turn.

    python -m benchmarks.ratios REFERENCE_DATA [--write]

The fit takes LibriSpeech's training speakers, and all those of AN4 and speechocean762. The report
is of LibriSpeech's trial speakers and of the other two, and in each only of every second speaker:
the form of the calibration was chosen with sight of the rest.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core import Workspace, evaluate
from ipdf_core.calibration.ratios import fit_ratios, pairs_of
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.networks.network import Network
from ipdf_core.verifier.calibrating import clips_of, corpus_trials, most_contrast, voices_of
from ipdf_core.verifier.known_ratios import SHIPPED, keep_ratios
from ipdf_core.verifier.model import Reference, VoiceModel, bare_workspace

CORPORA = ("librispeech", "an4", "speechocean")
FILES = {":demo": "demo.json", ":channels": "demo-channels.json", "CAM++": "campplus.json"}
DRAWS = 20


def models_of(data):
    network = Network.open(data / "network/campplus.onnx")
    workspaces = {":demo": Workspace.open(), ":channels": Workspace.open(":channels")}
    workspaces["CAM++"] = bare_workspace(network)
    return {name: VoiceModel(each, each.own) for name, each in workspaces.items()}


def all_clips(data, models):
    """By corpus: the clips to fit on, and those to report on."""
    found = {}
    for name in CORPORA:
        table = read_corpus(data / name / "manifest.csv").table
        parts = (
            [table[table["split"] == "train"], table[table["split"] != "train"]]
            if "split" in table
            else [table]
        )
        clips = [clips_of(part, list(models.values())) for part in parts]
        found[name] = clips[0], clips[-1]
    return found


def fitted_on(data, clips):
    """The recordings of the speakers whose clips are fitted on, as one table."""
    tables = []
    for name, (fit, _) in clips.items():
        table = read_corpus(data / name / "manifest.csv").table
        own = table[table["speaker"].isin(fit["speaker"])]
        tables.append(own.assign(speaker=own["speaker"] + name))
    return pd.concat(tables)


def measured(ratios, clips, voices, seconds, unseen=1):
    """Same-sex pairs as they were recorded; the reference is 20 clips of ten other speakers."""
    rng, rows = np.random.default_rng(0), []
    chosen = ((clips["kind"] == "recorded") & (clips["cut"] == seconds)).to_numpy()
    reported = pd.factorize(clips["speaker"])[0] % 2 == unseen
    for people in (0, 10):
        parts = []
        for _ in range(DRAWS if people else 1):
            others = clips["speaker"].isin(
                rng.permutation(list(clips["speaker"].unique()))[:people]
            )
            kept = chosen & reported & ~others.to_numpy()
            own, some = (
                clips[kept],
                voices[kept].against(Reference(voices[chosen & others.to_numpy()], people)),
            )
            pairs = pairs_of(some.points @ some.points.T, some.facts[:, None], some.facts)
            same = {
                c: np.equal.outer(*[pd.factorize(own[c])[0]] * 2).ravel()
                for c in ("speaker", "sex", "half")
            }
            table = pd.DataFrame(
                {"llr": np.nan_to_num(ratios(pairs, people)), "target": same["speaker"]}
            )
            parts.append(table[same["sex"] & ~same["half"]])
        table = pd.concat(parts)
        targets, strangers = table["llr"][table["target"]], table["llr"][~table["target"]]
        over = [100 * np.mean(strangers > np.log(ratio)) for ratio in (10, 100)]
        rows += [evaluate(targets, strangers).cllr, *over][: 3 if people else 1]
    return rows


def main(data, write, clips=None, unseen=1):
    models = models_of(data)
    clips, rows = clips or all_clips(data, models), []
    for which, (name, model) in enumerate(models.items()):
        trials = {
            c: corpus_trials(fit, voices_of(fit, model, which)) for c, (fit, _) in clips.items()
        }
        for corpus, (_, own) in clips.items():
            ratios = fit_ratios(pd.concat(each for c, each in trials.items() if c != corpus))
            voices = voices_of(own, model, which)
            rows += [[name, corpus, s, *measured(ratios, own, voices, s, unseen)] for s in (3, 12)]
        shipped = fit_ratios(pd.concat(trials.values()))
        if write:
            if model.representation.holds_vectors:
                shipped = replace(shipped, contrast=most_contrast(fitted_on(data, clips), model))
            keep_ratios(model.representation, shipped, SHIPPED / FILES[name])
    titles = ["model", "left out", "s", "Cllr alone", "Cllr", "over 10:1 %", "over 100:1 %"]
    print(pd.DataFrame(rows, columns=titles).round(2).to_string(index=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped calibrations")
    main(**vars(parser.parse_args()))
