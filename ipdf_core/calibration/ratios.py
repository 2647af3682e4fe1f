"""From the cosine of two recordings to a likelihood ratio.

Strangers who share a microphone, a language or a sentence have a high cosine, and nothing in the
pair says by how much. A reference population does: other people, recorded in the same way. So there
are two linear calibrations. That of pairs without a reference is bounded at what holds anywhere.

A recording's `facts` are five numbers: its seconds of speech, how narrow its band is, the length of
its vector, and the two of its `closeness` to the reference. Those that are not known are NaN.

Both have terms for the log duration and its product with the score. Without a reference, they also
have a narrow band on both sides and the lengths of a GMM's vectors. With one, they have the shorter
log duration and the score's excess over 1.5. A reference of n under 5 people may happen to be
unlike the pair, so its ratios are multiplied by (n - 1) / n, a rule that was chosen with sight of
AN4.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.calibration.calibration import Calibration, Quality, inputs
from ipdf_core.calibration.logistic import fit_fusion
from ipdf_core.calibration.records import calibration_of, record_of
from ipdf_core.common.arrays import Array

FORMAT, VERSION = "ipdf-ratios", 1
FEWEST_PEOPLE, ENOUGH_PEOPLE = 2, 5  # in a reference: for it to be one, and to lift the bound
BOUND, _BOUND_WITH_FEW = 10, 100  # on a ratio, either way
# A recording whose windows have more contrast holds two voices. This suits a GMM, and is cautious
# for a network, whose calibration measures its own.
CONTRAST = 0.9
_MOST = np.array([300, 3000])  # with one: for two speakers, and for one
# Between random directions, a cosine has a variance of 1 / dimensions. Between strangers it is
# usually twice that, and _PEOPLE more. That counts as _PRIOR_SIZE members of a reference.
_PEOPLE, _PRIOR_SIZE = 0.025**2, 4
_FLOOR, _FLOOR_BY_DIMENSIONS = 0.01, 40  # of the spread; chosen with benchmarks/ratios.py
_SHORTEST = 0.5  # seconds of speech
_PRODUCT, _HIGH = "score × log seconds", "score above 1.5"
_TERMS = {
    "alone": ("seconds", _PRODUCT, "narrow", "length"),
    "referenced": ("seconds", _PRODUCT, "shorter", _HIGH),
}
_LEVELS = (np.arange(500) + 0.5) / 500
_MOST_STRANGERS = 5000  # pairs, in one set of clips


@dataclass(frozen=True, eq=False)
class Ratios:
    """Each calibration's `quantiles` are of its unbounded log ratios."""

    alone: Calibration
    referenced: Calibration
    most: Array  # (2,): the bounds with a reference, which the fit's trials support
    contrast: float = CONTRAST

    def __call__(self, pairs: pd.DataFrame, people: int) -> Array:
        """Natural logs (n,), NaN where they are withheld. The reference has so many `people`."""
        return self.bounded(self.unbounded(pairs), people)

    def bounded(self, llrs: Array, people: int) -> Array:
        """The same, from what `unbounded` gave."""
        # So few people may all happen to be unlike the pair, which would flatter it.
        doubt = np.log(people / (people - 1)) if FEWEST_PEOPLE <= people < ENOUGH_PEOPLE else 0
        return self._limited(llrs - doubt, people)

    def unbounded(self, pairs: pd.DataFrame) -> Array:
        llrs, alone = np.empty(len(pairs)), pairs["closeness"].isna().to_numpy()
        for calibration, rows in ((self.alone, alone), (self.referenced, ~alone)):
            if rows.any():
                llrs[rows] = calibration([_with_product(pairs[rows], calibration.qualities[0])])
        unknown_band = alone & (pairs["narrow"] - self.alone.qualities[2].high > 0.5)
        return np.where(unknown_band | (pairs["shorter"] < self.shortest), np.nan, llrs)

    def _limited(self, llrs: Array | float, people: int) -> Array:
        """The bound is smooth, so it keeps the order of the ratios."""
        low, high = np.log(np.minimum(self.most, bound_with(people)))
        with np.errstate(invalid="ignore"):
            return np.logaddexp(llrs, -low) - np.logaddexp(0, llrs - high)

    @property
    def shortest(self) -> float:
        """The seconds of speech below which it has seen nothing to go by."""
        return max(self.alone.qualities[0].low / 2, _SHORTEST)

    @property
    def slope(self) -> float:
        """What a unit of the cosine adds to the log ratio, for a second of speech."""
        return float(self.alone.fusion.weights[0])

    def fitted(self, people: int) -> tuple[Array, Array]:
        """Quantiles of the unbounded log ratios of its targets and its non-targets."""
        quantiles = (self.referenced if people >= FEWEST_PEOPLE else self.alone).quantiles
        assert quantiles is not None
        return quantiles[0, 1], quantiles[0, 0]

    def threshold(self, false_alarm: float, people: int) -> float:
        """The log ratio that this share of its strangers reach.

        Beyond the last quantile, a ratio that is ten times higher is taken to be ten times rarer.
        """
        beyond = max(np.log(_LEVELS[0] / false_alarm), 0)
        llr = np.interp(1 - false_alarm, _LEVELS, self.fitted(people)[1]) + beyond
        return float(self._limited(llr, people))

    def record(self) -> dict[str, Any]:
        parts = {name: record_of(getattr(self, name)) for name in _TERMS}
        limits = {"most": self.most.tolist(), "contrast": self.contrast}
        return {"format": FORMAT, "version": VERSION, **limits, **parts}

    @classmethod
    def of_record(cls, record: dict[str, Any]) -> "Ratios":
        parts = [calibration_of(record[name]) for name in _TERMS]
        shapes = [(tuple(part.terms[:1]), getattr(part.quantiles, "shape", ())) for part in parts]
        if record["version"] != VERSION or shapes != [(("score",), (1, 2, len(_LEVELS)))] * 2:
            raise ValueError("these are not ratios of this version")
        return cls(
            parts[0],
            parts[1],
            np.array(record["most"], float).reshape(2),
            float(record["contrast"]),
        )


