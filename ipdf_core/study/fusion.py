"""Calibrating and fusing a study's systems."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.calibration.calibration import Calibration
from ipdf_core.calibration.held_out import fuse_across_speakers, fuse_on_development, fuse_with
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.alignment import common_trials, has_ids
from ipdf_core.evaluation.partitions import as_planned
from ipdf_core.evaluation.trials import ScoredTrials, weights_in
from ipdf_core.io.tables.metadata import joined, read_metadata
from ipdf_core.io.tables.reading import Reading, told
from ipdf_core.io.tables.scores import distinct_names
from ipdf_core.io.tables.trials import read_listings
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.entries import Entry, Origin
from ipdf_core.study.export.sheets import Sheet
from ipdf_core.study.verdicts import StudyVerdict

_ROW = "#"  # no title of a column: a line that starts with it is a comment


@dataclass(frozen=True, eq=False)
class Calibrated:
    entry: Entry  # on all the trials, whatever the filter, so that it can join the study
    beside: Analysis  # of the inputs and, last, the new system, under the study's filter
    weights: Sheet
    calibration: Calibration

    @property
    def sentence(self) -> str:
        *before, after = (result.curve.cllr for result in self.beside.results)
        return f"Cllr goes from {min(before):.3f} to {after:.3f} bits."

    @property
    def verdict(self) -> StudyVerdict | None:
        """A fusion against the best of its inputs. Calibration alone changes no ranking."""
        *inputs, new = self.beside.results
        best = min(inputs, key=lambda result: result.curve.eer)
        return self.beside.verdict(new.name, best.name) if len(inputs) > 1 else None


def calibrate(
    analysis: Analysis,
    systems: Sequence[str],
    development: Sequence[str] = (),
    prior: float = 0.5,
    quality: Sequence[str] = (),
    saved: Calibration | None = None,
) -> Calibrated:
    """Fit on each system's `development` list or, without any, across speakers; or use `saved`.

    Only trials that count in the study are fitted on, with their weights, but all are scored.
    """
    if not systems:
        raise InputError("Name the systems to calibrate or fuse.")
    entries = [analysis.entries[analysis[name].name] for name in systems]
    results, chosen = common_trials([entry.result for entry in entries]), analysis.filter
    if saved:
        fused = fuse_with(results, saved, f"A saved calibration of {', '.join(saved.systems)}.")
    elif development:
        fused = fuse_on_development(results, [analysis[n] for n in development], prior, quality)
    else:
        fused = fuse_across_speakers(results, prior, _counts(results[0], analysis), quality)
    settings = {title: value for e in entries for title, value in e.origin.settings.items()}
    label = " + ".join(entry.system for entry in entries)
    name = f"{label}, {'fused' if len(entries) > 1 else 'calibrated'}"
    name = f"{name} on {chosen.condition}" if chosen.where else name
    entry = Entry(fused.result, Origin([fused.method], settings)).on(entries[0].test_set, name)
    note = f"Weights for new trials, from one fit at a prior of {fused.calibration.prior:g}."
    weights = analysis.sheet(weights_table(fused.calibration), note)
    # A saved calibration reads other lists as these were read.
    flags = dict(word.partition("=")[::2] for word in entries[0].origin.shared_words)
    flipped = "--lower-is-better" in flags
    as_read = replace(fused.calibration, lower_is_better=flipped, scale=flags.get("--scale"))
    return Calibrated(entry, analysis.of_only(systems, entry), weights, as_read)


def weights_table(calibration: Calibration) -> pd.DataFrame:
    weights = [f"{weight:.6g}" for weight in (*calibration.fusion.weights, calibration.fusion.bias)]
    return pd.DataFrame({"Term": [*calibration.terms, "bias"], "Weight": weights})


def applied(
    calibration: Calibration,
    lists: Sequence[Path],
    metadata: Sequence[Path] = (),
    reading: Reading | None = None,
    strict: bool = False,
) -> ScoredTrials:
    """The ratios of the trials that all of `lists` score. They need no labels, and get none."""
    names = distinct_names(list(map(str, lists)))  # as the development lists were named
    results = [
        replace(_unlabelled(path, reading, calibration), name=name)
        for path, name in zip(lists, names, strict=True)
    ]
    for table in map(read_metadata, metadata):
        results[0] = joined(results[0], table)
    sizes = [len(result.table) + result.missing for result in results]
    made = fuse_with(results, calibration, "").result
    warnings = [*(warning for result in results for warning in result.warnings), *made.warnings]
    if lost := max(sizes) - len(made.table):
        lacking = f"A list to calibrate has no score for at least {counted(lost, 'trial')}"
        if strict:
            raise InputError(f"{lacking}. Score them, or leave out --strict.")
        warnings.append(f"{lacking}, so no ratio is given there.")
    return replace(made, warnings=tuple(warnings))


def _unlabelled(path: Path, reading: Reading | None, calibration: Calibration) -> ScoredTrials:
    listing, *others = read_listings(told(path, reading, scale=calibration.scale))
    if others:
        raise InputError(f"{listing.name}: it has several systems. Give each a file of its own.")
    table = listing.frame.drop(columns="label", errors="ignore").assign(target=False)
    table["score"] *= -1 if calibration.lower_is_better else 1
    result = ScoredTrials(listing.name, table, warnings=listing.warnings)
    if not has_ids(result):
        raise InputError(
            f"{listing.name}: it has no pair of ids. Write lines of: enroll test score"
        )
    empty = table["score"].isna()
    return replace(result.where(~empty), unscored=table[empty] if empty.any() else None)


def _counts(result: ScoredTrials, analysis: Analysis) -> Array:
    """What each trial counts for under the study's conditions and partitions, (n,)."""
    chosen, counts = analysis.filter, np.zeros(len(result.table))
    numbered = replace(result, table=result.table.assign(**{_ROW: np.arange(len(counts))}))
    kept = numbered.where(chosen.mask(result.table))
    table = as_planned(kept, analysis.cost, chosen.equalise).table
    counts[table[_ROW]] = weights_in(table)
    return counts
