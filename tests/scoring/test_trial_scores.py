import h5py
import numpy as np
import pytest

from ipdf_core.paper.timing import TimedTrials, time_systems
from ipdf_core.scoring.catalogue import build_ipdf
from ipdf_core.scoring.comparisons import Comparison
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.normalisation import NORMS, Norm
from ipdf_core.scoring.scorer import Scorer, Side, score_matrix
from ipdf_core.scoring.sparse import paired_products
from ipdf_core.scoring.supervectors import adapt
from ipdf_core.scoring.trials import scores as trial_scores
from ipdf_core.scoring.trials.scores import Cohort, in_groups, score_trials


class Dot(Scorer):
    def left(self, enroll):
        return enroll

    def right(self, test):
        return test


def side(vectors, speakers=None):
    return Side(len(vectors), vectors.astype(np.float32).__getitem__, speakers)


def standardised(score, others):
    return (score - np.mean(others)) / np.std(others, ddof=1)


def test_zt_norm_agrees_with_bob(shared):
    def matrix(name):
        with h5py.File(shared / "formats" / "ztnorm" / f"ztnorm_{name}.hdf5") as file:
            return file["array"][()]

    raw, norm = matrix("eval_eval"), NORMS["zt"]
    enroll = norm.moments(matrix("znorm_eval"))
    test = norm.test_moments(matrix("eval_tnorm"), norm.moments(matrix("znorm_tnorm")))
    rows, columns = np.indices(raw.shape).reshape(2, -1)
    ours = norm.apply(raw.ravel(), enroll[rows], test[columns])
    np.testing.assert_allclose(ours, matrix("result").ravel(), atol=1e-6)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("name", NORMS)
def test_blocks_give_the_definition_and_no_speaker_meets_itself(name, symmetric, rng, monkeypatch):
    monkeypatch.setattr(Dot, "symmetric", symmetric)
    monkeypatch.setattr(trial_scores, "_COHORT_SCORES", 300)
    monkeypatch.setattr(trial_scores, "_PANEL_BYTES", 3 * 5 * 4)
    monkeypatch.setattr(trial_scores, "_TEST_BLOCK", 4)
    vectors, speakers = rng.normal(size=(170, 5)), rng.integers(0, 12, 170)
    everyone, members = side(vectors, speakers), np.arange(30, 170)
    rows, columns = rng.integers(0, 30, (2, 25))
    cohort = Cohort(*[everyone[members]] * 2)
    ours = score_trials(Dot(), everyone, everyone, rows, columns, NORMS[name], cohort)

    raw = vectors @ vectors.T
    for score, x, y in zip(ours, rows, columns, strict=True):
        others = {i: members[speakers[members] != speakers[i]] for i in (x, y, *members)}
        z, t = (standardised(raw[x, y], raw[i, others[i]]) for i in (x, y))
        chained = [standardised(raw[c, y], raw[c, others[c]]) for c in others[y]]
        closest = [standardised(raw[x, y], np.sort(raw[i, others[i]])[-100:]) for i in (x, y)]
        right = {"none": raw[x, y], "z": z, "t": t, "zt": standardised(z, chained)}
        right |= {"s": (z + t) / 2, "as": np.mean(closest)}
        assert score == pytest.approx(right[name], abs=1e-4)


def test_an_asymmetric_system_has_other_moments_on_each_side(rng):
    class Skewed(Dot):
        def right(self, test):
            return np.roll(test, 1, axis=1) * np.float32([1, 2, 3, 4])

    vectors = rng.normal(size=(40, 4))
    everyone, raw = side(vectors), vectors @ Skewed().right(vectors).T
    cohort, rows, columns = Cohort(*[everyone[10:]] * 2), np.arange(5), np.arange(3, 8)
    ours = score_trials(Skewed(), everyone, everyone, rows, columns, NORMS["s"], cohort)
    right = [
        (standardised(raw[x, y], raw[x, 10:]) + standardised(raw[x, y], raw[10:, y])) / 2
        for x, y in zip(rows, columns, strict=True)
    ]
    assert ours == pytest.approx(right, abs=1e-4)


