"""`ipdf train` and `ipdf import`: a workspace from recordings, or from another toolkit's files."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ipdf_core.cli import options
from ipdf_core.cli.console import note, print_frame, print_json, progress_bars, warn
from ipdf_core.cli.options import REQUIRED, ForceFlag, JsonFlag, Whole, up_to
from ipdf_core.common.errors import InputError

if TYPE_CHECKING:
    from ipdf_core.workspace.workspace import Workspace

_SKIPPED_SHOWN = 20


def train(
    corpus: Path,
    /,
    *,
    out: Path | None = None,
    components: Whole | None = None,
    nuisance_rank: Whole | None = None,
    speaker_rank: Whole | None = None,
    relevance: float = 0.1,
    channel: options.ChannelOption = None,
    seed: Whole = 0,
    copies: Whole = 0,
    degrade_trials: bool = False,
    channels: str | None = None,
    noises: Path | None = None,
    rooms: Path | None = None,
    view: tuple[str, ...] = (),
    extractor: tuple[str, ...] = (),
    network: Annotated[str | None, options.NETWORK] = None,
    network_front_end: options.FrontEndOption = None,
    network_rate: options.RateOption = None,
    jobs: options.JobsOption = None,
    scheduler: str | None = None,
    check: bool = False,
    as_json: options.JsonFlag = False,
    force: options.ForceFlag = False,
) -> None:
    """Train a workspace on recordings. Run it again to resume.

    Args:
        corpus: A manifest, a folder of speaker folders, a Kaldi data folder, or a zip or tar of
            one; Parquet with audio; or a workspace, to add --network or --extractor to.
        out: The workspace to make, or to resume.
        components: The size of the UBM. [default: to suit the corpus]
        nuisance_rank: The rank of U. [default: to suit the corpus]
        speaker_rank: The rank of V. [default: to suit the corpus]
        relevance: The MAP relevance factor.
        seed: Seeds the split and the UBM.
        copies: Degraded copies to add of each training utterance.
        degrade_trials: Give each trial session a simulated channel.
        channels: The kinds of channel to simulate, with commas between and + for a mixture.
            [default: clean,telephone,room,babble,noise]
        noises: A folder of noises to add.
        rooms: A folder of impulse responses.
        view: Also train another front end: unnormalised, linear or with_pauses.
        extractor: Also run this extractor of a plug-in, for a representation of its name.
        scheduler: A Dask scheduler's address.
        check: Only list the speakers that the corpus has.
    """
    from ipdf_core.common.parallel import use_cores
    from ipdf_core.io.audio.calls import from_zero
    from ipdf_core.io.corpora.corpus import corpus_for, look_at
    from ipdf_core.io.networks.front_ends import FrontEndChoice
    from ipdf_core.io.networks.network import Network
    from ipdf_core.workspace.extractors import FromPlugin
    from ipdf_core.workspace.locations import HEADER
    from ipdf_core.workspace.training import entry, networks, representations
    from ipdf_core.workspace.training.copies import Degradation
    from ipdf_core.workspace.training.dask_backend import dask_workers
    from ipdf_core.workspace.training.settings import TrainingSettings
    from ipdf_core.workspace.workspace import Workspace

    use_cores(jobs)
    side = from_zero(channel)
    if check:
        with progress_bars() as progress:
            seen = look_at(corpus, side, progress)
        warn(seen.warnings)
        if as_json:
            print_json({"speakers": seen.speakers().to_dict("records"), "warnings": seen.warnings})
        else:
            print_frame(seen.speakers(), seen.summary())
        return
    kinds = tuple(channels.split(",")) if channels else Degradation.channels
    plan = Degradation(copies, degrade_trials, kinds, noises, rooms)
    sizes = components, nuisance_rank, speaker_rank
    settings = TrainingSettings(*sizes, relevance, side, seed, degradation=plan)
    representations.check_names(view)
    plugins = [*map(FromPlugin.of, extractor)]
    only_adding = bool(network or plugins) and settings == TrainingSettings()
    if only_adding and out is None and (corpus / HEADER).is_file():
        recordings, out = None, corpus
    elif out is None:
        raise InputError(
            "Name the workspace to make with --out. To add a network to one that exists, give "
            "only: ipdf train WORKSPACE --network MODEL"
        )
    else:
        recordings = corpus_for(out, corpus).on_side(side)
        with progress_bars() as progress:
            seen = recordings.understood(progress=progress)
        note(seen.summary())
        warn(seen.warnings)
    choice = FrontEndChoice(network_front_end, network_rate)
    opened = None if network is None else Network.open(network, choice, networks.network_in(out))
    workers = dask_workers(scheduler) if scheduler else nullcontext()
    with workers, progress_bars() as progress:
        if recordings is None or (only_adding and networks.holds(out, recordings)):
            workspace = Workspace.open(out)
        else:
            workspace = entry.train(recordings, out, settings, progress)
        representations.add_views(workspace, view, progress)
        if opened:
            added = networks.add_network(workspace, opened, progress)
            note(f"The representation {added.name} has {added.label}. Try: ipdf table {out}")
        for plugin in plugins:
            added = representations.add_plugin(workspace, plugin, progress)
            note(f"The representation {added.name} has {added.label}. Use it with on={added.name}.")
    announce(workspace, out, as_json, seen.warnings if recordings else ())


def announce(workspace: "Workspace", out: Path, as_json: bool, said: Sequence[str] = ()) -> None:
    """Say what a new workspace holds, and what was left out. `said` are warnings given already."""
    from ipdf_core.evaluation.trials import UNKNOWN_SESSIONS

    reasons = list(workspace.skipped.items())
    warn(f"Skipped {name}: {why}" for name, why in reasons[:_SKIPPED_SHOWN])
    if len(reasons) > _SKIPPED_SHOWN:
        warn([f"{len(reasons)} utterances were skipped in all; {out}/workspace.json lists them."])
    for sentence in workspace.notes:
        if sentence not in said:
            note(sentence)
    components, dimensions = workspace.own.model.shape
    facts = {
        "utterances": len(workspace.utterances),
        "speakers": workspace.utterances["speaker"].nunique(),
        "components": components,
        "dimensions": dimensions,
    }
    if not as_json:
        note(f"{out} is ready: " + ", ".join(f"{n:,} {name}" for name, n in facts.items()) + ".")
        return
    # Where sessions are unknown, each file stands in for one, and their number would mislead.
    sessions = workspace.utterances.groupby(["speaker", "session"]).ngroups
    facts["sessions"] = None if UNKNOWN_SESSIONS in workspace.notes else sessions
    facts |= {"skipped": workspace.skipped, "representations": workspace.representations}
    print_json({**facts, "warnings": list(dict.fromkeys([*said, *workspace.notes]))})


def import_data(
    *data: Annotated[Path, REQUIRED],
    out: Path,
    labels: Path | None = None,
    ubm: Path | None = None,
    nuisance: Path | None = None,
    speaker: Path | None = None,
    kind: str | None = None,
    raw_cepstra: bool = False,
    delta_window: Annotated[Whole | None, up_to(99)] = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Make a workspace from another toolkit's files.

    Args:
        data: Features, statistics or embeddings: files or folders.
        out: The workspace folder to make.
        labels: A Kaldi utt2spk, or a manifest with id in place of path. [default: in the data, or
            an utt2spk beside it]
        ubm: A GMM. Statistics need one; features may have one.
        nuisance: U, instead of training it.
        speaker: V, instead of training it.
        kind: embeddings or features: whether an utterance's rows are crops or frames. [default:
            as their shape shows]
        raw_cepstra: Add deltas and remove a sliding mean, as Kaldi does.
        delta_window: For raw cepstra. [default: delta_opts, or 3]
    """
    from ipdf_core.workspace.training.imports import Materials, import_workspace

    files = data, labels, ubm, nuisance, speaker
    materials = Materials(*files, kind=kind, raw_cepstra=raw_cepstra, delta_window=delta_window)
    with progress_bars() as progress:
        workspace, warnings = import_workspace(materials, out, progress)
    warn(warnings)
    announce(workspace, out, as_json, warnings)
