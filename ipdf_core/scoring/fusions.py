"""Weighted sums of whole systems. They span representations, so a workspace runs them."""

from collections.abc import Sequence

from ipdf_core.common.errors import InputError
from ipdf_core.scoring.ipdf import MAX_TERMS
from ipdf_core.scoring.method import Card, Context, Method, needs_workspace
from ipdf_core.scoring.scorer import Scorer


class Fusion(Method):
    def build(self, context: Context) -> Scorer:
        raise needs_workspace(self.name)


class SavedFusion(Fusion):
    name = "tuned"
    normalised_already = True

    @property
    def cards(self) -> dict[str, Card]:
        words = "The fusion that ipdf tune chose on training speakers, with its own normalisation."
        return {self.name: Card(r"b + \sum_k \beta_k s_k", words, "the tuned fusion")}


class SumAcross(Fusion):
    """Such as "gm/nap/nap+plda@network". A term without a representation is on the system's."""

    def __init__(self, terms: Sequence[tuple[Method, str]]) -> None:
        if not 2 <= len(terms) <= MAX_TERMS or any(isinstance(term, Fusion) for term, _ in terms):
            raise InputError(
                f"@ is for a sum of 2 to {MAX_TERMS} systems other than tuned, as in "
                "gm/nap/nap+cosine/nap/nap@network. For one system, write "
                "cosine/nap/nap,on=network."
            )
        self.terms = terms
        self.name = "+".join(f"{term.name}@{on}" if on else term.name for term, on in terms)
        self.takes_powers = any(term.takes_powers for term, _ in terms)
        self.plugins = tuple(plugin for term, _ in terms for plugin in term.plugins)

    @property
    def cards(self) -> dict[str, Card]:
        words = "Adds the systems' normalised scores, with weights learnt on training speakers."
        own = {title: card for term, _ in self.terms for title, card in term.cards.items()}
        return {**own, "sum": Card(r"\sum_k \beta_k s_k", words, "added up")}
