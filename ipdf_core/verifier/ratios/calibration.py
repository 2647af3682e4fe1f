"""The system that compares two recordings, and what its scores mean on the workspace's speech."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ipdf_core.calibration.logistic import fit_fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent
from ipdf_core.evaluation.curve import Curve
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.folds import folds, held_out_trials
from ipdf_core.workspace.files import read_json, reading, write_json
from ipdf_core.workspace.representation import Representation
from ipdf_core.workspace.store import Workspace

_SYSTEM = System("gm-cosine/fa/fa", "s")
_QUANTILES = 1000


@dataclass(frozen=True, eq=False)
class Calibration:
    """Fitted on trials among held-out training speakers."""

    system: System
    scale: float
    offset: float
    targets: Array  # evenly spaced quantiles of those trials' scores
    nontargets: Array
    support: Array  # (2,): how many independent target and non-target trials there were

    def llr(self, scores: Array | float) -> Array:
        """Natural-log likelihood ratios."""
        return bounded(self.scale * np.asarray(scores) + self.offset, self.support)

    @property
    def cllr(self) -> float:
        return Curve.of(self.llr(self.targets), self.llr(self.nontargets)).cllr


def bounded(llrs: Array, support: Array) -> Array:
    """No further than n trials can show: an error rate of 1 / n may have gone unseen.

    The bound is smooth, so it keeps the order of the ratios.
    """
    rare_miss, rare_false_alarm = -np.log(support + 1)
    return np.logaddexp(llrs, rare_miss) - np.logaddexp(0, llrs + rare_false_alarm)


def support_of(trials: pd.DataFrame) -> Array:
    """Target trials, and pairs of different speakers: the same two people again show little."""
    others = trials.loc[~trials["target"], ["enroll_speaker", "test_speaker"]].drop_duplicates()
    pairs = len({frozenset(pair) for pair in others.to_numpy()})
    return np.array([trials["target"].sum(), pairs])


def calibration(
    workspace: Workspace, progress: Progress = silent, on: str | None = None
) -> Calibration:
    """Of the representation `on`, or the workspace's own. It is fitted on first use, and saved."""
    representation = workspace.representation(on)
    path = representation.folder / "results" / "calibration.json"

    def load() -> Calibration:
        saved = read_json(path) if path.exists() else _fitted(representation, progress)
        if not path.exists() and not workspace.is_demo:
            with suppress(OSError):  # a read-only workspace is fitted again next time
                write_json(path, saved)
        with reading(path):
            if "support" not in saved:  # format 1 did not store it
                saved["support"] = support_of(held_out_trials(representation.experiment))
            arrays = (np.array(saved[name], float) for name in ("targets", "nontargets", "support"))
            return Calibration(
                System.parse(saved["system"]), saved["scale"], saved["offset"], *arrays
            )

    return representation.experiment.remembered("calibration", load)


def best_representation(workspace: Workspace, progress: Progress = silent) -> Representation:
    """Of those that can hear audio, the one with the lowest Cllr on held-out training speakers."""
    own, *added = map(workspace.representation, workspace.representations)
    rivals = [each for each in added if each.extractor and not each.for_tuning]
    if rivals:
        with suppress(InputError):  # too few speakers to tell
            return min([own, *rivals], key=lambda r: calibration(workspace, progress, r.name).cllr)
    return own


def _fitted(representation: Representation, progress: Progress) -> dict:
    parts = folds(representation.experiment, progress=progress)
    trials = pd.concat(fold.run(_SYSTEM).table for fold in parts)
    fusion = fit_fusion(trials["score"], trials["target"])
    levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    quantiles = trials.groupby("target")["score"].quantile(levels).round(4)
    return {
        "system": _SYSTEM.text(),
        "scale": float(fusion.weights[0]),
        "offset": fusion.bias,
        "targets": quantiles[True].tolist(),
        "nontargets": quantiles[False].tolist(),
        "support": support_of(trials).tolist(),
    }
