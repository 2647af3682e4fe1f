"""Score recordings that were altered after training, against a workspace's model and cohort."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, counting
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.extractor import Unusable
from ipdf_core.models.statistics import RowSource
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.lists import TrialList
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import run
from ipdf_core.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Probes:
    """Altered versions of a workspace's trial utterances."""

    workspace: Workspace
    sources: Array  # (n,) the utterance row that each was made from
    audio: Callable[[int], Audio]  # of a probe, made afresh
    progress: Progress

    def scores(self, systems: dict[str, System], enroll: Array, test: Array) -> dict[str, Array]:
        """Of the pairs of probes `enroll` and `test`, (n_trials,). NaN where there is no speech."""
        terms, totals = {}, {}
        for name, system in systems.items():
            terms[name], bias = self.workspace.terms(system)
            totals[name] = np.full(len(enroll), bias)
        # One representation at a time, as each one's probes take much memory.
        for on in dict.fromkeys(term.on for own in terms.values() for term, _ in own):
            representation, rows = self._extended(self.workspace.representation(on))
            usable = (rows[enroll] >= 0) & (rows[test] >= 0)
            models = list(np.arange(len(representation.utterances))[:, None])
            blank = pd.DataFrame(index=range(usable.sum()))
            trials = TrialList(models, rows[enroll[usable]], rows[test[usable]], blank)
            for name, own in terms.items():
                for term, weight in own:
                    if term.on == on:
                        totals[name][~usable] = np.nan
                        if usable.any():
                            scored = run(representation, term, trials, self.progress, preload=False)
                            totals[name][usable] += weight * scored.table["score"].to_numpy()
        return totals

    def _extended(self, representation: Representation) -> tuple[Representation, Array]:
        """It with the probes added, and each probe's row in that, or -1."""
        parts = self._extracted(representation)
        kept = np.flatnonzero([part is not None for part in parts])
        first = len(representation.utterances)
        rows = np.full(len(parts), -1)
        rows[kept] = first + np.arange(len(kept))

        def frames(wanted: Array) -> list[Array]:
            assert representation.frames and representation.extractor
            return [
                representation.frames(np.array([row]))[0]
                if row < first
                else representation.extractor(self.audio(kept[row - first]))
                for row in wanted
            ]

        every = np.concatenate([np.arange(first), self.sources[kept]])
        extended = replace(
            representation,
            utterances=representation.utterances.iloc[every].reset_index(drop=True),
            data=_Appended(representation.data, [parts[probe] for probe in kept]),
            frames=representation.frames and frames,
        )
        return extended, rows

    def _extracted(self, representation: Representation) -> list[Any]:
        def extract(probe: int) -> Any:
            try:
                return representation.extract(self.audio(probe))
            except Unusable:
                return None

        stage, count = f"Degrading recordings for {representation.label}", len(self.sources)
        return list(counting(in_threads(extract, range(count)), stage, self.progress, count))


@dataclass(frozen=True)
class _Appended:
    """A source's rows, and then some single ones."""

    source: RowSource
    more: list[Any]

    def __len__(self) -> int:
        return len(self.source) + len(self.more)

    def __getitem__(self, rows: Any) -> Any:
        rows = np.atleast_1d(np.arange(len(self))[rows])
        added = rows >= len(self.source)
        stored = self.source[rows[~added]]
        joined = stored.joined(
            [stored, *(self.more[row] for row in rows[added] - len(self.source))]
        )
        return joined[np.argsort(np.argsort(added, kind="stable"))]
