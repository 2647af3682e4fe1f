"""Systems named as "gm/nap/nap": a comparison between two compensations."""

from dataclasses import dataclass, replace

from ipdf_core.common.errors import InputError
from ipdf_core.common.plugins import IF_ABSENT, Registry
from ipdf_core.scoring.comparisons import COMPARISONS, POWER, Comparison, power
from ipdf_core.scoring.compensations import COMPENSATIONS, plainest
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.method import Card, Context, Method
from ipdf_core.scoring.operations import Operations, of_ipdf
from ipdf_core.scoring.parameters import Parameters
from ipdf_core.scoring.scorer import Scorer


@dataclass(frozen=True)
class Form:
    """A comparison as a system's name gives it: plain, length-normalised or inside an SVM."""

    comparison: str
    definition: Comparison
    cosine: bool = False
    svm: bool = False

    @property
    def formula(self) -> str:
        plain = self.definition.formula
        if self.svm:
            return rf"\sum_i \alpha_i C(z_i, y) + b,\quad C = {plain}"
        if self.cosine:
            return rf"\frac{{C(x, y)}}{{\sqrt{{C(x, x)\, C(y, y)}}}},\quad C = {plain}"
        return plain

    @property
    def sentence(self) -> str:
        if self.svm:
            return (
                "Trains a linear SVM for each enrolment, against other speakers, with "
                f"{self.comparison} as its kernel."
            )
        if self.cosine:
            return f"The {self.comparison} comparison, with both vectors scaled to unit length."
        return self.definition.sentence

    @property
    def title(self) -> str:
        kernel = f" by {self.comparison}" * (self.comparison != "kl-kernel")
        if self.svm or self.cosine:
            return ("support vectors" if self.svm else "angle") + kernel
        return self.definition.title


def forms_of(comparisons: dict[str, Comparison]) -> dict[str, Form]:
    named = comparisons.items()
    return {
        **{name: Form(name, each) for name, each in named},
        **{f"{name}-cosine": Form(name, each, cosine=True) for name, each in named},
        **{f"svm-{name}": Form(name, each, svm=True) for name, each in named},
    }


_PLAIN = COMPARISONS.built_in | {POWER: power()}
_FORMS = forms_of(_PLAIN)
_SHORT = {"svm": _FORMS["svm-kl-kernel"], "cosine": _FORMS["kl-kernel-cosine"]}
FORMS = Registry({name: _FORMS[name] for name in _PLAIN} | _SHORT | _FORMS)  # in a menu's order


class Product(Method):
    """`powers` are the a and b of the power comparison. No other reads them."""

    def __init__(
        self, comparison: str, enroll: str, test: str, powers: tuple[float, ...] = ()
    ) -> None:
        _check_names(comparison, enroll, test)
        self.name = f"{comparison}/{enroll}/{test}"
        self.comparison, self.enroll, self.test = comparison, enroll, test
        self.form = FORMS[comparison]
        self.takes_powers = self.form.comparison == POWER
        if self.takes_powers:
            self.form = replace(self.form, definition=power(*powers))
        self.plugins = (plugin,) if (plugin := self.form.definition.plugin) else ()
        if self.form.svm:
            _check_kernel(self.form, enroll, test)
        self.summable, self.needs_background = not self.form.svm, self.form.svm
        self.learns = self.form.svm or any(COMPENSATIONS[side].subspaces for side in (enroll, test))
        self.uses_speaker_subspace = any(
            "speaker" in COMPENSATIONS[side].subspaces for side in (enroll, test)
        )

    @property
    def cards(self) -> dict[str, Card]:
        sides = {side: COMPENSATIONS[side] for side in (self.enroll, self.test)}
        return {
            self.comparison: Card(self.form.formula, self.form.sentence, self.form.title),
            **{name: Card(c.formula, c.sentence, c.title) for name, c in sides.items()},
        }

    @property
    def plainest_name(self) -> str:
        sides = (plainest(side, self.form.definition) for side in (self.enroll, self.test))
        return "/".join([self.comparison, *sides])

    def ipdf(self, model: Parameters, ridge: float = 0.0) -> Ipdf:
        """The inner product; for an SVM, its kernel."""
        return Ipdf(model, self.form.definition, self.enroll, self.test, ridge, self.form.cosine)

    def operations(self, model: Parameters) -> Operations | None:
        if self.form.svm:  # it is trained by iteration
            return None
        return of_ipdf(model, self.form.definition, self.enroll, self.test, self.form.cosine)

    def build(self, context: Context) -> Scorer:
        ipdf = self.ipdf(context.model, context.ridge)
        if not self.form.svm:
            return ipdf
        if context.background is None or not len(context.background):
            raise InputError(f"{self.name} needs background utterances of other speakers.")
        from ipdf_core.scoring.svm import Svm  # scikit-learn is slow to load

        return Svm(ipdf, context.background)


def _check_names(comparison: str, enroll: str, test: str) -> None:
    if comparison not in FORMS:
        raise InputError(
            f"There is no comparison {comparison!r}. Choose from {', '.join(COMPARISONS)}, "
            f"{POWER} or svm, or a form such as gm-cosine or svm-gm. {IF_ABSENT}"
        )
    for side in (enroll, test):
        if side not in COMPENSATIONS:
            raise InputError(
                f"There is no compensation {side!r}. Choose from {', '.join(COMPENSATIONS)}."
            )


def _check_kernel(form: Form, enroll: str, test: str) -> None:
    if not form.definition.is_kernel:
        kernels = ", ".join(key for key, value in COMPARISONS.items() if value.is_kernel)
        raise InputError(
            f"An SVM needs a kernel, and {form.comparison} is not one: it weights its two sides "
            f"differently, so its matrix can have negative eigenvalues. Choose from {kernels}, "
            f"or {POWER} with a equal to b."
        )
    if enroll != test:
        raise InputError(
            f"An SVM needs a kernel, and {enroll} against {test} is not symmetric. "
            "Use the same compensation on both sides."
        )
