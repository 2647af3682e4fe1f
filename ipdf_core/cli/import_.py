"""`ipdf import`: a workspace from another toolkit's features, statistics or embeddings."""

from pathlib import Path
from typing import Annotated

import typer

from ipdf_core.cli.console import JsonFlag, progress_bars, warn
from ipdf_core.cli.train import announce


def import_data(
    data: Annotated[
        list[Path], typer.Argument(help="Features, statistics or embeddings: files or folders.")
    ],
    out: Annotated[Path, typer.Option(help="The workspace folder to make.")],
    labels: Annotated[
        Path | None,
        typer.Option(
            help="A Kaldi utt2spk, or a manifest with id in place of path.",
            show_default="in the data, or an utt2spk beside it",
        ),
    ] = None,
    ubm: Annotated[
        Path | None, typer.Option(help="A GMM. Statistics need one; features may have one.")
    ] = None,
    nuisance: Annotated[Path | None, typer.Option(help="U, instead of training it.")] = None,
    speaker: Annotated[Path | None, typer.Option(help="V, instead of training it.")] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="embeddings or features: whether an utterance's rows are crops or frames.",
            show_default="as their shape shows",
        ),
    ] = None,
    raw_cepstra: Annotated[
        bool,
        typer.Option("--raw-cepstra", help="Add deltas and remove a sliding mean, as Kaldi does."),
    ] = False,
    delta_window: Annotated[
        int | None,
        typer.Option(min=1, max=99, help="For raw cepstra.", show_default="delta_opts, or 3"),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a workspace from another toolkit's files."""
    from ipdf_core.workspace.training.imports import Materials, import_workspace

    with progress_bars() as progress:
        materials = Materials(
            data, labels, ubm, nuisance, speaker, None, kind, raw_cepstra, delta_window
        )
        workspace, warnings = import_workspace(materials, out, progress)
    warn(warnings)
    announce(workspace, out, as_json, warnings)
