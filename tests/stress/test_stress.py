import json
import shutil

import numpy as np
import pandas as pd
import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import silent
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.stress import stored
from ipdf_core.stress.probes import Probes
from ipdf_core.stress.stored import rates_of
from ipdf_core.stress.survey import Request, survey
from ipdf_core.study.figures.stress import against, channel_grid
from ipdf_core.workspace.training.copies import Degradation
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.settings import TrainingSettings
from ipdf_core.workspace.tuned import Term, Tuned, write_tuned
from ipdf_core.workspace.workspace import Workspace

SYSTEMS = ["gm/nap/nap", "gm/none/none"]


@pytest.fixture(scope="module")
def mixed(manifest, tmp_path_factory):
    plan = Degradation(trials=True, channels=("clean", "landline"))
    settings = TrainingSettings(8, 2, 2, degradation=plan)
    return train(read_corpus(manifest), tmp_path_factory.mktemp("mixed"), settings)


def measured(workspace, **request):
    (rates,) = survey(workspace, SYSTEMS[:1], Request(**request)).tables.values()
    return rates


def test_unaltered_probes_get_the_workspaces_own_scores(trained, tmp_path):
    shutil.copytree(trained.folder, tmp_path / "w")
    terms = [Term("own", "gm/nap/nap", 2.0), Term("own", "kl/fa/fa,norm=s", 0.5)]
    write_tuned(tmp_path / "w", Tuned(terms, 0.0, 0.0, 0.0))
    workspace = Workspace.open(tmp_path / "w")
    trials, rows = workspace.own.trials_by(), np.arange(len(workspace.utterances))[:47:-1]
    probes = Probes(workspace, rows, lambda probe: workspace.audio(rows[probe]), lambda *_: None)
    enroll = np.concatenate(trials.models)[trials.model_index]
    names = ("gm/nap/nap", "ivector-plda,norm=as", "gmm-ubm", "svm/nap/nap", "tuned")
    systems = {name: workspace.system(name) for name in names}
    for name, scores in probes.scores(
        systems, rows[0] - enroll, rows[0] - trials.test_rows
    ).items():
        np.testing.assert_allclose(scores, workspace.run(name).table["score"], atol=5e-3, rtol=1e-3)


def test_each_cell_has_its_own_pair_of_channels(trained, mixed):
    rates = measured(trained, channels=["clean", "Landline"])
    cells = rates.set_index(["enroll_channel", "test_channel"])["eer"]
    assert cells["clean", "clean"] == pytest.approx(trained.run(SYSTEMS[0]).curve.eer)
    assert cells["clean", "landline"] > cells["clean", "clean"]
    assert set(rates["targets"]) == {18}
    drawn = channel_grid(rates, SYSTEMS[0]).data[0]
    assert (drawn.y[0], drawn.x[1]) == ("clean", "landline")
    assert drawn.z[0][1] == pytest.approx(100 * cells["clean", "landline"])


def test_a_trial_without_speech_is_rejected_and_not_left_out(trained):
    rates = measured(trained, snrs=[100, -30]).set_index("snr")
    assert rates.loc[100, ["eer", "unheard"]].tolist() == [trained.run(SYSTEMS[0]).curve.eer, 0]
    assert rates.loc[-30, ["eer", "targets", "unheard"]].tolist() == [0.5, 18, 108]


def test_a_short_test_does_worse_and_a_long_one_is_left_whole(trained):
    rates = measured(trained, seconds=[60, 0.3])
    assert rates["eer"][0] == trained.run(SYSTEMS[0]).curve.eer < rates["eer"][1]
    assert list(against(rates, "seconds", {}).data[0].x) == [0.3, 60]


def test_stored_trials_are_divided_by_both_channels(mixed):
    rates = stored.stored_rates(mixed, SYSTEMS[:1], stored.by_channels(mixed), silent).set_index(
        ["enroll_channel", "test_channel"]
    )
    channel = mixed.utterances.set_index("id")["simulated_channel"]
    table = mixed.run(SYSTEMS[0]).table
    sides = [channel[table[side].astype(str)].to_numpy() for side in ("enroll", "test")]
    for cell, own in table.groupby(sides):
        expected = rates_of(own["score"].to_numpy(), own["target"].to_numpy())
        assert rates.loc[cell, list(expected)].to_dict() == pytest.approx(expected, nan_ok=True)


def test_the_command_gives_json_and_refuses_too_few_trials(ipdf, trained):
    rows = pd.DataFrame(json.loads(ipdf("stress", trained.folder, "--snr", 100, "--json")[1]))
    expected = [["snr", name, trained.run(name).curve.eer] for name in SYSTEMS]
    assert rows[["against", "system", "eer"]].values.tolist() == expected
    status, _, message = ipdf("stress", trained.folder, "--utterances", 8)
    assert status == 1
    assert "Use more utterances" in message


def test_the_demo_shows_what_it_can_and_refuses_the_rest(ipdf):
    status, out, _ = ipdf("stress", "--system", "gm/none/none", "--json")
    rows = pd.DataFrame(json.loads(out))
    assert rows["speech_seconds"].is_monotonic_increasing
    assert rows["targets"].sum() == 5219
    assert rows["eer"].iloc[0] > rows["eer"].iloc[-1]
    status, _, message = ipdf("stress", "--against", "snr")
    assert status == 1
    assert "not at hand" in message


@pytest.mark.parametrize(
    "call",
    [
        lambda w: measured(w, snrs=[float("nan")]),
        lambda w: measured(w, seconds=[0]),
        lambda w: measured(w, channels=["phone"]),
        lambda w: measured(w, utterances=0),
        lambda w: survey(Workspace.open(), SYSTEMS, Request(["channel"])),
    ],
)
def test_bad_requests_are_refused(trained, call):
    with pytest.raises(InputError):
        call(trained)
