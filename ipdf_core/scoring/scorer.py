"""What every system shares: a score is `left(x) @ right(y)`, so each side is mapped once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import iadd
from typing import Any

import numpy as np
import pyarrow as pa

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import cores, equal_share, for_each, in_threads
from ipdf_core.scoring import clock
from ipdf_core.scoring.projection import Fit

_BLOCK = 256
_SPARSE = 0.15  # above this share of all pairs, one matrix product is quicker
_WORTH_COMPILING = 2e10  # multiplications; a smaller product ends before Numba has loaded
_SHORT = 2048  # rows up to this long are simply gathered, when at most this share is wanted:
_SCATTERED = 0.01


class Scorer(ABC):
    """Turns the enrolment and the test into a vector each, whose dot product is their score.

    For a method of your own, define `left`, and `right` if the test is treated otherwise, and give
    the class to `register_scorer`. Each gets a batch of n utterances, which has `offsets`
    (n, C, D), the same as `flat` (n, C D), the mixture `weights` (n, C), and the numbers of
    `frames` (n,). An embedding has C = 1. For a score that is no dot product, also define
    `product`. Several threads may call them at once.
    """

    needs_frames = False  # the test side is given as frames, not as supervectors
    symmetric = False  # exchanging the two sides leaves a score as it is
    is_kernel = False  # `right` gives what `left` does
    # The fits that `left` and `right` ask for, which other scorers may have made already.
    left_fits: Sequence[Fit] = ()
    right_fits: Sequence[Fit] = ()

    @abstractmethod
    def left(self, enroll: Any) -> Array:
        """(n, K) from a batch of enrolment utterances."""

    def right(self, test: Any) -> Array:
        """(n, K) from a batch of test utterances. By default they are treated as enrolments are."""
        return self.left(test)

    def all_left(self, enroll: "Side") -> Array:
        """`left` of utterances that are loaded a block at a time, (length, K)."""
        return enroll.mapped(self.left)

    def all_right(self, test: "Side") -> Array:
        return test.mapped(self.right)

    def product(self, left: Array, right: Array) -> Array:
        """Every pair, (n_left, n_right)."""
        if left.shape[1] > _SHORT * cores():  # divided along the rows, nothing is read twice
            stretches = blocks(left.shape[1], -(-left.shape[1] // cores()))
            return reduce(iadd, in_threads(lambda k: left[:, k] @ right[:, k].T, stretches))
        result = np.empty((len(left), len(right)), np.float32)
        share = max(-(-len(left) // cores()), 32)
        for_each(
            lambda rows: np.matmul(left[rows], right.T, out=result[rows]), blocks(len(left), share)
        )
        return result

    def among(self, left: Array, right: Array) -> Array:
        """`product` of the same utterances on both sides, of which symmetry may spare a half."""
        return self.product(left, right)  # NumPy sees it where they are one array

    def pairs(self, left: Array, right: Array, rows: Array, columns: Array) -> Array:
        """Only the listed pairs, (n_pairs,)."""
        everything = len(left) * len(right)
        if left.shape[1] <= _SHORT and len(rows) < _SCATTERED * everything:
            parts = blocks(len(rows), _BLOCK) or [slice(0)]
            return np.concatenate([np.vecdot(left[rows[p]], right[columns[p]]) for p in parts])
        if len(rows) > _SPARSE * everything or everything * left.shape[1] < _WORTH_COMPILING:
            return self.product(left, right)[rows, columns]
        with clock.stopped():  # Numba loads, and compiles on the first call
            from ipdf_core.scoring.sparse import paired_products

            paired_products(left[:1], right[:1], np.zeros(1, int), np.zeros(1, int))
        return paired_products(left, right, rows, columns)


class LongScorer(Scorer):
    """One whose vectors are so long that it writes them where they are wanted, without a copy."""

    width: int  # K

    @abstractmethod
    def write(self, side: int, vectors: Any, out: Array) -> Array:
        """Fill `out` (n, K) with `left` (side 0) or `right` (side 1), and give it back."""

    def left(self, enroll: Any) -> Array:
        return self.write(0, enroll, self._room(len(enroll)))

    def right(self, test: Any) -> Array:
        return self.write(1, test, self._room(len(test)))

    def all_left(self, enroll: "Side") -> Array:
        return enroll.written(partial(self.write, 0), self._room(enroll.length))

    def all_right(self, test: "Side") -> Array:
        return test.written(partial(self.write, 1), self._room(test.length))

    def _room(self, rows: int) -> Array:
        """From Arrow's pool, which reuses memory. Fresh pages cost more than filling them."""
        memory = pa.allocate_buffer(4 * rows * self.width)
        return np.frombuffer(memory, np.float32).reshape(rows, self.width)


@dataclass(frozen=True, eq=False)
class Side:
    """Utterances that are loaded a block at a time."""

    length: int
    load: Callable[[Any], Any]  # a slice or rows, to what the scorer takes
    speakers: Array | None = None  # (length,) codes, to keep a speaker out of its own cohort

    def __getitem__(self, chosen: slice | Array) -> "Side":
        rows = np.arange(self.length)[chosen]
        if len(rows) == self.length and (rows == np.arange(self.length)).all():
            return self
        speakers = None if self.speakers is None else self.speakers[rows]
        return Side(len(rows), lambda part: self.load(rows[part]), speakers)

    def mapped(self, function: Callable[[Any], Array]) -> Array:
        """`function` of every utterance, (length, K)."""
        empty = function(self.load(slice(0, 0)))
        result = np.empty((self.length, empty.shape[1]), empty.dtype)
        return self.written(lambda part, out: np.copyto(out, function(part)), result)

    def written(self, write: Callable[[Any, Array], object], result: Array) -> Array:
        """The same, where `write(utterances, out)` fills their rows of `result` without a copy."""
        parts = blocks(self.length, equal_share(self.length, _BLOCK))
        for_each(lambda block: write(self.load(block), result[block]), parts)
        return result


def score_matrix(scorer: Scorer, enroll: Side, test: Side) -> Array:
    """Raw scores, (n_enroll, n_test)."""
    return scorer.product(scorer.all_left(enroll), scorer.all_right(test))
