"""What utterances are measured from: a UBM for statistics, and the origin for vectors."""

from typing import Any, ClassVar, Protocol

from ipdf_core.common.arrays import Array


class Reference(Protocol):
    """It divides an utterance's offset into C parts of D numbers, and gives their metric."""

    # True where an offset is estimated from frames, and so is less certain the fewer they are.
    offsets_are_estimates: ClassVar[bool]

    @property
    def weights(self) -> Array:
        """Each part's usual share of an utterance, (C,)."""

    @property
    def variances(self) -> Array:
        """The squared units of the offsets, (C, D)."""

    def whitened(self, data: Any) -> tuple[Array, Array]:
        """Counts (n, C), and counts times offsets in those units (n, C, D): new float32 arrays."""
