"""Group recordings by speaker, with no labels: average linkage on likelihood ratios."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from ipdf_core.calibration.ratios import Ratios, pairs_of
from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.verifier.model import MOST_REFERENCE, Reference, VoiceModel, Voices

MAX_RECORDINGS = 5000
# Both were chosen with benchmarks/clusters.py. Identification's caution, 1, splits most speakers.
CAUTION = 0.25
_PERHAPS_ONE = 0.5  # a log ratio without a reference, above which two are not each other's
_PASSES = 2


@dataclass(frozen=True, eq=False)
class Tree:
    pairs: Array  # (n - 1, 2): merge k joins these two nodes into node n + k
    levels: Array  # (n - 1,), falling: the mean LLR, or score, between the two
    calibrated: bool

    def __len__(self) -> int:
        return len(self.levels) + 1

    def likely_speakers(self, caution: float = CAUTION) -> int:
        """Where merging stops. Among K groups, a merge needs an LLR of `caution` ln(K - 1).

        That falls as the groups get fewer, so the last merge to pass is the one sought.
        """
        needed = caution * np.log(np.arange(len(self) - 1, 0, -1))
        passed = np.flatnonzero(self.levels >= needed)
        return len(self) - (int(passed[-1]) + 1 if len(passed) else 0)

    def cut(self, speakers: int) -> Array:
        """Each recording's group, (n,), numbered from 1 in order of appearance."""
        if not 1 <= speakers <= len(self):
            raise InputError(f"{len(self)} recordings can have 1 to {len(self)} speakers.")
        roots = np.arange(2 * len(self) - 1)
        for merge in reversed(range(len(self) - speakers)):
            roots[self.pairs[merge]] = roots[len(self) + merge]
        return pd.factorize(roots[: len(self)])[0] + 1

    def order(self) -> Array:
        """The recordings from left to right, so that no branches cross."""
        leaves, waiting = [], [2 * len(self) - 2]
        while waiting:
            if (node := waiting.pop()) < len(self):
                leaves.append(node)
            else:
                waiting.extend(self.pairs[node - len(self)])
        return np.array(leaves)


@dataclass(frozen=True)
class Agreement:
    """Either measure alone is easily perfect: by a group for each recording, or one for all."""

    speakers: int
    purity: float  # the share of recordings that are by their group's commonest speaker
    coverage: float  # the share that are in their speaker's commonest group


def grow(model: VoiceModel, voices: Voices, reference: Reference | None = None) -> Tree:
    """A recording whose ratios are withheld stands alone. If most are, the tree is of cosines."""
    if len(voices) > MAX_RECORDINGS:
        raise InputError(f"At most {MAX_RECORDINGS:,} recordings can be clustered. Divide them.")
    model, reference = model.suited_to(reference, voices.speakers)
    cosines, ratios = voices.points @ voices.points.T, model.ratios
    short = voices.facts[:, 0] < (ratios.shortest if ratios else 0)
    if ratios is None or short.mean() >= 0.5 or len(voices) < 2:
        return tree_of(cosines, calibrated=False)
    if reference:
        return _linked(ratios, cosines, voices.against(reference))
    # The recordings are their own reference: for each, those that seem to be of other people.
    # Its nearest is left out, or among a few it would hide the very likeness that is sought.
    nearest = np.partition(cosines, -2)[:, -2:-1]
    others = ~(_llrs(ratios, cosines, voices) > _PERHAPS_ONE) & (cosines < nearest)
    for _ in range(_PASSES):
        columns = evenly(np.arange(len(voices)), MOST_REFERENCE)
        tree = _linked(ratios, cosines, voices.among(cosines[:, columns], others[:, columns]))
        groups = tree.cut(tree.likely_speakers())
        others = groups[:, None] != groups
    return tree


def _linked(ratios: Ratios, cosines: Array, voices: Voices) -> Tree:
    llrs = _llrs(ratios, cosines, voices)
    return tree_of(
        np.nan_to_num(llrs, nan=np.fmin.reduce(llrs, None, initial=0) - 1), calibrated=True
    )


def _llrs(ratios: Ratios, cosines: Array, voices: Voices) -> Array:
    """(n, n). They are not bounded, which would make ties of them."""
    parts = (
        ratios.unbounded(pairs_of(cosines[part], voices.facts[part, None], voices.facts))
        for part in blocks(len(voices), 128)
    )
    return np.concatenate(list(parts)).reshape(cosines.shape)


def tree_of(similarities: Array, calibrated: bool) -> Tree:
    """From a symmetric (n, n) matrix."""
    if len(similarities) < 2:
        raise InputError("Clustering needs at least two recordings.")
    values = scipy.spatial.distance.squareform(similarities, checks=False)
    merges = scipy.cluster.hierarchy.linkage(values.max() - values, "average")
    return Tree(merges[:, :2].astype(int), values.max() - merges[:, 2], calibrated)


def agreement(groups: Array, labels: Sequence[str]) -> Agreement:
    counts = pd.DataFrame({"group": groups, "speaker": labels}).value_counts()
    purity, coverage = (
        float(counts.groupby(level=side).max().sum() / len(groups)) for side in ("group", "speaker")
    )
    return Agreement(len(set(labels)), purity, coverage)
