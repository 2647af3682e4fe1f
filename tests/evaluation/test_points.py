import numpy as np
import pytest

from ipdf_core.evaluation.points import points_of

CHANGES = {
    "distinct": lambda t, n: (t, n),
    "ties": lambda t, n: (t.round(2), n.round(2)),
    "narrow": lambda t, n: (1e6 + t * 1e-9, 1e6 + n * 1e-9),
    "far non-targets": lambda t, n: (t, np.append(n, [-1.7e308, 1.7e308])),
    "a far target": lambda t, n: (np.append(t, 1e30), n),
    "the widest targets": lambda t, n: (np.append(t, [-1.7e308, 1.7e308]), n),
    "apart": lambda t, n: (t + 100, n),
    "reversed": lambda t, n: (t - 100, n),
    "one value": lambda t, n: (t * 0, n.round()),
}


@pytest.mark.parametrize("change", CHANGES)
def test_rare_targets_get_the_points_of_direct_counting(change):
    rng = np.random.default_rng(0)
    targets, nontargets = CHANGES[change](rng.normal(2, 1, 200), rng.normal(0, 1, 300_000))
    expected = {(0, 0), (len(targets), len(nontargets))} | {
        (rejects(targets, score).sum(), np.count_nonzero(rejects(nontargets, score)))
        for score in targets
        for rejects in (np.less, np.less_equal)
    }
    points = points_of(targets, nontargets)
    assert list(zip(points.missed, points.rejected, strict=True)) == sorted(expected)