@pytest.mark.parametrize(
    "powers",
    [
        [(0, 0)],
        [(0, 1)],
        [(0.5, 0.5)],
        [(1, 0), (0, 1)],
        [(0.5, 0.5), (0.5, 0.5)],
        [(1, 0), (1, 0), (0, 1)],
        [(1, 0), (0.5, 0.5), (0, 1)],
        [(1, 0), (0, 1), (0.25, 0.75), (0.75, 0.25)],
    ],
)
@pytest.mark.parametrize("sides", ["fa/fa", "jfa/jfa", "jfa/fa", "nap/jfa", "nap/none"])
def test_the_shortcuts_of_symmetry_leave_zt_norm_as_defined(powers, sides, model, statistics):
    comparison = Comparison(tuple(powers), lambda model: 1 / model.ubm.variances, "", "")
    scorer, everyone = Ipdf(model, comparison, *sides.split("/")), model.side(statistics)
    rows, columns = np.array([0, 1, 2]), np.array([3, 3, 1])
    cohort = Cohort(*[everyone[4:]] * 2)
    ours = score_trials(scorer, everyone, everyone, rows, columns, NORMS["zt"], cohort)

    vectors, (first, second) = model.supervectors(statistics), np.indices((12, 12)).reshape(2, -1)
    raw = scorer.terms(vectors[first], vectors[second]).sum(axis=(1, 2)).reshape(12, 12)
    z = (raw - raw[:, 4:].mean(axis=1)[:, None]) / raw[:, 4:].std(axis=1, ddof=1)[:, None]
    assert score_matrix(scorer, everyone, everyone) == pytest.approx(raw, abs=1e-4)
    right = [standardised(z[x, y], z[4:, y]) for x, y in zip(rows, columns, strict=True)]
    assert ours == pytest.approx(right, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_grouping_keeps_every_trial_and_sets_the_sexes_apart(seed):
    rng = np.random.default_rng(seed)
    sex = rng.integers(0, 2, 40)
    rows, columns = np.nonzero((sex[:15, None] == sex[15:]) & (rng.random((15, 25)) < 0.8))
    sides = side(np.arange(15)), side(np.arange(15, 40))
    enroll, test, new_rows, new_columns = in_groups(*sides, rows, columns)
    models, tests = (each.load(slice(None)).astype(int) for each in (enroll, test))
    assert np.array_equal([models[new_rows], tests[new_columns]], [rows, columns + 15])
    assert [np.count_nonzero(np.diff(sex[each])) for each in (models, tests)] == [1, 1]


def test_long_rows_are_multiplied_in_stretches(rng):
    left, right = rng.normal(size=(3, 300_001)), rng.normal(size=(2, 300_001))
    ours = Dot().product(left.astype(np.float32), right.astype(np.float32))
    assert ours == pytest.approx(left @ right.T, abs=0.05)


def test_a_constant_cohort_gives_finite_scores():
    assert Norm("", "", "").moments(np.array([[2, 2.0], [np.nan, np.nan]])).tolist() == [
        [2, 1],
        [0, 1],
    ]


@pytest.mark.parametrize("width", [1, 511, 1300])
def test_the_sparse_kernel_matches_the_full_product(rng, width):
    left, right = rng.normal(size=(9, width)), rng.normal(size=(7, width))
    rows, columns = rng.integers(0, 9, 40), rng.integers(0, 7, 40)
    ours = paired_products(left, right, rows, columns)
    assert ours == pytest.approx((left @ right.T)[rows, columns], abs=1e-3)


def test_table_2_times_the_real_systems(model, statistics):
    vectors = adapt(model.ubm, statistics, model.relevance)
    job = TimedTrials(model, vectors[:5], vectors[5:], np.array([0, 4, 4]), np.array([1, 2, 6]))
    timings = time_systems(job)
    assert [row.name for row in timings] == ["q/jfa/fa", "gm/fa/fa", "gm/nap/nap", "gm/nap/none"]
    assert timings[0].relative == 1
    for row in timings:
        full = model.score(row.name, statistics[:5], statistics[5:])
        timed = job.scores(build_ipdf(row.name, model))[0]
        assert timed == pytest.approx(full[job.rows, job.columns], abs=1e-5)
    # Five enrolments go into U and back, all twelve are weighted, and three products are of 24.
    assert timings[3].operations == 5 * (2 * 2 * 24 * 2 + 2 * 2**2) + (12 + 5) * 24 + 3 * 2 * 24
