"""Who speaks when, and recordings that hold two voices."""

import json
from itertools import pairwise, product

import numpy as np
import pytest
import soundfile

from benchmarks.conversations import conversation
from ipdf_core import Verifier
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.verifier import turns
from ipdf_core.verifier.turns import Turn, rttm_of


@pytest.mark.parametrize("seed", range(3))
def test_smoothing_finds_the_best_of_all_paths(seed):
    evidence = np.random.default_rng(seed).normal(0, 3, (7, 3))

    def worth(path):
        changes = sum(a != b for a, b in pairwise(path))
        return evidence[np.arange(7), path].sum() / turns._OVERLAP - turns._CHANGE * changes

    assert tuple(turns._smoothed(evidence)) == max(product(range(3), repeat=7), key=worth)


def test_rttm_has_ten_fields_whatever_the_names():
    lines = rttm_of("a/my talk.wav", [Turn(0.5, 2.0, "Ann Lee"), Turn(2.0, 3.25, None)])
    assert lines.splitlines() == [
        "SPEAKER my_talk 1 0.50 1.50 <NA> <NA> Ann_Lee <NA> <NA>",
        "SPEAKER my_talk 1 2.00 1.25 <NA> <NA> someone_else <NA> <NA>",
    ]


@pytest.fixture(scope="module")
def talk(shared, tmp_path_factory):
    """A folder with a conversation of three, and `known` with two of them; and who speaks when."""
    table = read_corpus(shared / "librispeech/manifest.csv").table.query("split != 'train'")
    audio, truth, enrolment = conversation(table, np.random.default_rng(1), 3, turns=6)
    folder = tmp_path_factory.mktemp("talk")
    soundfile.write(folder / "talk.wav", audio.samples, audio.rate)
    for name, own in list(enrolment.items())[:2]:
        (folder / "known" / name).mkdir(parents=True)
        soundfile.write(folder / "known" / name / "1.wav", own.samples, own.rate)
    return folder, [
        (a, b, who if (folder / "known" / who).exists() else None) for a, b, who in truth
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("network", "least"), [(None, 0.8), ("network/campplus.onnx", 0.93)])
def test_turns_are_named_and_a_stranger_is_someone_else(ipdf, shared, talk, network, least):
    (folder, truth), model = talk, ["--network", shared / network] if network else []
    given = folder / "talk.wav", "--enroll", folder / "known", *model, "--json"
    found = json.loads(ipdf("identify", *given, "--turns", "--rttm", folder / "t.rttm")[1])
    right = sum(
        max(min(end, turn["end"]) - max(start, turn["start"]), 0)
        for (start, end, who), turn in product(truth, found)
        if turn["speaker"] == who
    )
    assert right > least * sum(turn["end"] - turn["start"] for turn in found) > 0.7 * truth[-1][1]
    assert len((folder / "t.rttm").read_text().splitlines()) == len(found)


@pytest.mark.slow
@pytest.mark.parametrize("network", [None, "network/campplus.onnx"])
def test_a_conversation_gets_no_single_verdict(shared, talk, network):
    verifier, folder = Verifier(network=network and shared / network, warn=print), talk[0]
    alone = next((folder / "known").rglob("*.wav"))
    verdict = verifier.compare(folder / "talk.wav", alone)
    assert (
        verdict.llr is None
        and "more than one voice" in verdict.sentence
        and "--turns" in verdict.sentence
    )
    verifier.enroll("ann", [alone, folder / "talk.wav"])
    assert verifier.identify(folder / "talk.wav").outcome == "withheld"
    assert verifier.identify(alone).scores[0] == pytest.approx(1, abs=1e-4)  # the talk is not in it
