"""The names of systems, and the methods that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass

from ipdf_core.common.errors import InputError
from ipdf_core.common.plugins import IF_ABSENT, Plugin, Registry
from ipdf_core.scoring import embeddings, likelihood_ratio
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.fusions import SavedFusion, SumAcross
from ipdf_core.scoring.ipdf import Ipdf, MixtureWeights, Sum
from ipdf_core.scoring.method import Card, Context, Method
from ipdf_core.scoring.operations import Operations, of_plda, of_weights
from ipdf_core.scoring.parameters import Parameters
from ipdf_core.scoring.products import Product
from ipdf_core.scoring.scorer import Scorer

FOR_EMBEDDINGS = ("cosine/nap/nap", "cosine/none/none", "plda")  # in place of Table 1


@dataclass(eq=False)
class Named(Method):
    """A method with a name of one word."""

    name: str
    make: Callable[[Context], Scorer]
    formula: str  # LaTeX
    sentence: str
    relevance: float | None = None
    summable: bool = False
    plain_name: str = ""
    count: Callable[[Parameters], Operations | None] | None = None
    plugins: tuple[Plugin, ...] = ()

    @property
    def cards(self) -> dict[str, Card]:
        return {self.name: Card(self.formula, self.sentence, self.plain_name)}

    def operations(self, model: Parameters) -> Operations | None:
        return self.count(model) if self.count else None

    def build(self, context: Context) -> Scorer:
        return self.make(context)


_METHODS = (
    Named(
        "weights",
        lambda context: MixtureWeights(context.model.reference),
        r"4 \sum_c (\sqrt{\lambda_{x,c}} - \sqrt{w_c}) (\sqrt{\lambda_{y,c}} - \sqrt{w_c})",
        "Compares only how much each utterance uses each component, and not the means.",
        plain_name="mixture weights alone",
        summable=True,
        count=of_weights,
    ),
    Named(
        "gmm-ubm",
        likelihood_ratio.build,
        r"\frac1T \sum_t \log \frac{p(y_t \mid m + d_x)}{p(y_t \mid m)}",
        "The classic baseline: how much better the adapted GMM fits the test frames than the UBM.",
        plain_name="frame by frame",
        relevance=likelihood_ratio.RELEVANCE,
    ),
    Named(
        "ivector-cosine",
        embeddings.ivector_cosine,
        r"\cos(i_x, i_y),\quad d \approx T i",
        "Reduces each supervector to an i-vector, and takes the cosine of the two.",
        plain_name="i-vectors by angle",
        relevance=0.0,
    ),
    Named(
        "ivector-plda",
        embeddings.ivector_plda,
        r"\log \frac{p(i_x, i_y \mid \text{one speaker})}{p(i_x)\, p(i_y)},\quad d \approx T i",
        "Scores i-vectors with Gaussian models of how speakers and sessions vary.",
        plain_name="i-vectors by a speaker model",
        relevance=0.0,
    ),
    Named(
        "plda",
        embeddings.plda,
        r"\log \frac{p(x, y \mid \text{one speaker})}{p(x)\, p(y)}",
        "Scores embeddings with Gaussian models of how speakers and sessions vary.",
        plain_name="vectors by a speaker model",
        count=of_plda,
    ),
    SavedFusion(),
)
# Systems that are not a comparison between two compensations.
SCORERS = Registry[Method]({method.name: method for method in _METHODS})


def plugged_in() -> list[str]:
    """A system for each method from --plugin, which joins a command's default systems."""
    names = [*(f"{name}/nap/nap" for name in COMPARISONS.added), *SCORERS.added]
    return [name for name in names if parse_method(name).plugins[0].source]


def parse_method(name: str, powers: tuple[float, ...] = ()) -> Method:
    """From "gm/nap/nap", a name in SCORERS, or a sum such as "gm/nap/nap+weights"."""
    if not isinstance(name, str):
        raise InputError(f'A system is named by text, such as "gm/nap/nap", not by {name!r}.')
    words = [term.partition("@") for term in "".join(name.lower().split()).split("+")]
    terms = [
        SCORERS[word] if "/" not in word and word in SCORERS else parse_product(word, powers)
        for word, _, _ in words
    ]
    if any(places := [on for _, _, on in words]):
        return SumAcross(list(zip(terms, places, strict=True)))
    return Sum(terms) if len(terms) > 1 else terms[0]


def parse_product(name: str, powers: tuple[float, ...] = ()) -> Product:
    parts = [part.strip() for part in name.lower().split("/")]
    if len(parts) != 3:
        raise InputError(
            f"There is no system {name!r}. Name a comparison, an enrolment compensation and a "
            f"test compensation, as in gm/nap/nap, or one of {', '.join(SCORERS)}. "
            f"{IF_ABSENT}"
        )
    comparison, enroll, test = parts
    return Product(comparison, enroll, test, powers)


def build_ipdf(name: str, model: Parameters, ridge: float = 0.0) -> Ipdf:
    return parse_product(name).ipdf(model, ridge)
