"""A researcher's own comparisons and scorers, checked so that their faults are named as theirs."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.plugins import Plugin, blaming, check_name, checked
from ipdf_core.scoring.catalogue import SCORERS, Named
from ipdf_core.scoring.comparisons import COMPARISONS, MOST_POWER, Comparison
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.method import Context
from ipdf_core.scoring.parameters import Parameters
from ipdf_core.scoring.products import FORMS, forms_of
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.supervectors import Supervectors

_TITLE = "plug-in"


def register_comparison(
    name: str,
    powers: Sequence[float] | Sequence[Sequence[float]],
    diagonal: Callable[[Any], Array],
    *,
    title: str = _TITLE,
    sentence: str = "A comparison from a plug-in.",
    formula: str = "",
) -> None:
    """Add a comparison, which weights `d_x * d_y` by `lambda_x^a lambda_y^b diagonal(model)`.

    `powers` is (a, b), each from 0 to 2, or several such pairs with one sum, whose weights are
    averaged. `diagonal` is given the `Model`, and returns (C, D) numbers, none negative.

        register_comparison("flat", (0.5, 0.5), lambda model: np.ones(model.shape))
        workspace.run("flat/nap/nap")

    It then works with every compensation, and has the forms `flat-cosine` and, if a = b,
    `svm-flat`. `title`, `sentence` and the LaTeX `formula` explain it in the dashboard.
    """
    others = {key for key, form in FORMS.items() if form.comparison != name}
    for key in (name, f"{name}-cosine", f"svm-{name}"):
        check_name(key, {*FORMS.built_in, *others, *SCORERS, *COMPENSATIONS})
    with blaming(name):
        pairs = _pairs(powers)
        if not callable(diagonal):
            raise InputError("Its diagonal must be a function of the model.")
    comparison = Comparison(
        pairs,
        partial(_diagonal, name, diagonal),
        str(formula or _formula(pairs)),
        str(sentence),
        str(title),
        Plugin(name, (pairs, diagonal)),
    )
    COMPARISONS.added[name] = comparison
    FORMS.added.update(forms_of({name: comparison}))


def register_scorer(
    name: str,
    scorer: Callable[..., Scorer],
    *,
    title: str = _TITLE,
    sentence: str = "A scorer from a plug-in.",
    formula: str = r"\operatorname{left}(x)^\top \operatorname{right}(y)",
) -> None:
    """Add a system with a name of one word, which works with every normalisation.

    `scorer` is a subclass of `Scorer`, or a function that makes one. If it needs an argument, it is
    given the `Model`. `title`, `sentence` and the LaTeX `formula` explain it in the dashboard.

        class Signs(Scorer):
            def left(self, enroll):
                return np.sign(enroll.flat)

        register_scorer("signs", Signs)
        workspace.run("signs,norm=s")
    """
    check_name(name, {*FORMS, *SCORERS.built_in, *COMPENSATIONS})
    if not callable(scorer) or (isinstance(scorer, type) and not issubclass(scorer, Scorer)):
        raise InputError(
            f"The plug-in {name}: Give a subclass of Scorer, or a function that makes one."
        )
    SCORERS.added[name] = Named(
        name,
        partial(_Checked, name, scorer),
        str(formula),
        str(sentence),
        summable=isinstance(scorer, type) and _is_dot(scorer),
        plain_name=str(title),
        plugins=(Plugin(name, scorer),),
    )


def _pairs(powers: Any) -> tuple[tuple[float, float], ...]:
    try:
        pairs = np.atleast_2d(np.array(powers, float))
    except (TypeError, ValueError):
        pairs = np.empty(0)
    fits = pairs.size and pairs.shape[1:] == (2,) and ((pairs >= 0) & (pairs <= MOST_POWER)).all()
    if not fits or np.ptp(pairs.sum(axis=1)) > 1e-9:
        raise InputError(
            f"Its powers are {powers!r}. Give two numbers from 0 to {MOST_POWER:g}, or several "
            "such pairs with the same sum."
        )
    return tuple((a, b) for a, b in pairs.tolist())


def _formula(pairs: Sequence[tuple[float, float]]) -> str:
    weight = " + ".join(rf"\lambda_{{x,c}}^{{{a:g}}} \lambda_{{y,c}}^{{{b:g}}}" for a, b in pairs)
    weight = rf"\frac{{{weight}}}{{{len(pairs)}}}" if pairs[1:] else weight
    return rf"\sum_c {weight}\, d_{{x,c}}^\top \operatorname{{diagonal}}_c\, d_{{y,c}}"


def _diagonal(name: str, diagonal: Callable[[Any], Array], model: Parameters) -> Array:
    with blaming(name):
        values = checked(diagonal(model), "Its diagonal", model.shape)
        if (values < 0).any() or not values.any():
            raise InputError("Its diagonal must hold some positive numbers, and no negative ones.")
    return values


def _is_dot(kind: type[Scorer]) -> bool:
    return kind.product is Scorer.product


class _Checked(Scorer):
    def __init__(self, name: str, make: Callable[..., Scorer], context: Context) -> None:
        self._name = name
        with blaming(name):
            parameters = inspect.signature(make).parameters.values()
            needs = any(p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in parameters)
            self._scorer = make(context.model) if needs else make()
            if not isinstance(self._scorer, Scorer):
                raise InputError(f"It makes a {type(self._scorer).__name__}, and not a Scorer.")
        self.symmetric = self._scorer.symmetric
        self._is_dot = _is_dot(type(self._scorer))
        self._widths: dict[str, int] = {}

    def left(self, enroll: Supervectors) -> Array:
        return self._rows("left", enroll)

    def right(self, test: Supervectors) -> Array:
        return self._rows("right", test)

    def product(self, left: Array, right: Array) -> Array:
        if self._is_dot:
            return super().product(left, right)
        with blaming(self._name):
            scores = self._scorer.product(left, right)
            return checked(scores, "Its product", (len(left), len(right)))

    def pairs(self, left: Array, right: Array, rows: Array, columns: Array) -> Array:
        if self._is_dot:
            return super().pairs(left, right, rows, columns)
        return self.product(left, right)[rows, columns]

    def _rows(self, side: str, batch: Supervectors) -> Array:
        if not len(batch):  # only the width is wanted, and few people's code copes with no rows
            shape = batch.offsets.shape[1:]
            offsets = np.random.default_rng(0).standard_normal((1, *shape), np.float32)
            weights = np.full((1, shape[0]), 1 / shape[0], np.float32)
            return self._rows(side, Supervectors(offsets, weights, np.full(1, 100.0)))[:0]
        # Other systems share these arrays, so it gets copies that it may change.
        own = Supervectors(batch.offsets.copy(), batch.weights.copy(), batch.frames.copy())
        alike = "both" if self._is_dot else side  # which rows must have one width
        with blaming(self._name):
            found = getattr(self._scorer, side)(own)
            rows = checked(found, f"Its {side}", (len(batch), self._widths.get(alike)))
        self._widths[alike] = rows.shape[1]
        return rows
