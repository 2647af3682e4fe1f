from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sklearn.svm import SVC

from ipdf_core import GMM, InputError, Model
from ipdf_core.scoring.catalogue import build_ipdf, parse_method
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.embeddings import ivector_extractor
from ipdf_core.scoring.ipdf import WeightedSum, shares
from ipdf_core.scoring.likelihood_ratio import LikelihoodRatio
from ipdf_core.scoring.method import Context
from ipdf_core.scoring.parameters import adjusted, utterance_diagonals
from ipdf_core.scoring.supervectors import adapt
from ipdf_core.scoring.system import System

NAMES = ["/".join(parts) for parts in product(COMPARISONS, COMPENSATIONS, COMPENSATIONS)]


def dense_score(model, name, x, y):
    """One trial, in float64, with explicit least squares."""
    comparison, *sides = name.split("/")
    comparison, ubm, u = COMPARISONS[comparison], model.ubm, model.nuisance.astype(float)
    vectors, weights = [], []
    for side, one in zip(sides, (x, y), strict=True):
        counts = one.counts[0][:, None]
        d = ((one.sums[0] - counts * ubm.means) / (counts + model.relevance)).ravel()
        weights.append(counts / counts.sum())
        rule = COMPENSATIONS[side]
        if rule.subspaces:
            metric = rule.metric or comparison.metric
            root = np.sqrt(weights[-1] ** metric.power * metric.diagonal(model)).ravel()
            basis = np.hstack([getattr(model, subspace) for subspace in rule.subspaces])
            fit = np.linalg.lstsq(basis * root[:, None], d * root)[0]
            d = model.speaker @ fit[2:] if rule.keeps_speaker else d - u @ fit[:2]
        vectors.append(d)
    weight = np.mean([weights[0] ** a * weights[1] ** b for a, b in comparison.powers], axis=0)
    return vectors[0] @ ((weight * comparison.diagonal(model)).ravel() * vectors[1])


def test_every_system_follows_its_own_definition(model, statistics):
    """New entries too. `test_paper_equations.py` checks the definitions themselves."""
    for name in NAMES:
        ours = model.score(name, statistics[:2], statistics[2:4])
        dense = [
            [dense_score(model, name, statistics[i], statistics[j]) for j in (2, 3)] for i in (0, 1)
        ]
        assert np.abs(ours - dense).max() <= 1e-4 * np.abs(dense).max(), name


def test_an_answer_worked_by_hand():
    model = Model(GMM([0.5, 0.5], [[-50], [50]], [[1], [4]]), relevance=0)
    x = model.ubm.statistics([[[-49], [52]]])  # d = (1, 2), lambda = (1/2, 1/2)
    y = model.ubm.statistics([[[-48], [-48], [-48], [54]]])  # d = (2, 4), lambda = (3/4, 1/4)
    assert model.score("q/none/none", x, y) == pytest.approx(3 / 4 * 2 + 1 / 4 * 8 / 4)
    assert model.score("gm/none/none", x, y) == pytest.approx(2 * (3 / 8) ** 0.5 + 2 / 8**0.5)
    hellinger = 4 * (np.sqrt([0.75, 0.25]) - np.sqrt(0.5)) ** 2
    assert model.score("weights", y, y) == pytest.approx(hellinger.sum(), rel=1e-5)


@pytest.mark.parametrize("side", ["nap", "fa", "matched", "jfa", "oblique"])
def test_nuisance_changes_no_score(model, statistics, rng, side):
    model = replace(model, relevance=0)
    shifts = (rng.normal(size=(12, 2)) @ model.nuisance.T).reshape(12, 6, 4)
    moved = replace(statistics, sums=statistics.sums + statistics.counts[:, :, None] * shifts)
    before = model.score(f"kl/{side}/{side}", statistics, statistics)
    assert model.score(f"kl/{side}/{side}", moved, moved) == pytest.approx(before, abs=1e-4)


