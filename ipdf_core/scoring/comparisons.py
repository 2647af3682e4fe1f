"""The comparisons: each is a sum of `d_x * weight * d_y` over components and dimensions."""

from collections.abc import Callable
from dataclasses import dataclass

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.plugins import Plugin, Registry
from ipdf_core.scoring.parameters import Parameters

POWER = "power"  # the comparison whose two powers are settings of the system
USUAL_POWER, MOST_POWER = 0.5, 2.0


@dataclass(frozen=True)
class Metric:
    """The squared metric `lambda^power * diagonal` of one utterance."""

    power: float
    diagonal: Callable[[Parameters], Array]  # (C, D)


@dataclass(frozen=True)
class Comparison:
    """The weight is `diagonal` times the mean of `lambda_x^a lambda_y^b` over `powers`."""

    powers: tuple[tuple[float, float], ...]
    diagonal: Callable[[Parameters], Array]  # (C, D)
    formula: str  # LaTeX
    sentence: str
    title: str = ""  # a plain name, to stand beside its code
    plugin: Plugin | None = None

    @property
    def metric(self) -> Metric:
        """What the weight becomes when an utterance meets itself."""
        return Metric(sum(self.powers[0]), self.diagonal)

    @property
    def is_kernel(self) -> bool:
        """True where both sides are scaled alike, which makes the product positive definite."""
        return all(left == right for left, right in self.powers)


def _precision(model: Parameters) -> Array:
    return 1 / model.reference.variances


def _weighted_precision(model: Parameters) -> Array:
    return model.reference.weights[:, None] / model.reference.variances


def _glds(model: Parameters) -> Array:
    if model.glds_diagonal is None:
        return 1 / (model.reference.weights.clip(1e-10)[:, None] * model.reference.variances)
    return 1 / model.glds_diagonal


def _gaussian(model: Parameters) -> Array:
    return 1 / _learnt(model.gaussian_diagonal, "gaussian")


def _fisher(model: Parameters) -> Array:
    return 1 / (model.reference.variances**2 * _learnt(model.fisher_diagonal, "fisher"))


def _learnt(diagonal: Array | None, name: str) -> Array:
    if diagonal is None:
        raise InputError(f"The {name} comparison needs a model with {name}_diagonal.")
    return diagonal


def power(a: float = USUAL_POWER, b: float = USUAL_POWER) -> Comparison:
    """The weight `lambda_x^a lambda_y^b w^(1 - a - b) / S`: a plane that holds four of the rest."""
    rest = 1 - a - b

    def diagonal(model: Parameters) -> Array:
        return model.reference.weights.clip(1e-10)[:, None] ** rest / model.reference.variances

    return Comparison(
        ((a, b),),
        diagonal,
        rf"\sum_c \lambda_{{x,c}}^{{{a:g}}}\, \lambda_{{y,c}}^{{{b:g}}}\, "
        rf"w_c^{{{round(rest, 9) + 0:g}}}\; d_{{x,c}}^\top \Sigma_c^{{-1}} d_{{y,c}}",
        f"Weights each component by the enrolment's use of it to the power {a:g}, and the test's "
        f"to the power {b:g}. The UBM's weight makes up the rest.",
        title=f"powers {a:g} and {b:g}",
    )


UBM_METRIC = Metric(0, _weighted_precision)
UTTERANCE_METRIC = Metric(1, _precision)

_PAPERS = {
    "kl": Comparison(
        ((1, 0), (0, 1)),
        _precision,
        r"\sum_c \frac{\lambda_{x,c} + \lambda_{y,c}}{2}\, d_{x,c}^\top \Sigma_c^{-1} d_{y,c}",
        "Weights each component by the average of how much the two utterances use it.",
        title="KL divergence",
    ),
    "gm": Comparison(
        ((0.5, 0.5),),
        _precision,
        r"\sum_c \sqrt{\lambda_{x,c} \lambda_{y,c}}\; d_{x,c}^\top \Sigma_c^{-1} d_{y,c}",
        "Weights each component by the geometric mean, so it counts only if both use it.",
        title="geometric mean",
    ),
    "q": Comparison(
        ((0, 1),),
        _precision,
        r"\sum_c \lambda_{y,c}\, d_{x,c}^\top \Sigma_c^{-1} d_{y,c}",
        "Weights each component by the test utterance alone: JFA's linear scoring.",
        title="linear scoring",
    ),
    "kl-kernel": Comparison(
        ((0, 0),),
        _weighted_precision,
        r"\sum_c w_c\, d_{x,c}^\top \Sigma_c^{-1} d_{y,c}",
        "Uses the UBM's weights, whatever was said: the usual supervector kernel.",
        title="supervector kernel",
    ),
    "glds": Comparison(
        ((1, 1),),
        _glds,
        r"\sum_c \lambda_{x,c} \lambda_{y,c}\, d_{x,c}^\top \Gamma_c^{-1} d_{y,c}",
        "Compares average expansions of the frames, scaled by their second moment.",
        title="sequence kernel",
    ),
    "gaussian": Comparison(
        ((0, 0),),
        _gaussian,
        r"\sum_c d_{x,c}^\top \Upsilon_c^{-1} d_{y,c}",
        "Scales each coordinate by how much it varies over the training utterances.",
        title="Gaussian kernel",
    ),
    "fisher": Comparison(
        ((1, 1),),
        _fisher,
        r"\sum_c \lambda_{x,c} \lambda_{y,c}\, d_{x,c}^\top \Sigma_c^{-1} \Phi_c^{-1} "
        r"\Sigma_c^{-1} d_{y,c}",
        "Compares whitened gradients of the UBM's log-likelihood: the Fisher kernel.",
        title="Fisher kernel",
    ),
}
COMPARISONS = Registry(_PAPERS)
