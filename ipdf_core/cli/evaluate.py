"""`ipdf eval`: error rates of anyone's score lists."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ipdf_core.cli import costs
from ipdf_core.cli.console import JsonFlag, note, warn
from ipdf_core.errors import InputError

if TYPE_CHECKING:
    from ipdf_core.evaluation.trials import ScoredTrials
    from ipdf_core.formats.scores import Loaded

KeyOption = Annotated[
    Path | None, typer.Option("--key", help="The true labels, for lists that have none.")
]
LowerFlag = Annotated[bool, typer.Option("--lower-is-better", help="The scores are distances.")]
ColumnsOption = Annotated[
    str | None,
    typer.Option(
        "--columns",
        help="Name each column of the lists, as in enroll,test,score,label. "
        "A - ignores one, and any other name makes a condition.",
        show_default="by content",
    ),
]
KeyColumnsOption = Annotated[
    str | None, typer.Option("--key-columns", help="The same, for the key.")
]


def evaluate_lists(
    scores: Annotated[list[Path] | None, typer.Argument(help="A score list a system.")] = None,
    key: KeyOption = None,
    targets: Annotated[Path | None, typer.Option(help="A file of target scores.")] = None,
    nontargets: Annotated[Path | None, typer.Option(help="A file of non-target scores.")] = None,
    lower_is_better: LowerFlag = False,
    columns: ColumnsOption = None,
    key_columns: KeyColumnsOption = None,
    cost: costs.CostOption = None,
    p_target: costs.PTargetOption = None,
    c_miss: costs.CMissOption = None,
    c_fa: costs.CFaOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Error rates of score lists from any toolkit."""
    from ipdf_core.formats.scores import read_classes

    chosen = costs.chosen_cost(cost, p_target, c_miss, c_fa)
    if scores and not (targets or nontargets):
        results = load_lists(scores, key, lower_is_better, columns, key_columns)
    elif targets and nontargets and not (scores or key or columns or key_columns):
        results = _announce([read_classes(targets, nontargets, lower_is_better=lower_is_better)])
    else:
        raise InputError(
            "Give score lists (ipdf eval SCORES --key KEY), or else one file for each class "
            "(ipdf eval --targets FILE --nontargets FILE)."
        )
    costs.print_results(results, chosen, as_json)


def load_lists(
    scores: Sequence[Path],
    key: Path | None = None,
    lower_is_better: bool = False,
    columns: str | None = None,
    key_columns: str | None = None,
) -> list["ScoredTrials"]:
    """The lists as the options above describe them. Says how they were read, and warns."""
    from ipdf_core.formats.scores import read_lists

    if key_columns and not key:
        raise InputError("--key-columns describes a key. Add --key.")
    names, key_names = (text.split(",") if text else None for text in (columns, key_columns))
    return _announce(
        read_lists(
            scores, key, lower_is_better=lower_is_better, columns=names, key_columns=key_names
        )
    )


def _announce(lists: Sequence["Loaded"]) -> list["ScoredTrials"]:
    for line in dict.fromkeys(line for loaded in lists for line in loaded.account):
        note(line)
    warn(dict.fromkeys(warning for loaded in lists for warning in loaded.trials.warnings))
    return [loaded.trials for loaded in lists]
