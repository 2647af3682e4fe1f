"""The heavy stages of training, a block a task. Threads and cluster workers run the same tasks."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import on_workers
from ipdf_core.common.progress import Progress, follow
from ipdf_core.models.gmm import GMM
from ipdf_core.models.ubm import Moments, e_step, grown, m_step, one_gaussian, schedule
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.workspace.blocks import (
    features_path,
    read_features,
    statistics_path,
    write_statistics,
)
from ipdf_core.workspace.files import map_array, reading, replacing
from ipdf_core.workspace.representation import read_ubm

_UBM_FRAMES = 4000  # a component; more cost time and change nothing
_ROUGH_FRAMES = 250  # in all iterations but the last; many small steps do better than a few large
_UBM_BLOCKS = 128
_TASK_FRAMES = 16_000  # with fewer, threads spend longer on taking turns than on the work
_GOLDEN = 0.618  # its multiples spread evenly between 0 and 1

_Block = tuple[int, Array]  # its number, and where each of its training utterances begins and ends


def collect_statistics(folder: Path, count: int, progress: Progress) -> None:
    pending = [b for b in range(count) if not statistics_path(folder, b, "counts").exists()]
    results = on_workers(partial(_statistics_block, folder), pending)
    follow(results, len(pending), count, partial(progress, "Statistics"))


class TrainingFrames:
    """The training utterances' frames, left on disk.

    `sizes` are of the blocks. `lengths` (n,) counts each utterance's frames, and `training` (n,)
    says which are used.
    """

    def __init__(self, folder: Path, sizes: Sequence[int], lengths: Array, training: Array) -> None:
        self._folder, tasks = folder, []
        for block, rows in enumerate(np.split(np.arange(len(lengths)), np.cumsum(sizes))):
            ends = lengths[rows].cumsum()
            tasks.append((block, np.column_stack([ends - lengths[rows], ends])[training[rows]]))
        used = np.flatnonzero([len(spans) for _, spans in tasks])
        self._blocks = [tasks[block] for block in evenly(used, _UBM_BLOCKS)]
        self._frames = sum(int(np.diff(spans).sum()) for _, spans in self._blocks)

    def train_ubm(self, components: int, seed: int, progress: Progress) -> GMM:
        """EM with a checkpoint after each iteration; a resumed run ends with the same model."""
        sizes, checkpoint = schedule(components), self._folder / "work" / "ubm.npz"
        if checkpoint.exists():
            with reading(checkpoint), np.load(checkpoint, allow_pickle=False) as saved:
                done, gmm = int(saved["done"]), GMM(saved["w"], saved["m"], saved["v"])
        else:
            done, gmm = 0, one_gaussian(_sample(self._folder, 1, 0, self._blocks[0]))
        for iteration in range(done, len(sizes)):
            progress("UBM", iteration, len(sizes))
            rng = np.random.default_rng([seed, iteration])
            gmm = grown(gmm, sizes[iteration], rng)
            each = _ROUGH_FRAMES if iteration < len(sizes) - 1 else _UBM_FRAMES
            place = iteration * _GOLDEN % 1  # so that EM sees all of each utterance in time
            gmm = m_step(gmm, self.moments(gmm, each, place=place), rng)
            with replacing(checkpoint) as file:
                np.savez(file, done=iteration + 1, w=gmm.weights, m=gmm.means, v=gmm.variances)
        progress("UBM", len(sizes), len(sizes))
        return gmm

    def moments(
        self, gmm: GMM, each: int = _UBM_FRAMES, squared: bool = False, place: float = 0.5
    ) -> Moments:
        """An E step on about `each` frames a component, perhaps with `squared` posteriors.

        They are a stretch of each utterance, at its start if `place` is 0 and its end if it is 1.
        """
        share = min(each * max(len(gmm.weights), 16) / self._frames, 1)
        expect = partial(_expect, self._folder, gmm, share, place, squared)
        together = math.ceil(len(self._blocks) * _TASK_FRAMES / (share * self._frames))
        tasks = (self._blocks[part] for part in blocks(len(self._blocks), together))
        return reduce(add, on_workers(expect, tasks))


def _expect(
    folder: Path, gmm: GMM, share: float, place: float, squared: bool, task: Sequence[_Block]
) -> Moments:
    return e_step(gmm, np.concatenate([_sample(folder, share, place, b) for b in task]), squared)


def _sample(folder: Path, share: float, place: float, block: _Block) -> Array:
    """A `share` of each training utterance in a block, (T, D). `place` is from 0 to 1."""
    number, spans = block
    frames = np.asarray(map_array(features_path(folder, number)))
    margins = (np.diff(spans) * (1 - share) * [place, place - 1]).astype(int)
    return np.concatenate([frames[a:b] for a, b in (spans + margins).tolist()])


def _statistics_block(folder: Path, block: int) -> None:
    write_statistics(folder, block, read_ubm(folder).statistics(read_features(folder, block)))
