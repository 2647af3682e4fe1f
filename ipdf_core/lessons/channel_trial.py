"""One trial before and after a channel, scored with and without compensation."""

from dataclasses import dataclass

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.models.statistics import RowSource
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import score_all

_WITHOUT_AND_WITH = ("gm/none/none", "gm/nap/nap")


@dataclass(frozen=True, eq=False)
class ChannelTrial:
    systems: list[System]  # without compensation, and with it
    scores: Array  # (2 systems, 2): as recorded, and through the channel

    @property
    def normalised(self) -> bool:
        return self.systems[0].norm != "none"

    @property
    def sentence(self) -> str:
        without, compensated = self.scores[:, 1] - self.scores[:, 0]
        return (
            f"The channel moves the score by {without:+.2f} without compensation, and by "
            f"{compensated:+.2f} with it."
        )


def channel_trial(
    representation: Representation, first: RowSource, second: RowSource
) -> ChannelTrial:
    """Each side has two rows of statistics: as recorded, and through its channel.

    S-norm puts both systems on one scale: standard deviations above a stranger's score.
    """
    norm = "s" if representation.has_cohort else "none"
    systems = [System(name, norm) for name in _WITHOUT_AND_WITH]
    scores = [score_all(representation, system, first, second).diagonal() for system in systems]
    return ChannelTrial(systems, np.array(scores))