def bound_with(people: int) -> float:
    """The most that a ratio may be, with so many in the reference."""
    if people >= ENOUGH_PEOPLE:
        return np.inf
    return _BOUND_WITH_FEW if people >= FEWEST_PEOPLE else BOUND


def closeness(cosines: Array, allowed: Array, dimensions: int) -> Array:
    """Of each row's `allowed` cosines (n, r): the higher half's mean, and the spread; (n, 2).

    The higher half stands for the people who could be mistaken for the speaker. A few cosines may
    agree by chance, so their spread is drawn towards what is usual in so many `dimensions`, and
    has a floor. What all share, such as a telephone line, narrows every difference, and the floor.
    """
    counts = np.where(allowed.any(axis=1), allowed.sum(axis=1), np.nan)
    ordered = -np.sort(np.where(allowed, -cosines, np.inf))
    higher = np.arange(cosines.shape[1]) < counts[:, None] / 2
    means = cosines.sum(axis=1, where=allowed) / counts
    squares = np.square(cosines - means[:, None]).sum(axis=1, where=allowed)
    floors = (_FLOOR + _FLOOR_BY_DIMENSIONS / dimensions) * (1 - means).clip(0.05, 1)
    usual = 2 / dimensions + _PEOPLE
    spreads = np.sqrt((squares + _PRIOR_SIZE * usual) / (counts - 1 + _PRIOR_SIZE) + floors**2)
    return np.column_stack([ordered.sum(axis=1, where=higher) / np.ceil(counts / 2), spreads])


