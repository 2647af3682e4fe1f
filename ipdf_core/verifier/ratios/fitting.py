"""Fit the calibration of new recordings on simulated channels, and keep it in the workspace."""

from contextlib import suppress
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from ipdf_core.calibration.calibration import Calibration
from ipdf_core.calibration.channels import ChannelTerms
from ipdf_core.calibration.logistic import Fusion, fit_fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.progress import Progress, silent
from ipdf_core.frontend.quality import SHORT_SECONDS
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.folds import folds
from ipdf_core.verifier.ratios.analysis import Analysed, ChannelCosine, Sides
from ipdf_core.verifier.ratios.cosine import Cosine
from ipdf_core.verifier.ratios.plain import plain_calibration, support_of
from ipdf_core.verifier.ratios.simulated import has_audio, simulated_clips
from ipdf_core.workspace.files import reading, replacing
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.workspace import Workspace

_DIRECTIONS = 12
# The weight of each sort of pair. In the last, the directions are not removed, so a shared channel
# is as new to the score as a real one will be. Those pairs teach the fit to heed the stand-ins.
_SORTS = {"apart": 0.1, "clean": 0.5, "shared": 0.15, "new": 0.25}
_MOST_APART = 3000  # non-target pairs of a fold

_Fitted = tuple[ChannelTerms, Fusion, Array]  # with the support


def channel_calibration(
    workspace: Workspace, representation: StoredRepresentation, progress: Progress = silent
) -> Calibration | None:
    """Fitted on first use and saved. None where the training recordings are not at hand."""
    plain = plain_calibration(representation, progress=progress)
    path = representation.folder / "results" / "conditions.npz"
    if path.exists():
        with reading(path), np.load(path, allow_pickle=False) as saved:
            terms = ChannelTerms(*(saved[part.name][()] for part in fields(ChannelTerms)))
            fusion = Fusion(saved["weights"], float(saved["bias"]))
            return replace(plain, fusion=fusion, support=saved["support"], channels=terms)
    if not (representation.extractor and has_audio(workspace)):
        return None
    parts = folds(representation, progress=progress)
    clips, analyses = simulated_clips(representation, parts, progress)
    if not analyses or not _pairs(clips)["target"].any():
        return None
    whole, *cosines = (
        Cosine(each, System.parse(*plain.systems)) for each in (representation, *parts)
    )
    terms, fusion, support = _fitted(whole, cosines, clips, analyses)
    with suppress(OSError), replacing(path) as file:  # a read-only workspace is fitted each time
        np.savez(file, **vars(terms), **vars(fusion), support=support)
    return replace(plain, fusion=fusion, support=support, channels=terms)


def assumed_calibration(plain: Calibration, dimensions: int) -> Calibration:
    """Without audio to simulate channels on, only clean, wide-band speech is trusted.

    The plain calibration is applied to the score less the stand-ins' score.
    """
    low, high = np.array([[np.log(2), -45, 22, 0], [np.log(30), 0, 45, 1.5]])
    weights = np.pad(plain.fusion.weights * [1, -1], (0, 3 + 4 * len(low)))
    terms = ChannelTerms(np.empty((0, dimensions)), low, high, (low + high) / 2, 1.5)
    return replace(plain, fusion=replace(plain.fusion, weights=weights), channels=terms)


def _fitted(
    whole: Cosine, parts: list[Cosine], clips: pd.DataFrame, analyses: list[Analysed]
) -> _Fitted:
    """A fold's pairs are scored with directions, a U and a cohort from the other speakers."""
    own = analyses[0].versions.joined([analysis.versions[0] for analysis in analyses])
    tables, inputs = [], list[Array]()
    for fold, cosine in enumerate(parts):
        held_out, points = (clips["fold"] == fold).to_numpy(), cosine.points(own)
        directions = _directions(points[~held_out], clips[~held_out])
        theirs = [analyses[row] for row in np.flatnonzero(held_out)]
        pairs = _pairs(clips[held_out])
        new = pairs.query("sort == 'shared'").assign(sort="new")
        for table, removed in ((pairs, directions), (new, directions[:0])):
            cleared = ChannelCosine(cosine, removed)
            sides = cleared.sides(points[held_out], theirs, ())
            tables.append(_scored(table, cleared, sides, sum(map(len, inputs))))
            inputs.append(sides.inputs)
    directions = _directions(whole.points(own), clips).astype(np.float16)
    return _regression(pd.concat(tables, ignore_index=True), np.vstack(inputs), directions)


