"""The cost options, and the table of error rates that they govern."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ipdf_core.cli.console import print_json, print_table, warn
from ipdf_core.errors import InputError
from ipdf_core.evaluation.costs import DEFAULT_COST, PRESETS, Cost, as_cost

if TYPE_CHECKING:
    from ipdf_core.evaluation.trials import ScoredTrials

# Give each of these the default None.
CostOption = Annotated[
    str | None,
    typer.Option("--cost", help=f"A preset: {', '.join(PRESETS)}.", show_default=DEFAULT_COST),
]
PTargetOption = Annotated[
    float | None, typer.Option("--p-target", help="The prior of a target, instead of a preset.")
]
CMissOption = Annotated[
    float | None,
    typer.Option("--c-miss", help="The cost of a miss, with --p-target.", show_default="1"),
]
CFaOption = Annotated[
    float | None,
    typer.Option("--c-fa", help="The cost of a false alarm, with --p-target.", show_default="1"),
]


def chosen_cost(
    cost: str | None, p_target: float | None, c_miss: float | None, c_fa: float | None
) -> Cost:
    if p_target is None and c_miss is None and c_fa is None:
        return as_cost(cost or DEFAULT_COST)
    if cost is not None:
        raise InputError("Give either --cost or --p-target with --c-miss and --c-fa, not both.")
    if p_target is None:
        raise InputError("--c-miss and --c-fa need a prior. Add one, such as --p-target 0.01.")
    return Cost(p_target, 1.0 if c_miss is None else c_miss, 1.0 if c_fa is None else c_fa)


def print_results(results: Sequence["ScoredTrials"], cost: Cost, as_json: bool) -> None:
    """The table or the JSON, after warnings of scores that look reversed or trials that differ.

    Each result's own `warnings` are left to the caller.
    """
    from ipdf_core.evaluation.cautions import cautions
    from ipdf_core.evaluation.metrics import summarise
    from ipdf_core.export.summary import cost_note, summary_table
    from ipdf_core.export.tables import cells

    warn(cautions(results))
    if as_json:
        print_json([{"name": r.name, **asdict(summarise(r.curve, cost))} for r in results])
    else:
        table = summary_table(results, cost)
        print_table(list(table.columns), cells(table), cost_note(cost))
