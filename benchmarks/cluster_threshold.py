"""Where clustering should stop, judged on held-out training speakers only.

python -m benchmarks.cluster_threshold WORKSPACE
"""

import sys

import pandas as pd

from ipdf_core.lessons.samples import sample_rows
from ipdf_core.scoring.trials.folds import folds
from ipdf_core.verifier.clustering import agreement, grow
from ipdf_core.verifier.ratios.plain import plain_calibration
from ipdf_core.verifier.verifier import Verifier
from ipdf_core.workspace.workspace import Workspace

workspace = Workspace.open(sys.argv[1])
results = []
for fold in folds(workspace.own):
    verifier = Verifier(fold, plain_calibration(workspace.own))
    for speakers in (5, 20, 80):
        for seed in range(3):
            rows = sample_rows(fold.utterances, speakers, 16, seed)
            tree = grow(verifier, verifier.of_rows(rows))
            labels = list(fold.utterances["speaker"].iloc[rows])
            for caution in (0, 0.25, 0.5, 0.75, 1):
                found = agreement(tree.cut(tree.likely_speakers(caution)), labels)
                results.append((caution, speakers, (found.purity * found.coverage) ** 0.5))

table = pd.DataFrame(results, columns=["caution", "speakers", "quality"])
print("The geometric mean of purity and coverage")
print(table.pivot_table("quality", "caution", "speakers", margins=True).drop("All").round(3))
