"""The demos' results that come with IPDF Lab, so that nobody waits for them to be computed."""

import gzip
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.workspace.files import read_json, write_json

_VERSION = 1
_HEADER, _SCORES, _SUMMARIES = "results.json", "scores.parquet", "summaries.json.gz"


@dataclass(frozen=True, eq=False)
class Shipped:
    """Under the keys of `ScoreStore`, less the code's version, which the header gives once."""

    scores: Mapping[str, Array] = field(default_factory=dict)  # (n_trials,) each, of one length
    summaries: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def open(cls, folder: Path, code: str) -> "Shipped":
        """Empty if the code has been edited since, which might give other results."""
        if read_json(folder / _HEADER) != {"version": _VERSION, "code": code}:
            return cls()
        scores = pd.read_parquet(folder / _SCORES)
        summaries = json.loads(gzip.decompress((folder / _SUMMARIES).read_bytes()))
        return cls({str(key): column.to_numpy() for key, column in scores.items()}, summaries)

    def write(self, folder: Path, code: str) -> None:
        """Scores are computed in float32, so they lose nothing that another machine would keep."""
        write_json(folder / _HEADER, {"version": _VERSION, "code": code})
        small = {"compression": "zstd", "use_dictionary": False, "use_byte_stream_split": True}
        pd.DataFrame(self.scores, dtype=np.float32).to_parquet(folder / _SCORES, **small)
        text = json.dumps(self.summaries, sort_keys=True)
        (folder / _SUMMARIES).write_bytes(gzip.compress(text.encode(), mtime=0))
