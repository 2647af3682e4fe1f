from functools import partial

import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError
from ipdf_core.cli.rebuild_demo import write_compact
from ipdf_core.paper.findings import TABLE_1
from ipdf_core.scoring.catalogue import SCORERS
from ipdf_core.scoring.parameters import utterance_diagonals
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.folds import folds
from ipdf_core.scoring.trials.lists import all_trials
from ipdf_core.scoring.trials.run import _prepared, score_all
from ipdf_core.scoring.trials.splits import rows_of
from ipdf_core.workspace.workspace import Workspace

RAW = System("gm/nap/nap", "none")


def test_trials_cross_sessions_and_keep_to_one_sex():
    rows = [
        ("a1", "a", "1", "m", "en", "enroll"),
        ("a2", "a", "1", "m", "en", "test"),
        ("a3", "a", "2", "m", "fr", "test"),
        ("b1", "b", "3", "m", "en", "test"),
        ("c1", "c", "4", "f", "en", "test"),
        ("d1", "d", "5", "", "en", "test"),
    ]
    table = pd.DataFrame(rows, columns=["id", "speaker", "session", "sex", "language", "split"])
    trials = all_trials(table).table
    assert trials[["test", "target", "language"]].to_numpy().tolist() == [
        ["a3", True, "mixed"],
        ["b1", False, "en"],
        ["d1", False, "en"],
    ]


@pytest.mark.parametrize(
    "name", [*TABLE_1, *sorted(SCORERS.keys() - {"tuned"}), "svm-gm/fa/fa", "kl/jfa/fa+weights"]
)
@pytest.mark.slow
def test_every_kind_of_system_beats_chance(trained, name):
    assert trained.run(System(name)).curve.eer < 0.4


def test_stored_statistics_score_as_fresh_ones_do(trained):
    representation, table = trained.own, trained.run(RAW).table
    rows = [trained.utterances["id"].tolist().index(table[side][7]) for side in ("enroll", "test")]
    x, y = (
        representation.model.ubm.statistics([trained.front_end.frames(trained.audio(row))])
        for row in rows
    )
    direct = representation.model_for(RAW).score(RAW.name, x, y)
    assert table["score"][7] == pytest.approx(direct.item(), abs=1e-4)
    normalised = trained.run(System(RAW.name)).table["score"][7]
    assert score_all(representation, System(RAW.name), x, y).item() == pytest.approx(
        normalised, abs=1e-3
    )


def test_enrolment_on_several_utterances_sums_their_statistics(trained):
    table = trained.utterances.copy()
    table.loc[table["id"].str.endswith("-1") & (table["split"] == "test"), "split"] = "enroll"
    trials, representation = all_trials(table, "speaker"), trained.own
    scored = trained.run(RAW, trials).table
    assert scored.loc[0, ["enroll", "test"]].tolist() == ["s12", "s12-2"]
    both = representation.data[48] + representation.data[49]
    direct = representation.model_for(RAW).score(RAW.name, both, representation.data[50])
    assert scored["score"][0] == pytest.approx(direct.item(), abs=1e-5)


def test_learnt_diagonals_are_variances_over_utterances(trained):
    ubm, rows = trained.own.model.ubm, rows_of(trained.utterances, "train")
    statistics = trained.own.data[rows]
    counts = statistics.counts[:, :, None]
    d = (statistics.sums - counts * ubm.means) / (counts + 0.1)
    gradients = counts / counts.sum(axis=1, keepdims=True) * d / ubm.variances
    gaussian, fisher = utterance_diagonals(trained.model, trained.own.data, rows)
    assert np.median(gaussian / d.var(axis=0)) == pytest.approx(1, rel=1e-3)
    assert np.median(fisher / gradients.var(axis=0)) == pytest.approx(1, rel=1e-3)


def test_folds_hold_out_each_training_speaker_once(trained):
    tried = [fold.utterances.query("split != 'train'") for fold in folds(trained.own)]
    speakers = sorted(name for table in tried for name in table["speaker"].unique())
    assert speakers == [f"s{number:02d}" for number in range(12)]


def test_learnt_weights_are_positive(trained):
    weights = _prepared(trained.own, System("gm/nap/nap+weights"))[0].weights
    assert min(weights) >= 0
    assert sum(weights) == pytest.approx(1)


def test_a_rank_beyond_the_trained_one_is_refused(trained):
    with pytest.raises(InputError, match="--nuisance-rank 500"):
        trained.run(System("gm/nap/nap", nuisance_rank=500))


def test_a_compact_copy_scores_almost_alike(trained, tmp_path):
    write_compact(trained, tmp_path, "Synthetic.")
    compact, system = Workspace.open(tmp_path), System("gm/nap/nap")
    assert "path" not in compact.utterances
    full = trained.run(system).table["score"].to_numpy()
    assert compact.run(system).table["score"].to_numpy() == pytest.approx(full, abs=0.1)
    with pytest.raises(InputError, match="needs frames"):
        compact.run(System("gmm-ubm"))


def test_the_demo_is_small_credited_and_accurate():
    demo = Workspace.open()
    files = [path for path in demo.folder.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 25e6
    assert {path.suffix for path in files} == {".npy", ".json", ".parquet", ".sha256"}
    assert "CC BY 4.0" in demo.credit
    result = demo.run(System("gm/nap/nap"))
    assert (len(result.targets), len(result.nontargets)) == (5219, 262_421)
    assert result.curve.eer <= 0.05


def test_top_keeps_the_highest_cohort_scores_of_each_side(trained):
    own, system = trained.own, System.parse("gm/nap/nap,norm=s,top=5")
    x, y, cohort = own.data[48], own.data[56], own.cohort.data[:]
    raw = partial(own.model_for(system).score, system.name)
    tops = (np.sort(scores.ravel())[-5:] for scores in (raw(x, cohort), raw(cohort, y)))
    expected = np.mean([(raw(x, y).item() - top.mean()) / top.std(ddof=1) for top in tops])
    assert score_all(own, system, x, y).item() == pytest.approx(expected, abs=1e-3)
    assert trained.run(system).name == "gm/nap/nap,norm=s,top=5"
