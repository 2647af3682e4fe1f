"""One representation's utterances, with their labels and the model that was learnt on them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.models.statistics import RowSource
from ipdf_core.scoring.model import AnyModel
from ipdf_core.scoring.parameters import adjusted
from ipdf_core.scoring.supervectors import Supervectors
from ipdf_core.scoring.system import OWN, System

_MODELS_KEPT = 4

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Labelled:
    model: AnyModel  # at the full ranks that were trained
    utterances: pd.DataFrame  # id, speaker, session, split and conditions
    statistics: RowSource  # a row an utterance: Statistics or Vectors, as the model takes
    nuisance_rank: int | None = None  # how much of U a system uses unless it says otherwise
    frames: Callable[[Array], list[Array]] | None = None  # of rows, where they are kept
    representation: str = OWN
    _models: dict[Any, AnyModel] = field(default_factory=dict, init=False, repr=False)
    _memory: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def model_for(self, system: System) -> AnyModel:
        """The model at the system's relevance and ranks. The last few keep their fits."""
        if system.on not in (None, self.representation):
            raise ValueError(f"{system.text()} is not on {self.representation}")
        rank = self.nuisance_rank if system.nuisance_rank is None else system.nuisance_rank
        relevance = system.method.relevance if system.relevance is None else system.relevance
        key = (relevance, rank, system.speaker_rank)
        model = self._models.pop(key, None) or adjusted(self.model, *key)
        for stale in list(self._models)[: 1 - _MODELS_KEPT]:
            self._models.pop(stale, None)
        self._models[key] = model
        return model

    def supervectors(self, model: AnyModel, rows: Any) -> Supervectors:
        return model.supervectors(self.statistics[rows])

    def remembered(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """What is learnt from the training speakers is learnt once."""
        if key not in self._memory:
            self._memory[key] = compute()
        return self._memory[key]
