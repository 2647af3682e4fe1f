"""The system that compares two recordings, and what its scores mean on the workspace's speech."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ipdf_core.calibration.calibration import Calibration
from ipdf_core.calibration.logistic import Fusion, fit_fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, silent
from ipdf_core.evaluation.curve import Curve
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.folds import folds, held_out_trials
from ipdf_core.scoring.trials.run import run
from ipdf_core.workspace.files import read_json, reading, write_json
from ipdf_core.workspace.locations import demo_in
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.workspace import Workspace

_SYSTEM = System("gm-cosine/fa/fa", "s")
_QUANTILES = 1000


@memoised()
def plain_calibration(
    representation: StoredRepresentation, *, progress: Progress = silent
) -> Calibration:
    """Fitted on first use, on trials among held-out training speakers, and saved."""
    path = representation.folder / "results" / "calibration.json"
    saved = read_json(path) if path.exists() else _fitted(representation, progress)
    if not path.exists() and not demo_in(representation.folder):
        with suppress(OSError):  # a read-only workspace is fitted again next time
            write_json(path, saved)
    with reading(path):
        if "support" not in saved:  # format 1 did not store it
            saved["support"] = support_of(held_out_trials(representation))
        return Calibration(
            (System.parse(saved["system"]).text(),),
            qualities=(),
            prior=0.5,
            fusion=Fusion(np.array([saved["scale"]], float), float(saved["offset"])),
            quantiles=np.array([[saved["nontargets"], saved["targets"]]], float),
            support=np.array(saved["support"], float),
        )


def support_of(trials: pd.DataFrame) -> Array:
    """Target trials, and pairs of different speakers: the same two people again show little."""
    others = trials.loc[~trials["target"], ["enroll_speaker", "test_speaker"]].drop_duplicates()
    pairs = len({frozenset(pair) for pair in others.to_numpy()})
    return np.array([trials["target"].sum(), pairs])


def best_representation(workspace: Workspace, progress: Progress = silent) -> StoredRepresentation:
    """Of those that analyse audio, the one with the lowest Cllr on held-out training speakers."""

    def cllr(representation: StoredRepresentation) -> float:
        fitted = plain_calibration(representation, progress=progress)
        return Curve.of(*map(fitted.llr, fitted.fitted_scores)).cllr

    own, *added = map(workspace.representation, workspace.representations)
    rivals = [each for each in added if each.extractor and not each.for_tuning]
    if rivals:
        with suppress(InputError):  # too few speakers to tell
            return min([own, *rivals], key=cllr)
    return own


def _fitted(representation: StoredRepresentation, progress: Progress) -> dict:
    parts = folds(representation, progress=progress)
    trials = pd.concat(run(fold, _SYSTEM, preload=False).table for fold in parts)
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
