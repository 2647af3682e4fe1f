"""ipdf train"""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ipdf_core.cli.console import JsonFlag, note, print_json, print_table, progress_bars, warn
from ipdf_core.cli.embed import ChannelOption, FrontEndOption, JobsOption, NetworkOption, RateOption
from ipdf_core.common.errors import InputError

if TYPE_CHECKING:
    from ipdf_core.workspace.store import Workspace

_SKIPPED_SHOWN = 20


def _adaptive(text: str) -> Any:
    return typer.Option(help=text, show_default="to suit the corpus")


def train(
    corpus: Annotated[
        Path,
        typer.Argument(
            help="A manifest, a folder of speaker folders, a Kaldi data folder, or a zip or tar of "
            "one; Parquet with audio; or a workspace, to add --network to."
        ),
    ],
    out: Annotated[Path | None, typer.Option(help="The workspace to make, or to resume.")] = None,
    components: Annotated[int | None, _adaptive("The size of the UBM.")] = None,
    nuisance_rank: Annotated[int | None, _adaptive("The rank of U.")] = None,
    speaker_rank: Annotated[int | None, _adaptive("The rank of V.")] = None,
    relevance: Annotated[float, typer.Option(help="The MAP relevance factor.")] = 0.1,
    channel: ChannelOption = None,
    seed: Annotated[int, typer.Option(help="Seeds the split and the UBM.")] = 0,
    copies: Annotated[
        int, typer.Option(help="Degraded copies to add of each training utterance.")
    ] = 0,
    degrade_trials: Annotated[
        bool, typer.Option("--degrade-trials", help="Give each trial session a simulated channel.")
    ] = False,
    channels: Annotated[
        str | None,
        typer.Option(
            help="The kinds of channel to simulate, with commas between and + for a mixture.",
            show_default="clean,telephone,room,babble,noise",
        ),
    ] = None,
    noises: Annotated[Path | None, typer.Option(help="A folder of noises to add.")] = None,
    rooms: Annotated[Path | None, typer.Option(help="A folder of impulse responses.")] = None,
    view: Annotated[
        list[str] | None,
        typer.Option(help="Also train another front end: unnormalised, linear or with_pauses."),
    ] = None,
    network: NetworkOption = None,
    network_front_end: FrontEndOption = None,
    network_rate: RateOption = None,
    jobs: JobsOption = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only list the speakers that the corpus has.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train a workspace on recordings. Run it again to resume."""
    from ipdf_core.common.parallel import in_threads, use_cores
    from ipdf_core.io.audio.calls import from_zero
    from ipdf_core.io.corpora.corpus import corpus_for
    from ipdf_core.io.networks.front_ends import Told
    from ipdf_core.io.networks.network import Network
    from ipdf_core.workspace.locations import HEADER
    from ipdf_core.workspace.store import Workspace
    from ipdf_core.workspace.training import entry, networks, views
    from ipdf_core.workspace.training.copies import Degradation
    from ipdf_core.workspace.training.dask_backend import dask_workers
    from ipdf_core.workspace.training.settings import TrainingSettings

    side = from_zero(channel)
    if check:
        _list_speakers(corpus, side, as_json)
        return
    kinds = tuple(channels.split(",")) if channels else Degradation.channels
    plan = Degradation(copies, degrade_trials, kinds, noises, rooms)
    sizes = components, nuisance_rank, speaker_rank
    settings = TrainingSettings(*sizes, relevance, side, seed, degradation=plan)
    views.check_names(view or ())
    only_network = network is not None and settings == TrainingSettings()
    if only_network and out is None and (corpus / HEADER).is_file():
        recordings, out = None, corpus
    elif out is None:
        raise InputError(
            "Name the workspace to make with --out. To add a network to one that exists, give "
            "only: ipdf train WORKSPACE --network MODEL"
        )
    else:
        recordings = corpus_for(out, corpus).on_side(side)
        note(recordings.understood.summary())
        warn(recordings.understood.warnings)
    told = Told(network_front_end, network_rate)
    opened = None if network is None else Network.open(network, told, networks.network_in(out))
    use_cores(jobs)
    workers = dask_workers(scheduler) if scheduler else nullcontext(in_threads)
    with workers as mapper, progress_bars() as progress:
        if recordings is None or (only_network and networks.holds(out, recordings)):
            workspace = Workspace.open(out)
        else:
            workspace = entry.train(recordings, out, settings, progress, mapper)
        for name in view or ():
            views.add_view(workspace, name, progress, mapper)
        if opened:
            added = networks.add_network(workspace, opened, progress, mapper)
            note(f"The representation {added.name} has {added.label}. Try: ipdf table {out}")
    announce(workspace, out, as_json, recordings.understood.warnings if recordings else ())


def _list_speakers(path: Path, side: int | None, as_json: bool) -> None:
    from ipdf_core.io.corpora.corpus import look_at

    corpus = look_at(path, side)
    speakers = corpus.speakers()
    warn(corpus.warnings)
    if as_json:
        print_json({"speakers": speakers.to_dict("records"), "warnings": corpus.warnings})
    else:
        print_table(list(speakers), speakers.astype(str).to_numpy().tolist(), corpus.summary())


def announce(workspace: "Workspace", out: Path, as_json: bool, said: Sequence[str] = ()) -> None:
    """Say what a new workspace holds, and what was left out. `said` are warnings given already."""
    reasons = list(workspace.skipped.items())
    warn(f"Skipped {name}: {why}" for name, why in reasons[:_SKIPPED_SHOWN])
    if len(reasons) > _SKIPPED_SHOWN:
        warn([f"{len(reasons)} utterances were skipped in all; {out}/workspace.json lists them."])
    for sentence in workspace.notes:
        if sentence not in said:
            note(sentence)
    components, dimensions = workspace.experiment.model.shape
    facts = {
        "utterances": len(workspace.utterances),
        "speakers": workspace.utterances["speaker"].nunique(),
        "components": components,
        "dimensions": dimensions,
    }
    if as_json:
        print_json(
            {
                **facts,
                "sessions": workspace.utterances.groupby(["speaker", "session"]).ngroups,
                "skipped": workspace.skipped,
                "representations": workspace.representations,
                "warnings": list(dict.fromkeys([*said, *workspace.notes])),
            }
        )
    else:
        note(f"{out} is ready: " + ", ".join(f"{n:,} {name}" for name, n in facts.items()) + ".")
