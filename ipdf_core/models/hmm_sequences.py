"""A batch of sequences of different lengths, laid out so that all advance a frame together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ipdf_core.common.arrays import Array


@dataclass(frozen=True, eq=False)
class Sequences:
    """`frames` (N, D) holds one sequence after another, with `lengths` (n,) of at least 1.

    Recursions use the packed order instead: every first frame, then every second frame, and so
    on. The longest sequence comes first, so those still running are always a prefix.
    """

    frames: Array
    lengths: Array

    @classmethod
    def of(cls, sequences: Sequence[Array] | Array) -> "Sequences":
        """From (T, D) arrays, or one (n, T, D) array."""
        if isinstance(sequences, np.ndarray):
            count, length, dimensions = sequences.shape
            return cls(sequences.reshape(-1, dimensions), np.full(count, length))
        return cls(np.concatenate(sequences), np.array([len(each) for each in sequences]))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def centre(self) -> Array:
        return self.frames.mean(axis=0, dtype=np.float64)

    @cached_property
    def powers(self) -> Array:
        """[x, x^2, 1] of the centred frames, (N, 2D + 1): Gaussians are linear in these."""
        count, dimensions = self.frames.shape
        powers = np.ones((count, 2 * dimensions + 1))
        centred = np.subtract(self.frames, self.centre, out=powers[:, :dimensions])
        np.square(centred, out=powers[:, dimensions:-1])
        return powers

    @cached_property
    def longest_first(self) -> Array:
        return np.argsort(-self.lengths, kind="stable")

    @cached_property
    def steps(self) -> list[slice]:
        """The packed positions of each time step."""
        running = len(self) - np.cumsum(np.bincount(self.lengths))[:-1]
        ends = np.cumsum(running)
        return [slice(a, b) for a, b in zip((ends - running).tolist(), ends.tolist(), strict=True)]

    @cached_property
    def packed(self) -> Array:
        """The row of `frames` at each packed position, (N,)."""
        starts = self.starts[self.longest_first]
        return np.concatenate([starts[: s.stop - s.start] + t for t, s in enumerate(self.steps)])

    @cached_property
    def unpacked(self) -> Array:
        """The packed position of each row of `frames`, (N,)."""
        positions = np.empty_like(self.packed)
        positions[self.packed] = np.arange(len(positions))
        return positions

    @property
    def lasts(self) -> Array:
        """The row of each sequence's last frame, (n,)."""
        return self.starts + self.lengths - 1
