"""ipdf score"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ipdf_core.cli.console import JsonFlag, WorkspaceArgument, note, print_json, progress_bars, warn
from ipdf_core.cli.systems import SYSTEM_HELP, EnrollByOption, TrialsOption, chosen_systems
from ipdf_core.common.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_Files = list[Path] | None
_Scored = tuple[str, "pd.DataFrame", Sequence[str]]  # the system, its trials, and any warnings


def _option(text: str, default: str | bool = False) -> Any:
    return typer.Option(help=text, show_default=default)


def score(
    out: Annotated[Path, _option('Gets lines of "enroll test score".')],
    workspace: WorkspaceArgument = None,
    system: Annotated[str | None, _option(f"For a workspace. {SYSTEM_HELP}")] = None,
    enroll_by: EnrollByOption = "id",
    trials: TrialsOption = None,
    norm: Annotated[str | None, _option("none, z, t, zt, s or as.")] = None,
    key_out: Annotated[Path | None, _option('Gets "enroll test target|nontarget".')] = None,
    embeddings: Annotated[_Files, _option("Score these, with no workspace. Repeatable.")] = None,
    enroll: Annotated[Path | None, _option("An spk2utt: each model's utterances.")] = None,
    mean: Annotated[_Files, _option("Subtract this vector, or these embeddings' mean.")] = None,
    cohort: Annotated[_Files, _option("Other speakers' embeddings, for S-norm.")] = None,
    cohort_labels: Annotated[Path | None, _option("An utt2spk: average by speaker.")] = None,
    top: Annotated[int | None, _option("Use only so many closest cohort members.")] = None,
    train: Annotated[_Files, _option("Other speakers' embeddings, for NAP, LDA, PLDA.")] = None,
    train_labels: Annotated[Path | None, _option("Their utt2spk.", "one beside them")] = None,
    nap: Annotated[int | None, _option("Remove so many nuisance directions.")] = None,
    lda: Annotated[int | None, _option("Keep so many discriminant directions.")] = None,
    plda: Annotated[bool, typer.Option("--plda", help="Score by PLDA, not the cosine.")] = False,
    lda_file: Annotated[Path | None, _option("Kaldi's transform.mat.")] = None,
    plda_file: Annotated[Path | None, _option("Kaldi's plda.")] = None,
    allow_overlap: Annotated[
        bool, typer.Option("--allow-overlap", help="Keep trial speakers in --train and --cohort.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the scores of a workspace's system, or of anyone's embeddings."""
    steps: dict[str, Any] = {
        **{"mean": mean, "cohort": cohort, "cohort_labels": cohort_labels, "top": top},
        **{"train": train, "train_labels": train_labels, "nap": nap, "lda": lda, "plda": plda},
        **{"lda_file": lda_file, "plda_file": plda_file, "allow_overlap": allow_overlap},
    }
    if embeddings:
        if workspace or system or enroll_by != "id":
            raise InputError(
                "--embeddings takes no workspace, --system or --enroll-by. Give each file its own "
                "--embeddings, and choose steps with --enroll, --nap, --lda and --plda."
            )
        name, table, warnings = _of_embeddings(embeddings, trials, enroll, steps | {"norm": norm})
    else:
        given = [key for key, value in (steps | {"enroll": enroll}).items() if value]
        if given:
            raise InputError(f"--{given[0].replace('_', '-')} goes with --embeddings. Add that.")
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
    embeddings: list[Path], trials: Path | None, enroll: Path | None, steps: dict[str, Any]
) -> _Scored:
    from ipdf_core.workspace.backend.recipe import Recipe
    from ipdf_core.workspace.backend.scoring import run_recipe

    if trials is None:
        raise InputError('--embeddings needs --trials: a file with lines of "enroll test".')
    recipe = Recipe(**steps)
    with progress_bars() as progress:
        scores = run_recipe(recipe, embeddings, trials, enroll, progress=progress)
    return recipe.description, scores.table, scores.warnings


def _of_workspace(
    folder: Path | None, system: str | None, norm: str | None, trials: Path | None, enroll_by: str
) -> _Scored:
    import pandas as pd

    from ipdf_core.workspace.store import Workspace

    if system is None:
        raise InputError("Say what to score: a workspace's --system, or --embeddings.")
    workspace = Workspace.open(folder)
    workspace = workspace.on_trials(trials, enroll_by) if trials else workspace
    (chosen,) = chosen_systems(workspace, [system], norm)
    with progress_bars() as progress:
        result = workspace.run(chosen, workspace.trials(enroll_by), progress)
    labels = pd.Categorical.from_codes(result.table["target"] * 1, ["nontarget", "target"])
    return result.name, result.table.assign(label=labels), result.warnings
