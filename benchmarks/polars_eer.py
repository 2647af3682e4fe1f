"""The script that a researcher would write in place of `ipdf eval`: join, sort, read off the EER.

python benchmarks/polars_eer.py SCORES KEY
"""

import json
import sys

import numpy as np
import polars as pl


def scan(path: str, last: str) -> pl.LazyFrame:
    return pl.scan_csv(path, separator=" ", has_header=False, new_columns=["enroll", "test", last])


trials = (
    scan(sys.argv[1], "score")
    .join(scan(sys.argv[2], "label"), on=["enroll", "test"])
    .select("score", target=pl.col("label") == "target")
    .collect()
)
target = trials.sort("score")["target"].to_numpy()
miss = np.cumsum(target) / target.sum()
false_alarm = 1 - np.cumsum(~target) / (~target).sum()
at = np.argmin(np.abs(miss - false_alarm))
print(json.dumps([{"eer": (miss[at] + false_alarm[at]) / 2}]))
