"""One channel of samples."""

from dataclasses import dataclass

from ipdf_core.common.arrays import Array

RATES = range(2_000, 384_001)


@dataclass(frozen=True, eq=False)
class Audio:
    samples: Array  # (n,) float32, full scale at 1
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at_rate(self, rate: int) -> "Audio":
        if rate == self.rate:
            return self
        import soxr

        return Audio(soxr.resample(self.samples, self.rate, rate), rate)
