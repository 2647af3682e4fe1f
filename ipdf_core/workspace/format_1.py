"""Reading format 1 as it lies. There, one header described a workspace and its only representation.

Further representations were whole workspaces under `views`, and embeddings were stored as the
sums of one component.
"""

from pathlib import Path
from typing import Any

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.frontend.features import Cepstra
from ipdf_core.workspace.blocks import statistics_path
from ipdf_core.workspace.files import map_array

VIEWS = "views"


def description(header: dict[str, Any]) -> dict[str, Any]:
    front_end = header.get("front_end")
    return {
        **header,
        "holds": "vectors" if header.get("kind") == "embeddings" else "statistics",
        "extractor": front_end and {"name": Cepstra.name, "settings": front_end},
        "for_tuning": True,  # only tuning added any
    }


def vectors(folder: Path, blocks: int) -> Array:
    """(n, D)."""
    paths = (statistics_path(folder, block, "sums") for block in range(blocks))
    return np.concatenate([np.array(map_array(path)[:, 0]) for path in paths])