def pairs_of(cosines: Array, first: Array, second: Array) -> pd.DataFrame:
    """A row for each cosine, given both sides' facts (..., 5), which broadcast against them."""
    a, b = np.moveaxis(first, -1, 0), np.moveaxis(second, -1, 0)
    columns = {
        "cosine": cosines,
        "seconds": np.sqrt(a[0] * b[0]),
        "shorter": np.fmin(a[0], b[0]),
        "narrow": np.minimum(a[1], b[1]),
        "length": np.sqrt(a[2] * b[2]),
        "closeness": (a[3] + b[3]) / 2,
        "spread": np.sqrt((a[4] ** 2 + b[4] ** 2) / 2),
    }
    spread = (np.broadcast_to(values, np.shape(cosines)).ravel() for values in columns.values())
    return _scored(pd.DataFrame(dict(zip(columns, spread, strict=True))))


def trials_among(clips: pd.DataFrame, points: Array, facts: Array) -> pd.DataFrame:
    """Pairs of clips, each with a `speaker`, a `sex` and a `half` of that speaker's sessions.

    A target is across the halves. Strangers are of one sex where they can be, as those are hard.
    """
    first, second = np.triu_indices(len(clips), 1)
    codes = (pd.factorize(clips[name])[0] for name in ("speaker", "sex", "half"))
    target, one_sex, one_half = (each[first] == each[second] for each in codes)
    strangers = np.flatnonzero(~target & (one_sex | ~(one_sex & ~target).any()))
    strangers = np.random.default_rng(0).permutation(strangers)[:_MOST_STRANGERS]
    kept = np.append(np.flatnonzero(target & ~one_half), strangers)
    first, second, names = first[kept], second[kept], clips["speaker"].to_numpy(object)
    pairs = pairs_of((points @ points.T)[first, second], facts[first], facts[second])
    return pairs.assign(target=target[kept], enroll=names[first], test=names[second])


def fit_ratios(referenced: pd.DataFrame, alone: pd.DataFrame | None = None) -> Ratios:
    """On `trials_among` clips, with a `weight` each. By default `alone` are the same trials."""
    alone = _scored((referenced if alone is None else alone).assign(closeness=np.nan))
    strangers = referenced.loc[~referenced["target"], ["enroll", "test"]].drop_duplicates()
    # No error in n trials shows no rate below 1 / n, and the same two people again show little.
    support = np.array([referenced["target"].sum(), len(strangers)]) + 1
    fits = _fitted(alone, _TERMS["alone"]), _fitted(referenced, _TERMS["referenced"])
    return Ratios(*fits, np.minimum(support, _MOST))


def _scored(pairs: pd.DataFrame) -> pd.DataFrame:
    normalised = (pairs["cosine"] - pairs["closeness"]) / pairs["spread"]
    return pairs.assign(score=normalised.fillna(pairs["cosine"]))


def _with_product(pairs: pd.DataFrame, known: Quality) -> pd.DataFrame:
    """An unknown duration, as of an embedding, is taken to be in the middle of those `known`."""
    seconds = pairs["seconds"].fillna(np.sqrt(known.low * known.high)).clip(known.low, known.high)
    product = {_PRODUCT: pairs["score"] * np.log(seconds), _HIGH: (pairs["score"] - 1.5).clip(0)}
    return pairs.assign(seconds=seconds, shorter=pairs["shorter"].fillna(seconds), **product)


def _fitted(trials: pd.DataFrame, names: tuple[str, ...]) -> Calibration:
    seconds = Quality.seen_in(trials.fillna({"seconds": 1}), "seconds")
    trials, free = _with_product(trials, seconds), (_PRODUCT, _HIGH)
    qualities = tuple(
        Quality(n, 1, -1e4, 1e4) if n in free else Quality.seen_in(trials, n) for n in names
    )
    values, target = inputs([trials], qualities), trials["target"].to_numpy()
    weights, speakers = trials["weight"].to_numpy(), trials.loc[target, "enroll"].nunique()
    fusion = fit_fusion(values, target, speakers=speakers, weights=weights)
    quantiles = [
        np.quantile(fusion(values[rows]), _LEVELS, weights=weights[rows], method="inverted_cdf")
        for rows in (~target, target)
    ]
    return Calibration(("score",), qualities, 0.5, fusion, quantiles=np.round([quantiles], 3))
