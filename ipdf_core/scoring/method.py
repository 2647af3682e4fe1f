"""What a system's name stands for, and what it may draw on to become a scorer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.plugins import Plugin
from ipdf_core.models.statistics import ChosenRows
from ipdf_core.scoring.operations import Operations
from ipdf_core.scoring.parameters import Parameters
from ipdf_core.scoring.scorer import Scorer
from ipdf_core.scoring.supervectors import Supervectors


@dataclass(frozen=True)
class Card:
    """How a choice is explained."""

    formula: str  # LaTeX
    sentence: str
    title: str = ""  # a plain name, to stand beside its code


@dataclass(frozen=True, eq=False)
class Labelled:
    """Utterances with their speakers, such as a training set or a cohort."""

    data: ChosenRows
    speakers: Array  # (n,) codes

    def __getitem__(self, chosen: Array) -> "Labelled":
        return Labelled(replace(self.data, rows=self.data.rows[chosen]), self.speakers[chosen])


@dataclass(frozen=True, eq=False)
class Context:
    model: Parameters  # at the system's relevance and ranks
    ridge: float = 0.0
    background: Supervectors | None = None  # other speakers, where the method `needs_background`
    # A model alone has neither the training speakers, nor weights (terms,) that are fitted on them.
    training: Labelled | None = None
    weights: Callable[[Sequence["Method"]], Array] | None = None

    def training_for(self, name: str) -> Labelled:
        if self.training is None:
            raise needs_workspace(name)
        return self.training


class Method(ABC):
    """A system's name, parsed."""

    name: str
    relevance: float | None = None  # where it has a usual value of its own
    summable: bool = False  # it is an inner product, so it may be a term of a sum
    needs_background: bool = False
    learns: bool = True  # from the training speakers, beyond any UBM
    uses_speaker_subspace: bool = False
    takes_powers: bool = False  # the settings a and b
    plugins: tuple[Plugin, ...] = ()
    normalised_already: bool = False  # so the system's normalisation is not used

    @abstractmethod
    def build(self, context: Context) -> Scorer: ...

    @property
    @abstractmethod
    def cards(self) -> dict[str, Card]:
        """Each of its choices, by its code."""

    def operations(self, model: Parameters) -> Operations | None:
        """Those of compensation and inner product; None where shapes do not tell them."""
        return None

    @property
    def plainest_name(self) -> str:
        """One name for all that give the same scores, such as gm/fa/fa and gm/matched/fa."""
        return self.name

    @property
    def version(self) -> str | None:
        """A digest of the plug-ins in it: "" without any, and None where it cannot be known."""
        versions = [plugin.version for plugin in self.plugins]
        return None if None in versions else "+".join(map(str, versions))

    @property
    def title(self) -> str:
        """Its name in plain words."""
        return ", ".join(card.title for card in self.cards.values() if card.title)


def needs_workspace(name: str) -> InputError:
    return InputError(f"{name} needs a workspace: use Workspace.run, or ipdf score.")
