"""ipdf embed"""

from pathlib import Path
from typing import Annotated

from ipdf_core.cli import options
from ipdf_core.cli.console import note, print_json, progress_bars, warn
from ipdf_core.cli.destinations import claim
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted

_SKIPPED_SHOWN = 20


def embed(
    corpus: Path,
    /,
    *,
    network: Annotated[str, options.NETWORK],
    out: Path,
    channel: options.ChannelOption = None,
    network_front_end: options.FrontEndOption = None,
    network_rate: options.RateOption = None,
    jobs: options.JobsOption = None,
    as_json: options.JsonFlag = False,
    force: options.ForceFlag = False,
) -> None:
    """Write a network's vector for each recording.

    Args:
        corpus: A manifest, a folder of recordings or a Kaldi data folder.
        out: FILE.npz, or FILE.ark with FILE.scp beside it.
    """
    from ipdf_core.common.parallel import use_cores
    from ipdf_core.io.audio.calls import from_zero
    from ipdf_core.io.corpora.unlabelled import read_recordings
    from ipdf_core.io.models.vector_files import check_vector_file, vector_files
    from ipdf_core.io.networks.front_ends import FrontEndChoice
    from ipdf_core.io.networks.network import Network
    from ipdf_core.workspace.outputs import writing
    from ipdf_core.workspace.training import networks

    recordings = read_recordings(corpus)
    check_vector_file(out, list(recordings.table["id"]))
    if out.with_suffix(".scp").name == "wav.scp":
        raise InputError(f"The script of {out} would be named wav.scp. Choose another name.")
    if out.suffix.lower() == ".ark":
        claim("out", out.with_suffix(".scp"))
    opened = Network.open(network, FrontEndChoice(network_front_end, network_rate))
    note(f"Running {opened.source or opened.path} at {opened.filterbank.rate} Hz.")
    use_cores(jobs)
    with progress_bars() as progress:
        made = networks.embed(recordings.table, opened, from_zero(channel), progress)
    for path, content in vector_files(out, made.ids, made.vectors).items():
        with writing(path) as file:
            file.write(content)
    warnings = [*recordings.warnings, *(f"Skipped {n}: {why}" for n, why in made.skipped.items())]
    warn(warnings[:_SKIPPED_SHOWN])
    count, dimensions = made.vectors.shape
    if as_json:
        facts = {"out": str(out), "utterances": count, "dimensions": dimensions}
        facts |= {"network": opened.source or opened.path, "sha256": opened.sha256}
        facts |= {"rate": opened.filterbank.rate, "skipped": made.skipped, "warnings": warnings}
        print_json(facts)
    else:
        skipped = f", and skipped {len(made.skipped):,}" if made.skipped else ""
        note(f"Wrote {counted(count, 'vector')} of {dimensions} dimensions to {out}{skipped}.")
