"""IPDF Lab. These names are its public interface; everything else may change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ipdf_core.common.version import __version__ as __version__

if TYPE_CHECKING:
    from ipdf_core.common.errors import InputError
    from ipdf_core.evaluation.costs import Cost
    from ipdf_core.evaluation.metrics import evaluate
    from ipdf_core.frontend.extractor import Extractor
    from ipdf_core.io.embeddings.scoring import score_embeddings
    from ipdf_core.io.models.mixtures import load_gmm
    from ipdf_core.io.tables.reading import Reading
    from ipdf_core.io.tables.review import reading_of
    from ipdf_core.library import compare, train
    from ipdf_core.models.gmm import GMM
    from ipdf_core.models.statistics import Statistics
    from ipdf_core.scoring.model import Model
    from ipdf_core.scoring.registering import register_comparison, register_scorer
    from ipdf_core.scoring.scorer import Scorer
    from ipdf_core.scoring.system import System
    from ipdf_core.study.study import Study
    from ipdf_core.verifier.verifier import Verifier
    from ipdf_core.workspace.extractors import register_extractor
    from ipdf_core.workspace.workspace import Workspace

__all__ = [
    "GMM",
    "Cost",
    "Extractor",
    "InputError",
    "Model",
    "Reading",
    "Scorer",
    "Statistics",
    "Study",
    "System",
    "Verifier",
    "Workspace",
    "compare",
    "evaluate",
    "load_gmm",
    "reading_of",
    "register_comparison",
    "register_extractor",
    "register_scorer",
    "score_embeddings",
    "train",
]

# Imported on first use, so that a command loads only the libraries that it needs.
_HOMES = {
    "Cost": "evaluation.costs",
    "Extractor": "frontend.extractor",
    "GMM": "models.gmm",
    "InputError": "common.errors",
    "Model": "scoring.model",
    "Reading": "io.tables.reading",
    "Scorer": "scoring.scorer",
    "Statistics": "models.statistics",
    "Study": "study.study",
    "System": "scoring.system",
    "Verifier": "verifier.verifier",
    "Workspace": "workspace.workspace",
    "compare": "library",
    "evaluate": "evaluation.metrics",
    "load_gmm": "io.models.mixtures",
    "reading_of": "io.tables.review",
    "register_comparison": "scoring.registering",
    "register_extractor": "workspace.extractors",
    "register_scorer": "scoring.registering",
    "score_embeddings": "io.embeddings.scoring",
    "train": "library",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
