"""No utterance meets its own model, and the trials' speakers stay out of what is learnt."""

import json

import pandas as pd
import pytest

from ipdf_core import InputError
from ipdf_core.io.embeddings.back_end import BackEnd
from ipdf_core.io.embeddings.scoring import embedding_scores, score_embeddings
from tests.synthetic_embeddings import embeddings, key, utt2spk

OTHERS, TEST = embeddings(range(100, 130), 4), embeddings(range(6), 4)
LATER = {name: v for name, v in embeddings(range(2), 7).items() if name not in TEST}
TRIALS = pd.DataFrame(key(list(TEST)[::2], list(TEST)[1::2]), columns=["enroll", "test", "label"])


def run(trials=TRIALS, enroll=None, vectors=TEST, **steps):
    found = embedding_scores(BackEnd(**steps), vectors, trials, enroll)
    return list(found["score"]), tuple(found.attrs["warnings"])


def test_a_model_loses_the_utterances_that_it_is_tested_on():
    trials = pd.DataFrame({"enroll": "id0", "test": ["id0/2.wav", "id0/3.wav", "id1/0.wav"]})
    own = list(TEST)[:4]
    scores, (warning,) = run(trials, {"id0": own})
    assert (scores, ()) == run(trials, {"id0": own[:2]})
    assert "2 utterances" in warning
    with pytest.raises(InputError, match="every utterance that enrols it"):
        run(trials, {"id0": own[2:]})


def test_an_utterance_is_not_scored_against_itself_however_it_is_spelt():
    trials = pd.DataFrame({"enroll": "id0/0.wav", "test": ["id0/0", "id0/1.wav"]})
    with pytest.warns(UserWarning, match="against itself"):
        scores = score_embeddings(TEST, trials)
    assert list(scores["test"]) == ["id0/1.wav"] and len(scores.attrs["warnings"]) == 1


def test_one_vector_under_two_ids_is_reported():
    trials = pd.DataFrame({"enroll": ["id0/0.wav"], "test": ["copy"]})
    assert "another id" in run(trials, vectors=TEST | {"copy": TEST["id0/0.wav"]})[1][0]


@pytest.mark.parametrize("trials", [TRIALS, TRIALS[["enroll", "test"]]])
def test_other_utterances_of_the_trials_speakers_are_not_trained_on(trials):
    train = OTHERS | LATER
    steps = {"train_labels": utt2spk(train), "plda": True}
    scores, (warning,) = run(trials, train=train, **steps)
    assert scores == run(trials, train=OTHERS, **steps)[0]
    assert "6 of the 126" in warning
    kept, (warning,) = run(trials, train=train, allow_overlap=True, **steps)
    assert kept != scores and "optimistic" in warning


def test_a_renamed_utterance_gives_its_speaker_away():
    leaked = {"u1": TEST["id0/1.wav"], "u2": LATER["id0/5.wav"]}
    labels = utt2spk(OTHERS) | dict.fromkeys(leaked, "zoe")
    scores, (warning,) = run(train=OTHERS | leaked, train_labels=labels, nap=2)
    assert scores == run(train=OTHERS, train_labels=labels, nap=2)[0] and "2 of the" in warning


def test_an_unlabelled_cohort_is_read_by_the_trials_own_convention():
    scores, (warning,) = run(cohort=OTHERS | LATER | {"id3": LATER["id0/5.wav"]})
    assert (scores, ()) == run(cohort=OTHERS) and "7 of the" in warning


def test_what_cannot_be_checked_is_said():
    assert "could not be ruled out" in run(TRIALS[["enroll", "test"]], cohort=OTHERS)[1][0]


def test_training_on_the_trials_alone_is_refused():
    with pytest.raises(InputError, match="--allow-overlap"):
        run(train=TEST, train_labels=utt2spk(TEST), plda=True)


def test_plda_on_one_utterance_a_speaker_is_refused():
    with pytest.raises(InputError, match="more than one utterance"):
        run(train=OTHERS, train_labels={name: name for name in OTHERS}, plda=True)


def test_the_command_s_json_has_the_overlap(recipe, ipdf):
    _, output, messages = ipdf(
        *("score", "--embeddings", "test/xvector.scp", "--trials", "test/trials", "--out", "out"),
        *("--cohort", "dev/xvector.scp", "--cohort", "test/xvector.ark", "--json"),
    )
    (warning,) = json.loads(output)["warnings"]
    assert "40 of the 280" in warning and warning in messages