def test_a_ridge_of_one_is_the_map_estimate(model, statistics):
    model, ubm = replace(model, relevance=0), model.ubm
    counts, u = statistics.counts[0][:, None], model.nuisance
    precision = np.eye(2) + u.T @ ((counts / ubm.variances).reshape(-1, 1) * u)
    centred = (statistics.sums[0] - counts * ubm.means) / ubm.variances
    posterior_mean = np.linalg.solve(precision, u.T @ centred.ravel())
    vectors = adapt(ubm, statistics[0], 0)
    fitted, _ = build_ipdf("gm/fa/fa", model, ridge=1).compensate_test.factors(vectors)
    assert fitted[0] == pytest.approx(posterior_mean, rel=1e-4)
    assert ivector_extractor(ubm, u)(vectors)[0] == pytest.approx(posterior_mean, rel=1e-4)
    untouched = model.score("gm/none/none", statistics, statistics)
    held_back = model.score("gm/nap/nap", statistics, statistics, ridge=1e9)
    assert held_back == pytest.approx(untouched, abs=1e-4)


def test_a_ridge_does_not_depend_on_the_scale_of_a_learnt_metric(model, statistics):
    larger = replace(model, gaussian_diagonal=1000 * model.gaussian_diagonal)
    given = "gaussian/matched/matched", statistics, statistics
    assert 1000 * larger.score(*given, ridge=50) == pytest.approx(
        model.score(*given, ridge=50), abs=1e-3
    )


def test_without_frames_glds_takes_the_ubms_weighted_variances(model, statistics):
    stated = replace(model, glds_diagonal=model.ubm.weights[:, None] * model.ubm.variances)
    given = "glds/matched/matched", statistics, statistics
    assert replace(model, glds_diagonal=None).score(*given) == pytest.approx(
        stated.score(*given), abs=1e-4
    )


def test_the_learnt_diagonals_are_variances_over_utterances(model, statistics):
    counts, ubm = statistics.counts[:, :, None], model.ubm
    offsets = (statistics.sums - counts * ubm.means) / (counts + model.relevance)
    gradients = counts / counts.sum(axis=1, keepdims=True) * offsets / ubm.variances
    upsilon, phi = utterance_diagonals(model, statistics, np.arange(2, 12))
    assert upsilon == pytest.approx(offsets[2:].var(axis=0), rel=1e-3)
    assert phi == pytest.approx(gradients[2:].var(axis=0), rel=1e-3)


def test_a_lower_rank_keeps_the_first_columns(model):
    lower = adjusted(model, None, 1, 2)
    assert np.array_equal(lower.nuisance, model.nuisance[:, :1])
    assert np.array_equal(lower.speaker, model.speaker[:, :2])


def test_very_short_utterances_and_redundant_bases_score_finitely(model, statistics):
    short = model.ubm.statistics([np.full((1, 4), 30.0), np.zeros((0, 4))])
    doubled = replace(model, nuisance=np.hstack([model.nuisance, model.nuisance]))
    for name in NAMES:
        assert np.isfinite(doubled.score(name, short, short)).all(), name
    for name in ("gm/nap/nap", "gm/fa/fa"):
        once = model.score(name, statistics, statistics)
        assert doubled.score(name, statistics, statistics) == pytest.approx(once, abs=1e-3)


@pytest.mark.parametrize("comparison", COMPARISONS)
def test_cosine_forms_divide_by_the_own_scores(model, statistics, comparison):
    plain = model.score(f"{comparison}/fa/fa", statistics, statistics)
    cosine = model.score(f"{comparison}-cosine/fa/fa", statistics, statistics)
    assert cosine == pytest.approx(plain / np.sqrt(np.outer(*[plain.diagonal()] * 2)), abs=1e-5)


@pytest.mark.parametrize(("svm", "kernel"), [("svm", "kl-kernel"), ("svm-gm", "gm")])
def test_the_collapsed_svm_matches_a_kernel_svm(model, statistics, svm, kernel):
    gram = model.score(f"{kernel}/fa/fa", statistics, statistics).astype(float)
    gram /= gram.diagonal()[1:9].mean()
    machine = SVC(C=100, kernel="precomputed").fit(gram[:9, :9], np.arange(9) == 0)
    ours = model.score(f"{svm}/fa/fa", statistics[0], statistics[9:], background=statistics[1:9])
    assert ours[0] == pytest.approx(machine.decision_function(gram[9:, :9]), abs=5e-3)


