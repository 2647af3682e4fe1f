"""The cost options."""

from typing import Annotated

from cyclopts import Parameter

from ipdf_core.cli.options import Commas, option_group
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.costs import DEFAULT_COST, PRESETS, Cost, as_cost

_PRESET = f"A preset: {', '.join(PRESETS)}. Repeat it for a row each. [default: {DEFAULT_COST}]"


@option_group("Costs")
class CostOptions:
    """Presets, or a prior with its costs.

    Attributes:
        p_target: The prior of a target, instead of a preset. Several, as in 0.01,0.005, are
            averaged.
        c_miss: The cost of a miss, with --p-target. [default: 1]
        c_fa: The cost of a false alarm, with --p-target. [default: 1]
    """

    cost: Annotated[Commas, Parameter(help=_PRESET)] = ()
    p_target: str | None = None
    c_miss: float | None = None
    c_fa: float | None = None

    def chosen(self) -> list[Cost]:
        """Empty where no option is given."""
        if self.p_target is None and self.c_miss is None and self.c_fa is None:
            return [as_cost(name) for name in self.cost]
        if self.cost:
            raise InputError("Give either --cost or --p-target with --c-miss and --c-fa, not both.")
        if self.p_target is None:
            raise InputError("--c-miss and --c-fa need a prior. Add one, such as --p-target 0.01.")
        miss, false_alarm = (1.0 if cost is None else cost for cost in (self.c_miss, self.c_fa))
        return [Cost(_priors(self.p_target), miss, false_alarm)]


def _priors(text: str) -> float | tuple[float, ...]:
    try:
        first, *others = dict.fromkeys(float(part) for part in text.split(",") if part.strip())
    except ValueError as error:
        raise InputError(f"--p-target is {text!r}. Give fractions, as in 0.01,0.005.") from error
    return (first, *others) if others else first
