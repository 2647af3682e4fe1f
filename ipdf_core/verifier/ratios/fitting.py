"""Fit the conditional calibration on simulated channels, and keep it in the workspace."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ipdf_core.calibration.logistic import fit_fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.progress import Progress, silent
from ipdf_core.frontend.quality import SHORT_SECONDS
from ipdf_core.scoring.trials.folds import folds
from ipdf_core.verifier.ratios.analysis import Analysed, Listener, Sides
from ipdf_core.verifier.ratios.calibration import Calibration, support_of
from ipdf_core.verifier.ratios.conditional import Conditional
from ipdf_core.verifier.ratios.cosine import Cosine
from ipdf_core.verifier.ratios.simulated import has_audio, heard_scenes
from ipdf_core.workspace.files import reading, replacing
from ipdf_core.workspace.store import Workspace

_DIRECTIONS = 12
# The weight of each sort of pair. In the last, the directions are not removed, so a shared channel
# is as new to the score as a real one will be. Those pairs teach the fit to heed the stand-ins.
_SORTS = {"apart": 0.1, "clean": 0.5, "shared": 0.15, "new": 0.25}
_MOST_APART = 3000  # non-target pairs of a fold


def conditional(
    workspace: Workspace, plain: Calibration, progress: Progress = silent, on: str | None = None
) -> Conditional | None:
    """Fitted on first use and saved. None where the training recordings are not at hand."""
    representation = workspace.representation(on)
    path = representation.folder / "results" / "conditions.npz"
    if path.exists():
        with reading(path), np.load(path, allow_pickle=False) as saved:
            return Conditional(**{name: saved[name][()] for name in saved.files})
    if not (representation.extractor and has_audio(workspace)):
        return None
    parts = folds(representation.experiment, progress=progress)
    takes, hearings = heard_scenes(representation, parts, progress)
    if not hearings or not _pairs(takes)["target"].any():
        return None
    cosines = [
        Cosine(experiment, plain.system) for experiment in (representation.experiment, *parts)
    ]
    fitted = fit_conditional(cosines[0], cosines[1:], takes, hearings)
    with suppress(OSError), replacing(path) as file:  # a read-only workspace is fitted each time
        np.savez(file, **vars(fitted))
    return fitted


def fit_conditional(
    whole: Cosine, parts: list[Cosine], takes: pd.DataFrame, hearings: list[Analysed]
) -> Conditional:
    """A fold's pairs are scored with directions, a U and a cohort from the other speakers."""
    own = hearings[0].versions.joined([hearing.versions[0] for hearing in hearings])
    tables, inputs = [], list[Array]()
    for fold, cosine in enumerate(parts):
        held_out, points = (takes["fold"] == fold).to_numpy(), cosine.points(own)
        directions = _directions(points[~held_out], takes[~held_out])
        theirs = [hearings[row] for row in np.flatnonzero(held_out)]
        pairs = _pairs(takes[held_out])
        new = pairs.query("sort == 'shared'").assign(sort="new")
        for table, removed in ((pairs, directions), (new, directions[:0])):
            listener = Listener(cosine, removed)
            sides = listener.sides(points[held_out], theirs, ())
            tables.append(_scored(table, listener, sides, sum(map(len, inputs))))
            inputs.append(sides.inputs)
    directions = _directions(whole.points(own), takes).astype(np.float16)
    return _regression(pd.concat(tables, ignore_index=True), np.vstack(inputs), directions)


def _directions(points: Array, takes: pd.DataFrame) -> Array:
    """(rank, K), orthonormal: the main ways in which a scene moves its speakers' points."""

    def means(values: Array, column: str) -> tuple[Array, Array]:
        members = pd.get_dummies(takes[column]).to_numpy(np.float32)
        return members, (members / members.sum(axis=0)).T @ values

    members, speakers = means(points, "speaker")
    _, scenes = means(points - members @ speakers, "scene")
    rank = min(_DIRECTIONS, len(scenes) // 4, points.shape[1] // 16)
    return np.linalg.svd(scenes, full_matrices=False)[2][:rank]


def _pairs(takes: pd.DataFrame) -> pd.DataFrame:
    """Of one sex where that is known, since those are the hard ones, and never of one session."""
    first, second = np.triu_indices(len(takes), 1)
    a, b = (takes.iloc[rows].reset_index(drop=True) for rows in (first, second))
    target, clean = a["speaker"] == b["speaker"], (a["kind"] == "clean") & (b["kind"] == "clean")
    pairs = pd.DataFrame({"first": first, "second": second, "target": target}).assign(
        enroll_speaker=a["speaker"],
        test_speaker=b["speaker"],
        sort=np.select([clean, a["scene"] == b["scene"]], ["clean", "shared"], "apart"),
    )
    one_sex = a["sex"].fillna("") == b["sex"].fillna("")
    pairs = pairs[np.where(target, a["session"] != b["session"], one_sex)]
    return pairs.sample(frac=1, random_state=0).groupby(["sort", "target"]).head(_MOST_APART)


def _scored(pairs: pd.DataFrame, listener: Listener, sides: Sides, start: int) -> pd.DataFrame:
    """With their scores, and with the sides numbered from `start`."""
    first, second = pairs["first"].to_numpy(), pairs["second"].to_numpy()
    score, shared = (matrix[first, second] for matrix in listener.scores(sides, sides))
    return pairs.assign(score=score, shared=shared, first=first + start, second=second + start)


def _regression(pairs: pd.DataFrame, inputs: Array, directions: Array) -> Conditional:
    low, high = np.percentile(inputs, [1, 98], axis=0)
    typical = np.median(inputs[pairs.query("sort == 'clean'")["first"]], axis=0)
    most_shared = pairs["shared"].quantile(0.98)
    blank = Conditional(directions, low, high, typical, most_shared, low, 0, support_of(pairs))
    scores, shared, first, second = (
        pairs[c].to_numpy() for c in ("score", "shared", "first", "second")
    )
    design, target = blank.design(scores, shared, inputs[first], inputs[second]), pairs["target"]
    # Short clean pairs count little, as they cannot be told from those that share a microphone.
    short = np.minimum(inputs[first, 0], inputs[second, 0]) < np.log(SHORT_SECONDS)
    shares = pd.Series(np.where(short & (pairs["sort"] == "clean"), 0.2, 1), pairs.index)
    shares /= shares.groupby([pairs["sort"], target]).transform("sum")
    weights = (pairs["sort"].map(_SORTS) * shares).to_numpy()
    # With few speakers a ridge steadies the many terms. Their sum's scale is then fitted freely.
    speakers = pairs.query("target")["enroll_speaker"].nunique()
    terms = fit_fusion(design, target, speakers=speakers, weights=weights).weights
    scale = fit_fusion(design @ terms, target, weights=weights)
    return replace(blank, weights=scale.weights * terms, bias=scale.bias)
