"""`ipdf eval`: error rates of anyone's score lists."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ipdf_core.cli import costs
from ipdf_core.cli.console import JsonFlag, note, print_table, warn
from ipdf_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from ipdf_core.evaluation.costs import Cost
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
NameOption = Annotated[
    list[str] | None,
    typer.Option("--name", help="A name for each list, in order.", show_default="its file's"),
]
CommonFlag = Annotated[bool, typer.Option("--common", help="Use only the trials that all have.")]


def evaluate_lists(
    scores: Annotated[list[Path] | None, typer.Argument(help="A score list a system.")] = None,
    key: KeyOption = None,
    targets: Annotated[Path | None, typer.Option(help="A file of target scores.")] = None,
    nontargets: Annotated[Path | None, typer.Option(help="A file of non-target scores.")] = None,
    lower_is_better: LowerFlag = False,
    columns: ColumnsOption = None,
    key_columns: KeyColumnsOption = None,
    name: NameOption = None,
    common: CommonFlag = False,
    cost: costs.CostOption = None,
    p_target: costs.PTargetOption = None,
    c_miss: costs.CMissOption = None,
    c_fa: costs.CFaOption = None,
    intervals: Annotated[
        bool, typer.Option("--intervals", help="Add intervals, and say which system is better.")
    ] = False,
    by: Annotated[str | None, typer.Option(help="A row for each value of this condition.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Also save the table, as .csv, .tex or .md.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Error rates of score lists from any toolkit."""
    from ipdf_core.evaluation.cautions import cautions
    from ipdf_core.export.tables import cells
    from ipdf_core.formats.scores import read_classes

    inputs = [*(scores or ()), key, targets, nontargets]
    if out and out.suffix.lower() not in (".csv", ".tex", ".md"):
        raise InputError(f"{out}: a table is saved as .csv, .tex or .md. Choose one of these.")
    if as_json and (intervals or by) and not out:
        raise InputError("--json has each system's own figures only. Use --out table.csv instead.")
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
    results = arranged(results, name, common)
    if out and out.exists() and any(map(out.samefile, filter(None, inputs))):
        raise InputError(f"{out} is one of the files to read. Save the table under another name.")
    if not (intervals or by or out):
        costs.print_results(results, chosen, as_json)
        return

    table, caption = _table(results, chosen, intervals, by)
    if out:
        _save(table, "\n".join([*cautions(results), caption]), out)
    if as_json:
        costs.print_results(results, chosen, as_json)
        return
    warn(cautions(results))
    print_table(list(table.columns), cells(table), caption)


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


def arranged(
    results: list["ScoredTrials"], names: Sequence[str] | None, common: bool
) -> list["ScoredTrials"]:
    """As --name and --common ask."""
    from ipdf_core.evaluation.alignment import common_trials

    if names:
        if not len(results) == len(names) == len(set(names)):
            raise InputError(f"Give --name {len(results)} time(s): a different one for each list.")
        results = [replace(r, name=name) for r, name in zip(results, names, strict=True)]
    return common_trials(results) if common else results


def _announce(lists: Sequence["Loaded"]) -> list["ScoredTrials"]:
    for line in dict.fromkeys(line for loaded in lists for line in loaded.account):
        note(line)
    warn(dict.fromkeys(warning for loaded in lists for warning in loaded.trials.warnings))
    return [loaded.trials for loaded in lists]


def _table(
    results: Sequence["ScoredTrials"], cost: "Cost", intervals: bool, by: str | None
) -> tuple["pd.DataFrame", str]:
    """The table that was asked for, and the sentences that go under it."""
    from ipdf_core.evaluation.breakdown import MOST_VALUES
    from ipdf_core.export import summary

    caption = [summary.cost_note(cost)]
    if by is None:
        table = summary.summary_table(results, cost, with_intervals=intervals)
        caption += [summary.interval_note(results)] if intervals else []
    else:
        known = summary.conditions_of(results)
        name = by if by in known else {name.lower(): name for name in known}.get(by.lower())
        if name is None:
            raise InputError(
                f"No condition is called {by!r}; these lists have {', '.join(known) or 'none'}. "
                "A further column of the key is one, and --key-columns can name it."
            )
        table = summary.condition_table(results, name, cost)
        caption = [f"Costs: {cost}.", "Misses and false alarms are at the whole list's EER point."]
        if any(r.table[name].nunique() > MOST_VALUES for r in results if name in r.conditions):
            caption.append(f"Only the {MOST_VALUES} commonest values are shown.")
        caption += ["Over all values together:"] * (intervals and len(results) > 1)
    if intervals:
        from ipdf_core.evaluation.intervals import paired_test, ranked

        best, *others = ranked(results)
        caption += [paired_test(best, other).sentence for other in others]
    return table, "\n".join(caption)


def _save(table: "pd.DataFrame", caption: str, out: Path) -> None:
    from ipdf_core.export import tables
    from ipdf_core.workspace.files import replacing

    with_caption = {".tex": tables.to_latex, ".md": tables.to_markdown}.get(out.suffix.lower())
    with replacing(out) as file:
        text = with_caption(table, caption) if with_caption else tables.to_csv(table)
        file.write(text.encode(errors="replace"))
    note(f"Wrote {out}")
