"""The GMM-UBM baseline: a test's mean log-likelihood ratio under an adapted GMM and the UBM."""

from collections.abc import Sequence

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.models.gmm import GMM
from ipdf_core.scoring.method import Context, needs_workspace
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.supervectors import Supervectors

RELEVANCE = 16.0  # the usual value for this system, which uses the adapted means as they are
TOP_COMPONENTS = 5
_FRAMES, _MODELS = 4096, 256


def build(context: Context) -> Scorer:
    if context.training is None:
        raise needs_workspace("gmm-ubm")
    if not isinstance(ubm := context.model.reference, GMM):
        raise InputError("gmm-ubm needs frames and a UBM, and vectors have neither.")
    return LikelihoodRatio(ubm)


class LikelihoodRatio(Scorer):
    """Not an inner product: the right side is the frames themselves."""

    needs_frames = True

    def __init__(self, ubm: GMM) -> None:
        self._ubm = ubm
        self._top = min(TOP_COMPONENTS, len(ubm.weights))

    def left(self, enroll: Supervectors) -> Array:
        """Adapting a component adds a linear function of `[x - m, 1]` to its log density."""
        slopes = enroll.offsets / self._ubm.variances.astype(np.float32)
        intercepts = -np.einsum("ncd,ncd->nc", slopes, enroll.offsets)[:, :, None] / 2
        size = self._ubm.means.size + len(self._ubm.weights)
        return np.concatenate([slopes, intercepts], axis=2).reshape(len(enroll), size)

    def right(self, test: Sequence[Array]) -> Array:
        """(n, 1) objects, each (T, D)."""
        return np.fromiter(test, object, len(test))[:, None]

    def product(self, left: Array, right: Array) -> Array:
        lines = left.reshape(len(left), len(self._ubm.weights), -1)
        groups = [lines[part].transpose(1, 2, 0).copy() for part in blocks(len(left), _MODELS)]
        frames = np.concatenate(right[:, 0])
        lengths = np.array([len(utterance) for utterance in right[:, 0]])
        owners = np.repeat(np.arange(len(right)), lengths)

        def summed(block: slice) -> tuple[Array, Array]:
            present, starts = np.unique(owners[block], return_index=True)
            return present, np.add.reduceat(self._frame_ratios(frames[block], groups), starts)

        totals = np.zeros((len(right), len(left)))
        for present, sums in in_threads(summed, blocks(len(frames), _FRAMES)):
            totals[present] += sums
        return (totals / np.maximum(lengths, 1)[:, None]).T

    def pairs(self, left: Array, right: Array, rows: Array, columns: Array) -> Array:
        return self.product(left, right)[rows, columns]

    def _frame_ratios(self, frames: Array, groups: list[Array]) -> Array:
        """Frames (T, D) under groups of models (C, D + 1, n), on each frame's best components."""
        posteriors = self._ubm.posteriors(frames)
        best = np.argpartition(posteriors, -self._top, axis=1)[:, -self._top :]
        shares = np.take_along_axis(posteriors, best, axis=1)
        log_shares = np.log(shares / shares.sum(axis=1, keepdims=True)).T[:, :, None]
        order = np.argsort(best.T.ravel(), kind="stable")
        components = best.T.ravel()[order]
        inputs = np.ones((len(order), frames.shape[1] + 1), np.float32)
        inputs[:, :-1] = frames[order % len(frames)] - self._ubm.means[components]
        edges = np.searchsorted(components, np.arange(len(self._ubm.weights) + 1))

        ratios = []
        for lines in groups:
            changes = np.empty((self._top, len(frames), lines.shape[2]), np.float32)
            flat = changes.reshape(len(order), -1)
            for line, start, stop in zip(lines, edges, edges[1:], strict=False):
                flat[order[start:stop]] = inputs[start:stop] @ line
            changes += log_shares
            peak = changes.max(axis=0)
            changes -= peak
            np.maximum(changes, -40, out=changes)
            ratios.append(peak + np.log(np.exp(changes, out=changes).sum(axis=0)))
        return np.hstack(ratios)
