"""Choose relevance, rank, normalisation and a fusion on held-out training speakers.

It tries none, a tenth, a quarter, half and all of U; the workspace's relevance, 2 and 8; ZT-, S-,
AS- and no normalisation; and gm-cosine/fa/fa, gm/nap/nap and cosine/nap/nap, or plda on embeddings.
A GMM that was trained with degraded copies also tries ivector-plda.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ipdf_core.calibration.selection import greedy_fusion, loss_after_fusion
from ipdf_core.common.arrays import Array
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, silent, within
from ipdf_core.evaluation.curve import Curve
from ipdf_core.scoring.parameters import rank
from ipdf_core.scoring.system import OWN, System
from ipdf_core.scoring.trials.folds import held_out_targets
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import held_out
from ipdf_core.scoring.trials.splits import COPY
from ipdf_core.workspace.files import map_array, write_array
from ipdf_core.workspace.recordings import IF_MOVED
from ipdf_core.workspace.training.originals import missing_recordings
from ipdf_core.workspace.training.representations import out_of_reach, views_for_tuning
from ipdf_core.workspace.tuned import Term, Tuned, read_tuned, tuned_path, write_tuned
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import locked

BASELINE = System("gm/nap/nap", "zt")


def tune(workspace: Workspace, progress: Progress = silent) -> Tuned:
    """Every view and every candidate's scores are saved as they come, so a rerun resumes.

    A workspace is tuned again only if it has gained a representation since, or has got back
    recordings that were missing.
    """
    folder = workspace.folder
    with locked(folder):
        if saved := _still_valid(workspace):
            return saved
        added, left_out = _added(workspace), out_of_reach(workspace)
        target = held_out_targets(workspace.own)
        scores: dict[tuple[str, str], Array] = {}
        names = views_for_tuning(workspace, progress)
        for number, name in enumerate(names, 1):
            report = within(f"Front end {number} of {len(names)}", progress)
            view = workspace.representation(name)
            scores_of = partial(_held_out_scores, workspace, view)
            for system, values in _search(view, scores_of, target, report):
                scores[name, system.text()] = values

        chosen, fusion = greedy_fusion(scores, target, progress, target_speakers(workspace))
        fused = fusion(np.column_stack([scores[key] for key in chosen]))
        (baseline,) = _held_out_scores(workspace, workspace.representation(), [BASELINE])
        tuned = Tuned(
            [Term(*key, float(weight)) for key, weight in zip(chosen, fusion.weights, strict=True)],
            fusion.bias,
            Curve.of(fused[target], fused[~target]).eer,
            Curve.of(baseline[target], baseline[~target]).eer,
            added,
            left_out,
        )
        write_tuned(folder, tuned)
        shutil.rmtree(folder / "work")
        for unused in set(names) - {OWN, *added, *(term.view for term in tuned.terms)}:
            shutil.rmtree(workspace.representation(unused).folder)
        return tuned


def omissions(workspace: Workspace) -> list[str]:
    """A warning, if tuning must do without some front ends, or has had to."""
    left_out = out_of_reach(workspace)
    if not left_out or ((saved := _still_valid(workspace)) and not saved.left_out):
        return []
    missing = missing_recordings(workspace)
    return [
        f"Tuning leaves out the front ends {', '.join(left_out)}, as it cannot find "
        f"{len(missing):,} of the recordings, such as {missing[0]}. {IF_MOVED.command}"
    ]


def target_speakers(workspace: Workspace) -> int:
    """How many training speakers can give a target trial."""
    training = workspace.utterances.query("split == 'train'")
    return int((training.groupby("speaker")["session"].nunique() > 1).sum())


def _added(workspace: Workspace) -> list[str]:
    return [n for n in workspace.representations[1:] if not workspace.representation(n).for_tuning]


def _still_valid(workspace: Workspace) -> Tuned | None:
    if not tuned_path(workspace.folder).exists():
        return None
    saved = read_tuned(workspace.folder)
    nothing_regained = set(saved.left_out) <= set(out_of_reach(workspace))
    return saved if saved.tried == _added(workspace) and nothing_regained else None


def _search(
    view: Representation,
    scores_of: Callable[[list[System]], list[Array]],
    target: Array,
    report: Progress,
) -> Iterator[tuple[System, Array]]:
    """Each setting in turn, with the others at their best so far. Yields all that is tried."""
    most = rank(view.model.nuisance)
    embeddings = view.holds_vectors
    choices: dict[str, list] = {
        "nuisance_rank": sorted({0, most // 10, most // 4, most // 2, most}),
        "relevance": [None] if embeddings else [None, 2.0, 8.0],
        "norm": ["zt", "s", "as", "none"],
        "name": ["gm-cosine/fa/fa", "gm/nap/nap", "plda" if embeddings else "cosine/nap/nap"],
    }
    if COPY in view.utterances and not embeddings:
        choices["name"].append("ivector-plda")  # it gains most from copies, and little without
    best, losses = System("gm-cosine/fa/fa", "zt"), dict[System, float]()
    done, total = 0, sum(map(len, choices.values()))
    for setting, values in choices.items():
        report("Trying settings", done, total)
        done += len(values)
        systems = [replace(best, **{setting: value}) for value in values]
        new = [system for system in systems if system not in losses]
        scores = scores_of(new)
        found = in_threads(partial(loss_after_fusion, target=target), scores)
        losses |= zip(new, found, strict=True)
        yield from zip(new, scores, strict=True)
        best = min(losses, key=losses.__getitem__)
    report("Trying settings", total, total)


def _held_out_scores(
    workspace: Workspace, view: Representation, systems: list[System]
) -> list[Array]:
    def path(system: System) -> Path:
        name = hashlib.sha256(f"{view.name} {system.text()}".encode()).hexdigest()[:16]
        return workspace.folder / "work" / f"{name}.npy"

    new = [system for system in systems if not path(system).exists()]
    for system, scores in zip(new, held_out(view, new), strict=True):
        write_array(path(system), scores.astype(np.float32))
    return [np.array(map_array(path(system))) for system in systems]
