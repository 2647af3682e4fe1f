"""The names of systems, and the scorers that they stand for."""

from dataclasses import dataclass

from ipdf_core.errors import InputError
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.ipdf import Ipdf
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.sums import MixtureWeights
from ipdf_core.scoring.supervectors import Supervectors


@dataclass(frozen=True)
class Form:
    """A comparison as a system's name gives it: plain, length-normalised or inside an SVM."""

    comparison: str
    cosine: bool = False
    svm: bool = False

    @property
    def formula(self) -> str:
        plain = COMPARISONS[self.comparison].formula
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
        return COMPARISONS[self.comparison].sentence


FORMS = {
    **{name: Form(name) for name in COMPARISONS},
    "svm": Form("kl-kernel", svm=True),
    "cosine": Form("kl-kernel", cosine=True),
    **{f"{name}-cosine": Form(name, cosine=True) for name in COMPARISONS},
    **{f"svm-{name}": Form(name, svm=True) for name in COMPARISONS},
}


# Systems that are not a comparison between two compensations: each one's formula and sentence.
OTHERS = {
    "weights": (
        r"4 \sum_c (\sqrt{\lambda_{x,c}} - \sqrt{w_c}) (\sqrt{\lambda_{y,c}} - \sqrt{w_c})",
        "Compares only how much each utterance uses each component, and not the means.",
    ),
    "gmm-ubm": (
        r"\frac1T \sum_t \log \frac{p(y_t \mid m + d_x)}{p(y_t \mid m)}",
        "The classic baseline: how much better the adapted GMM fits the test frames than the UBM.",
    ),
    "ivector-cosine": (
        r"\cos(i_x, i_y),\quad d \approx T i",
        "Reduces each supervector to an i-vector, and takes the cosine of the two.",
    ),
    "ivector-plda": (
        r"\log \frac{p(i_x, i_y \mid \text{one speaker})}{p(i_x)\, p(i_y)},\quad d \approx T i",
        "Scores i-vectors with Gaussian models of how speakers and sessions vary.",
    ),
    "plda": (
        r"\log \frac{p(x, y \mid \text{one speaker})}{p(x)\, p(y)}",
        "Scores imported embeddings with Gaussian models of how speakers and sessions vary.",
    ),
    "tuned": (
        r"b + \sum_k \beta_k s_k",
        "The fusion that ipdf tune chose on training speakers, with its own normalisation.",
    ),
}
FOR_EMBEDDINGS = ("cosine/nap/nap", "cosine/none/none", "plda")  # in place of Table 1
MAX_TERMS = 6


def terms_of(name: str) -> list[str]:
    """The terms of a sum such as "gm/nap/nap+weights", each checked; or just the one name."""
    terms = name.split("+")
    if len(terms) > MAX_TERMS:
        raise InputError(f"A sum can have at most {MAX_TERMS} terms.")
    for term in terms:
        summable = term == "weights" if term in OTHERS else not parse_name(term)[0].svm
        if len(terms) > 1 and not summable:
            raise InputError(
                f"{term} cannot be a term of a sum: only inner products can. To combine any "
                "systems, fuse them on the Scores page."
            )
    return terms


def uses_speaker_subspace(name: str) -> bool:
    sides = [side for term in terms_of(name) if term not in OTHERS for side in parse_name(term)[1:]]
    return any("speaker" in COMPENSATIONS[side].subspaces for side in sides)


def parse_name(name: str) -> tuple[Form, str, str]:
    """The form, and the enrolment and test compensations, of a name such as "gm/nap/nap"."""
    parts = [part.strip() for part in name.lower().split("/")]
    if len(parts) != 3:
        raise InputError(
            f"There is no system {name!r}. Name a comparison, an enrolment compensation and a "
            f"test compensation, as in gm/nap/nap, or one of {', '.join(OTHERS)}."
        )
    comparison, enroll, test = parts
    if comparison not in FORMS:
        raise InputError(
            f"There is no comparison {comparison!r}. Choose from {', '.join(COMPARISONS)} or "
            "svm, or a form such as gm-cosine or svm-gm."
        )
    for side in (enroll, test):
        if side not in COMPENSATIONS:
            raise InputError(
                f"There is no compensation {side!r}. Choose from {', '.join(COMPENSATIONS)}."
            )
    form = FORMS[comparison]
    if form.svm and not COMPARISONS[form.comparison].is_kernel:
        kernels = ", ".join(key for key, value in COMPARISONS.items() if value.is_kernel)
        raise InputError(
            f"An SVM needs a kernel, and {form.comparison} is not one: it weights its two sides "
            f"differently, so its matrix can have negative eigenvalues. Choose from {kernels}."
        )
    if form.svm and enroll != test:
        raise InputError(
            f"An SVM needs a kernel, and {enroll} against {test} is not symmetric. "
            "Use the same compensation on both sides."
        )
    return form, enroll, test


def build_ipdf(name: str, model: Model, ridge: float = 0.0) -> Ipdf:
    """The system's inner product; for an SVM, its kernel."""
    form, enroll, test = parse_name(name)
    return Ipdf(model, COMPARISONS[form.comparison], enroll, test, ridge, form.cosine)


def build_scorer(
    name: str, model: Model, ridge: float = 0.0, background: Supervectors | None = None
) -> Scorer:
    if name == "weights":
        return MixtureWeights(model.ubm)
    if name in OTHERS or "+" in name:
        raise InputError(f"{name} needs a workspace: ipdf score WORKSPACE --system {name}")
    ipdf = build_ipdf(name, model, ridge)
    if not parse_name(name)[0].svm:
        return ipdf
    if background is None or not len(background):
        raise InputError(f"{name} needs background utterances of other speakers.")
    from ipdf_core.scoring.svm import Svm

    return Svm(ipdf, background)
