import json

import numpy as np
import pytest
import soundfile

from ipdf_core import InputError, Workspace, train
from ipdf_core.workspace.recordings import read_source, read_utterance
from ipdf_core.workspace.training.copies import Degradation, degraded


@pytest.fixture(scope="module")
def mixed(manifest, tmp_path_factory):
    return train(manifest, tmp_path_factory.mktemp("mixed"), copies=2, degrade_trials=True)


def test_copies_only_train_and_are_made_again_from_their_rows(mixed, trained):
    table = mixed.utterances
    copies = table[table["simulated_copy"] > 0]
    assert set(copies["split"]) == {"train"}
    assert "clean" not in set(copies["simulated_channel"])
    assert len(table) + len(mixed.skipped) == len(trained.utterances) + 2 * 48
    assert not list(mixed.folder.rglob("*.wav"))
    for row in copies.drop_duplicates("simulated_channel").index:
        again = mixed.representation().extract(Workspace.open(mixed.folder).audio(row))
        assert again.counts == pytest.approx(mixed.own.data[[row]].counts, abs=1e-3)


def test_a_trial_session_has_one_channel_which_is_a_condition(mixed):
    tried = mixed.utterances.query("split != 'train'")
    assert tried.groupby(["speaker", "session"])["simulated_channel"].nunique().max() == 1
    conditions = mixed.run("gm/nap/nap").conditions
    assert [name for name in conditions if "simul" in name] == ["simulated_channel"]


def test_training_and_trials_never_share_a_noise(trained, tmp_path):
    for hertz in (500, 2000):
        soundfile.write(
            tmp_path / f"{hertz}.wav", np.sin(np.arange(8000) * np.pi * hertz / 4000), 8000
        )
    table = degraded(trained.utterances, Degradation(1, True, ("noise",), tmp_path), seed=0)
    heard = {}
    for row in table.query("simulated_channel == 'noise'").to_dict("records"):
        audio = read_utterance(row)
        spectrum = np.abs(np.fft.rfft(audio.samples - read_source(row).samples))
        hertz = round(spectrum.argmax() / audio.seconds, -2)
        heard.setdefault(row["split"] == "train", set()).add(hertz)
    assert heard == {True: {2000}, False: {500}}  # by the order of their names
    (tmp_path / "500.wav").unlink()
    with pytest.raises(InputError, match="must not share"):
        degraded(trained.utterances, Degradation(1, True, ("noise",), tmp_path), seed=1)


@pytest.mark.parametrize(
    "options",
    [
        ["--copies", "-1"],
        ["--copies", "1", "--channels", "moon"],
        ["--noises", "."],
        ["--view", "x"],
    ],
)
def test_bad_options_are_refused_before_training(options, manifest, tmp_path, ipdf):
    assert ipdf("train", manifest, "--out", tmp_path / "out", *options)[0] == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_rank_is_that_of_the_planted_nuisance_whatever_the_trial_speakers_do(tmp_path, ipdf):
    rng, chosen = np.random.default_rng(0), []
    speakers = np.repeat(np.arange(60), 6)
    vectors = rng.normal(size=(60, 48))[speakers] + 1.2 * rng.normal(size=(360, 48))
    vectors += 3 * rng.normal(size=(360, 5)) @ rng.normal(size=(5, 48))
    ids = [f"u{number}" for number in range(360)]
    rows = [
        f"{i},{s},{'train' if s < 48 else 'test'}\n" for i, s in zip(ids, speakers, strict=True)
    ]
    (tmp_path / "labels.csv").write_text("id,speaker,split\n" + "".join(rows))
    for name in ("first", "second"):
        np.savez(tmp_path / "v.npz", ids=ids, vectors=vectors)
        out = tmp_path / name
        assert (
            ipdf("import", tmp_path / "v.npz", "--labels", tmp_path / "labels.csv", "--out", out)[0]
            == 0
        )
        chosen.append(json.loads((out / "representation.json").read_text())["nuisance_rank"])
        vectors[speakers >= 48] = rng.normal(size=(72, 48))
    assert chosen == [5, 5]