@pytest.mark.parametrize("count", [1, 2, 7])
def test_enrolments_that_share_a_fit_each_get_their_own_svm(model, rng, count):
    frames = rng.normal(size=(60, 60, 4)) + 0.5 * rng.normal(size=(60, 1, 4))
    statistics, others = model.ubm.statistics(frames), np.arange(10, 60)
    gram = model.score("gm/fa/fa", statistics, statistics).astype(float)
    gram /= gram.diagonal()[others].mean()
    ours = model.score("svm-gm/fa/fa", statistics[:count], statistics, background=statistics[10:])
    for row in range(count):
        own = np.append(others, row)
        machine = SVC(C=100, kernel="precomputed").fit(gram[np.ix_(own, own)], own == row)
        assert ours[row] == pytest.approx(machine.decision_function(gram[:, own]), abs=0.02)


def test_kl_really_is_not_a_kernel(model):
    model = Model(GMM([0.5, 0.5], [[-50], [50]], [[1], [1]]), relevance=0)
    pair = model.ubm.statistics([[[-49]] * 9 + [[50]], [[-49]] + [[50]] * 9])
    assert np.linalg.eigvalsh(model.score("kl/none/none", pair, pair)).min() < 0


def test_a_sum_is_the_sum_of_its_terms(model, statistics):
    names, vectors = ["q/jfa/fa", "weights"], adapt(model.ubm, statistics, model.relevance)
    total = WeightedSum([parse_method(name).build(Context(model)) for name in names], [0.3, 0.7])
    first, second = (model.score(name, statistics, statistics) for name in names)
    scores = total.product(total.left(vectors), total.right(vectors))
    assert scores == pytest.approx(0.3 * first + 0.7 * second, abs=1e-5)


def test_a_sums_shares_follow_its_terms_worth_and_are_never_negative(rng):
    """With unit variances, a term's best weight is the gap between its class means."""
    target = np.arange(40_000) % 2 == 0
    scores = rng.normal(target[:, None] * [1.5, 0.5, -1])
    assert shares(scores, target) == pytest.approx([0.75, 0.25, 0], abs=0.02)


def test_gmm_ubm_is_the_mean_log_likelihood_ratio(rng):
    ubm = GMM(rng.dirichlet([8] * 5), rng.normal(size=(5, 3)), rng.uniform(0.5, 2, (5, 3)))
    tests = [rng.normal(size=(length, 3)).astype(np.float32) for length in (5000, 7, 300)]
    vectors = adapt(ubm, ubm.statistics(rng.normal(0.5, size=(2, 50, 3))), 16)
    scorer = LikelihoodRatio(ubm)
    adapted = [replace(ubm, means=ubm.means + offsets) for offsets in vectors.offsets]
    direct = [
        [np.mean(g.log_likelihood(t) - ubm.log_likelihood(t)) for t in tests] for g in adapted
    ]
    ours = scorer.product(scorer.left(vectors), scorer.right(tests))
    assert ours == pytest.approx(np.array(direct), abs=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gm/nap", "as in gm/nap/nap"),
        ("mg/nap/nap", "no comparison 'mg'"),
        ("gm/nap/pan", "no compensation 'pan'"),
        ("svm-kl/nap/nap", "kl is not one"),
        ("svm-q/fa/fa", "q is not one"),
        ("svm/nap/none", "same compensation"),
        ("gm/nap/nap+gmm-ubm", "cannot be a term"),
        ("gm/nap/nap,u=-1", "none negative"),
        ("gm/nap/nap,relevance=nan", "none negative"),
        ("gm/nap/nap,norm=zz", "no normalisation"),
    ],
)
def test_bad_names_are_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        System.parse(text)


def test_a_system_survives_as_text():
    system = System.parse(" GM/nap/FA, norm=S, relevance=4, u=0, ridge=1")
    assert system == System("gm/nap/fa", "s", 4, 0, None, 1)
    assert System.parse(system.text()) == system


def test_missing_and_mismatched_parts_are_named(model, statistics):
    with pytest.raises(InputError, match="nuisance="):
        Model(model.ubm).score("gm/nap/nap", statistics, statistics)
    with pytest.raises(InputError, match=r"\(23, 2\).*\(24, rank\)"):
        Model(model.ubm, np.ones((23, 2)))
    with pytest.raises(InputError, match="6 components x 4 dimensions, but the UBM has 1 x 1"):
        Model(GMM([1], [[0]], [[1]])).score("gm/none/none", statistics, statistics)