def _directions(points: Array, clips: pd.DataFrame) -> Array:
    """(rank, K), orthonormal: the main ways in which a setup moves its speakers' points."""

    def means(values: Array, column: str) -> tuple[Array, Array]:
        members = pd.get_dummies(clips[column]).to_numpy(np.float32)
        return members, (members / members.sum(axis=0)).T @ values

    members, speakers = means(points, "speaker")
    _, setups = means(points - members @ speakers, "setup")
    rank = min(_DIRECTIONS, len(setups) // 4, points.shape[1] // 16)
    return np.linalg.svd(setups, full_matrices=False)[2][:rank]


def _pairs(clips: pd.DataFrame) -> pd.DataFrame:
    """Of one sex where that is known, since those are the hard ones, and never of one session."""
    first, second = np.triu_indices(len(clips), 1)
    a, b = (clips.iloc[rows].reset_index(drop=True) for rows in (first, second))
    target, clean = a["speaker"] == b["speaker"], (a["kind"] == "clean") & (b["kind"] == "clean")
    pairs = pd.DataFrame({"first": first, "second": second, "target": target}).assign(
        enroll_speaker=a["speaker"],
        test_speaker=b["speaker"],
        sort=np.select([clean, a["setup"] == b["setup"]], ["clean", "shared"], "apart"),
    )
    one_sex = a["sex"].fillna("") == b["sex"].fillna("")
    pairs = pairs[np.where(target, a["session"] != b["session"], one_sex)]
    return pairs.sample(frac=1, random_state=0).groupby(["sort", "target"]).head(_MOST_APART)


def _scored(pairs: pd.DataFrame, cleared: ChannelCosine, sides: Sides, start: int) -> pd.DataFrame:
    """With their scores, and with the sides numbered from `start`."""
    first, second = pairs["first"].to_numpy(), pairs["second"].to_numpy()
    score, shared = (matrix[first, second] for matrix in cleared.scores(sides, sides))
    return pairs.assign(score=score, shared=shared, first=first + start, second=second + start)


def _regression(pairs: pd.DataFrame, inputs: Array, directions: Array) -> _Fitted:
    low, high = np.percentile(inputs, [1, 98], axis=0)
    typical = np.median(inputs[pairs.query("sort == 'clean'")["first"]], axis=0)
    most_shared = pairs["shared"].quantile(0.98)
    terms = ChannelTerms(directions, low, high, typical, most_shared)
    scores, shared, first, second = (
        pairs[c].to_numpy() for c in ("score", "shared", "first", "second")
    )
    design, target = terms.design(scores, shared, inputs[first], inputs[second]), pairs["target"]
    # Short clean pairs count little, as they cannot be told from those that share a microphone.
    short = np.minimum(inputs[first, 0], inputs[second, 0]) < np.log(SHORT_SECONDS)
    shares = pd.Series(np.where(short & (pairs["sort"] == "clean"), 0.2, 1), pairs.index)
    shares /= shares.groupby([pairs["sort"], target]).transform("sum")
    weights = (pairs["sort"].map(_SORTS) * shares).to_numpy()
    # With few speakers a ridge steadies the many terms. Their sum's scale is then fitted freely.
    speakers = pairs.query("target")["enroll_speaker"].nunique()
    slopes = fit_fusion(design, target, speakers=speakers, weights=weights).weights
    scale = fit_fusion(design @ slopes, target, weights=weights)
    return terms, Fusion(scale.weights * slopes, scale.bias), support_of(pairs)
