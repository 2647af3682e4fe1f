"""ipdf score"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from ipdf_core.cli.console import note, print_json, progress_bars, warn
from ipdf_core.cli.options import ForceFlag, JsonFlag, Whole, WorkspaceArgument, option_group
from ipdf_core.cli.systems import SYSTEM_HELP, EnrollByOption, TrialsOption, chosen_systems
from ipdf_core.common.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_Scored = tuple[str, "pd.DataFrame", Sequence[str]]  # the system, its trials, and any warnings


@option_group("Steps for embeddings")
class StepOptions:
    """What is done to embeddings, and to their scores.

    Attributes:
        mean: Subtract this vector, or these embeddings' mean.
        cohort: Other speakers' embeddings, for S-norm.
        cohort_labels: An utt2spk: average by speaker.
        top: Use only so many closest cohort members.
        train: Other speakers' embeddings, for NAP, LDA, PLDA.
        train_labels: Their utt2spk. [default: one beside them]
        nap: Remove so many nuisance directions.
        lda: Keep so many discriminant directions.
        plda: Score by PLDA, not the cosine.
        lda_file: Kaldi's transform.mat.
        plda_file: Kaldi's plda.
        allow_overlap: Keep trial speakers in --train and --cohort.
    """

    mean: tuple[Path, ...] | None = None
    cohort: tuple[Path, ...] | None = None
    cohort_labels: Path | None = None
    top: Whole | None = None
    train: tuple[Path, ...] | None = None
    train_labels: Path | None = None
    nap: Whole | None = None
    lda: Whole | None = None
    plda: bool = False
    lda_file: Path | None = None
    plda_file: Path | None = None
    allow_overlap: bool = False


def score(
    workspace: WorkspaceArgument = None,
    /,
    *,
    out: Path,
    system: Annotated[str | None, Parameter(help=f"For a workspace. {SYSTEM_HELP}")] = None,
    enroll_by: EnrollByOption = "id",
    trials: TrialsOption = None,
    norm: str | None = None,
    key_out: Path | None = None,
    embeddings: tuple[Path, ...] = (),
    enroll: Path | None = None,
    options: StepOptions = StepOptions(),
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Write the scores of a workspace's system, or of anyone's embeddings.

    Args:
        out: Gets lines of "enroll test score".
        norm: none, z, t, zt, s or as.
        key_out: Gets "enroll test target|nontarget".
        embeddings: Score these, with no workspace. Repeatable.
        enroll: An spk2utt: each model's utterances.
    """
    steps = vars(options)
    if embeddings:
        if workspace or system or enroll_by != "id":
            raise InputError(
                "--embeddings takes no workspace, --system or --enroll-by. Give each file its own "
                "--embeddings, and choose steps with --enroll, --nap, --lda and --plda."
            )
        name, table, warnings = _of_embeddings(embeddings, trials, enroll, steps | {"norm": norm})
    elif given := [key for key, value in (steps | {"enroll": enroll}).items() if value]:
        raise InputError(f"--{given[0].replace('_', '-')} goes with --embeddings. Add that.")
    else:
        name, table, warnings = _of_workspace(workspace, system, norm, trials, enroll_by)
    if key_out and "label" not in table:
        raise InputError(f"{trials} has no labels, so there is no key. Leave out --key-out.")
    from ipdf_core.study.export.scores import write_lines

    write_lines(out, table[["enroll", "test", "score"]].astype({"score": "float32"}))
    if key_out:
        write_lines(key_out, table[["enroll", "test", "label"]].dropna())
    warn(warnings)
    note(f"Wrote {len(table):,} scores to {out} ({name}).")
    if as_json:
        print_json({"name": name, "out": str(out), "trials": len(table), "warnings": [*warnings]})


def _of_embeddings(
    embeddings: Sequence[Path], trials: Path | None, enroll: Path | None, steps: dict[str, Any]
) -> _Scored:
    from ipdf_core.io.embeddings.back_end import BackEnd
    from ipdf_core.io.embeddings.scoring import embedding_scores

    if trials is None:
        raise InputError('--embeddings needs --trials: a file with lines of "enroll test".')
    back_end = BackEnd(**steps)
    with progress_bars() as progress:
        scores = embedding_scores(back_end, embeddings, trials, enroll, progress=progress)
    return back_end.description, scores, scores.attrs["warnings"]


def _of_workspace(
    folder: Path | None, system: str | None, norm: str | None, trials: Path | None, enroll_by: str
) -> _Scored:
    import pandas as pd

    from ipdf_core.workspace.workspace import Workspace

    if system is None:
        raise InputError("Say what to score: a workspace's --system, or --embeddings.")
    workspace = Workspace.open(folder)
    workspace = workspace.on_trials(trials, enroll_by) if trials else workspace
    (chosen,) = chosen_systems(workspace, [system], norm)
    with progress_bars() as progress:
        result = workspace.run(chosen, workspace.trials(enroll_by), progress)
    labels = pd.Categorical.from_codes(result.table["target"] * 1, ["nontarget", "target"])
    return result.name, result.table.assign(label=labels), result.warnings
