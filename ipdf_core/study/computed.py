"""Entries that are computed here: by a workspace, or from a user's embeddings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.io.embeddings.back_end import BackEnd
from ipdf_core.io.source import Source
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.trial_lists import trials_of
from ipdf_core.scoring.fusions import Fusion
from ipdf_core.scoring.system import OWN, System
from ipdf_core.study.entries import Entry, Origin, from_lists
from ipdf_core.workspace.locations import APP_FOLDER, DEMO, demo_in
from ipdf_core.workspace.score_store import score_store
from ipdf_core.workspace.workspace import Workspace

_BUILT_IN = APP_FOLDER / "assets"
_UNITS = ("id", "session", "speaker")  # the enrolments that the dashboard offers


def from_workspace(
    workspace: Workspace,
    systems: Sequence[System | str],
    enroll_by: str = "id",
    progress: Progress = silent,
    timed: bool = True,
) -> list[Entry]:
    """Models pool the utterances that share `enroll_by`."""
    chosen = counting([*map(workspace.system, systems)], "Systems", progress)
    results = ((each, score_store().scored(workspace, each, enroll_by, timed)) for each in chosen)
    return [_entry(result, workspace, system, enroll_by) for system, result in results]


def workspace_of(entry: Entry) -> Path:
    """The folder that computed an entry. It may have gone since."""
    return _BUILT_IN / entry.origin.run["workspace"]


def computed_by(workspace: Workspace, entries: Sequence[Entry]) -> list[Entry]:
    """Those that it computed and that still have their systems' names, all on the same trials."""
    runs = [
        entry
        for entry in entries
        if entry.origin.run.get("fingerprint") == workspace.fingerprint
        and entry.origin.run["system"] == entry.name
        and (entry.origin.run["enroll_by"] in _UNITS or "trials" in entry.origin.run)
        and _has_its_code(entry)
    ]
    return [entry for entry in runs if _trials_of(entry) == _trials_of(runs[0])]


def _has_its_code(entry: Entry) -> bool:
    """False where a plug-in is absent or may have changed, so that only the scores are left."""
    run = entry.origin.run
    try:
        return System.parse(run["system"]).method.version == run.get("plugins", "")
    except InputError:
        return False


def plugin_warning(entry: Entry) -> str:
    """For saved scores that this program would not give again."""
    if "plugins" not in entry.origin.run or _has_its_code(entry):
        return ""
    return f"{entry.name} has its saved scores, since its plug-in is absent or may have changed."


def as_named_by(workspace: Workspace, entry: Entry) -> Entry:
    """One that it computed, without a usual normalisation that the saved name spells out."""
    name = workspace.system(entry.name).text()
    run = entry.origin.run | {"system": name}
    return replace(entry.named(name), origin=replace(entry.origin, run=run))


def is_run_of(workspace: Workspace, entry: Entry, enroll_by: str) -> bool:
    """Whether an entry that `workspace` computed is on the trials that it has now."""
    listed = workspace.listed
    return _trials_of(entry) == ((listed.enroll_by, listed.digest) if listed else (enroll_by, None))


def listing_of(entry: Entry) -> Listing | None:
    """The user's list that an entry was computed on. Its scores hold it, so it needs no file."""
    run = entry.origin.run
    if "trials" not in run:
        return None
    own = run["trials_warnings"].splitlines()
    return trials_of(
        entry.result, run["trials"], tuple(w for w in entry.result.warnings if w in own)
    )


def _trials_of(entry: Entry) -> tuple[str, str | None]:
    return entry.origin.run["enroll_by"], entry.origin.run.get("trials_digest")


@memoised(1)
def _entry(result: ScoredTrials, workspace: Workspace, system: System, enroll_by: str) -> Entry:
    """The same object each time, so that a study keeps what it has worked out from it."""
    folder, demo, listed = workspace.folder, demo_in(workspace.folder), workspace.listed
    # A demo is recorded by name, as it lies elsewhere in every installation.
    place = folder.relative_to(_BUILT_IN) if folder.is_relative_to(_BUILT_IN) else folder
    counted = f"{len(result.table):,} trials of {system.text()}"
    words = [] if folder == DEMO else [demo.name if demo else str(folder)]
    run = {
        "workspace": str(place),
        "fingerprint": workspace.fingerprint,
        "system": system.text(),
        "norm": workspace.representation(system.on).norm_of(system),
        "enroll_by": listed.enroll_by if listed else enroll_by,
    }
    if listed:
        counted += f" on the list {listed.name}"
        words.append(f"--trials={listed.name}")
        run |= {"trials": listed.name, "trials_digest": listed.digest}
        run["trials_warnings"] = "\n".join(listed.trials.warnings)
    if run["enroll_by"] != "id":
        words.append(f"--enroll-by={run['enroll_by']}")
    account = f"{counted}, computed from the {workspace.kind} of {folder.name}."
    settings = _described(workspace, system)
    if plugins := system.method.plugins:
        run["plugins"] = system.method.version or "unknown"
        settings |= {f"plug-in {each.name}": each.description for each in plugins}
    return Entry(result, Origin([account], settings, _own_words(system), words, run))


def _own_words(system: System) -> list[str]:
    """None where a script or notebook registered a plug-in, which no command could load."""
    sources = [plugin.source for plugin in system.method.plugins]
    flags = [f"--plugin={source}" for source in sources if source]
    return [] if None in sources else [*flags, f"--system={system.text()}"]


def _described(workspace: Workspace, system: System) -> dict[str, str]:
    settings = {
        "fingerprint": workspace.fingerprint,
        "made from": f"{workspace.kind} of {len(workspace.utterances):,} utterances",
    }
    # A fusion may draw on any representation.
    names = workspace.representations if isinstance(system.method, Fusion) else [system.on or OWN]
    for used in map(workspace.representation, names):
        prefix = "" if used.name == OWN else f"{used.name}, "
        analysis = used.extractor.settings() if used.extractor else {}
        settings |= {
            f"{prefix}front end": ", ".join(f"{name} {value}" for name, value in analysis.items()),
            f"{prefix}model": used.label,
            f"{prefix}relevance": f"{used.model.relevance:g}",
            f"{prefix}nuisance rank": str(used.nuisance_rank or ""),
        }
    settings |= {"notes": " ".join(workspace.notes), "credit": workspace.credit}
    return {f"{workspace.folder.name}: {title}": text for title, text in settings.items() if text}


def from_embeddings(scores: pd.DataFrame, steps: BackEnd, inputs: Sequence[Source]) -> Entry:
    """Of labelled trials. `inputs` are the files as they were given, the embeddings first."""
    (entry,) = from_lists([scores.dropna(subset="label")])
    name = f"{Path(inputs[0].name).stem}: {steps.description}"
    files = ", ".join(dict.fromkeys(file.name for file in inputs))
    on_disk = [file for file in inputs if isinstance(file.content, bytes) or file.content.is_file()]
    origin = Origin(
        [f"{len(entry.result.table):,} trials, scored by {steps.description}, from {files}."],
        {f"{name}: {file.name}": f"SHA-256 {file.sha256()}" for file in on_disk},
    )
    return Entry(replace(entry.result, name=name, warnings=tuple(scores.attrs["warnings"])), origin)
