"""The cost options."""

from collections.abc import Sequence
from typing import Annotated

import typer

from ipdf_core.cli.parsing import listed
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.costs import DEFAULT_COST, PRESETS, Cost, as_cost

# Give each of these the default None.
CostOption = Annotated[
    list[str] | None,
    typer.Option(
        "--cost",
        help=f"A preset: {', '.join(PRESETS)}. Repeat it for a row each.",
        show_default=DEFAULT_COST,
    ),
]
PTargetOption = Annotated[
    str | None,
    typer.Option(
        "--p-target",
        help="The prior of a target, instead of a preset. Several, as in 0.01,0.005, are averaged.",
    ),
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
    presets: Sequence[str] | None,
    p_target: str | float | None,
    c_miss: float | None,
    c_fa: float | None,
) -> list[Cost]:
    """Empty where no option is given."""
    if p_target is None and c_miss is None and c_fa is None:
        return [as_cost(name) for name in listed(presets)]
    if presets:
        raise InputError("Give either --cost or --p-target with --c-miss and --c-fa, not both.")
    if p_target is None:
        raise InputError("--c-miss and --c-fa need a prior. Add one, such as --p-target 0.01.")
    miss, false_alarm = (1.0 if cost is None else cost for cost in (c_miss, c_fa))
    return [Cost(_priors(str(p_target)), miss, false_alarm)]


def _priors(text: str) -> float | tuple[float, ...]:
    try:
        first, *others = map(float, listed([text]))
    except ValueError as error:
        raise InputError(f"--p-target is {text!r}. Give fractions, as in 0.01,0.005.") from error
    return (first, *others) if others else first
