"""`ipdf import`: a workspace from another toolkit's features, statistics or embeddings."""

from pathlib import Path
from typing import Annotated

from ipdf_core.cli.console import progress_bars, warn
from ipdf_core.cli.options import REQUIRED, ForceFlag, JsonFlag, Whole, up_to
from ipdf_core.cli.train import announce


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
