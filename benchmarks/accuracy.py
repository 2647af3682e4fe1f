"""Whether the defaults still reach the documented error rate on the whole corpus.

python -m benchmarks.accuracy MANIFEST

MANIFEST is that of the 11 hours of LibriSpeech. This takes about 3 minutes of processor time.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ipdf_core import train

TRIALS, MOST_EER = (5219, 262_421), 0.0365  # what is documented as 3.6%


def main(manifest):
    with TemporaryDirectory() as scratch:
        result = train(manifest, Path(scratch, "workspace")).run("gm/nap/nap")
    trials, eer = (len(result.targets), len(result.nontargets)), result.curve.eer
    print(f"gm/nap/nap: EER {eer:.2%} on {trials[0]:,} targets and {trials[1]:,} non-targets")
    if trials != TRIALS or eer > MOST_EER:
        sys.exit(f"Expected at most {MOST_EER:.2%} on {TRIALS[0]:,} and {TRIALS[1]:,}.")


if __name__ == "__main__":
    main(sys.argv[1])
