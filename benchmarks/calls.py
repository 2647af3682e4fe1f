"""How often a call is told from ordinary stereo, on pairs of training speakers.

python -m benchmarks.calls MANIFEST [PAIRS] [SEED]

Each recording is saved in turn as WAV, MP3, AAC or Opus; the last three at 48 kbit/s.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.frontend.sides import band_levels, distances
from ipdf_core.io.audio.calls import sides_of
from ipdf_core.io.audio.reading import channel_blocks
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.workspace.recordings import read_source
from tests.synthetic_calls import CALLS, RATE, STEREO
from tests.synthetic_codecs import encoded

FORMATS = [("wav", "pcm_s16le"), ("mp3", "libmp3lame"), ("ipod", "aac"), ("ogg", "libopus")]

pairs, seed = (int(word) for word in [*sys.argv[2:], *["100", "0"][len(sys.argv) - 2 :]])
rng = np.random.default_rng(seed)
rows = read_corpus(Path(sys.argv[1])).table.query("split == 'train'").drop_duplicates("speaker")
rows, results = rows.sample(2 * pairs, random_state=seed).to_dict("records"), []
with tempfile.NamedTemporaryFile() as file:
    path = Path(file.name)
    for pair in range(pairs):
        seconds = rng.uniform(3, 15)
        a, b = (
            read_source(row | {"end": seconds}).at_rate(RATE).samples
            for row in rows[2 * pair :][:2]
        )
        for kind, make in (CALLS | STEREO).items():
            samples = make(a / a.std(), b / b.std(), rng)
            path.write_bytes(
                encoded(0.7 * samples / np.abs(samples).max(), RATE, *FORMATS[pair % 4])
            )
            with channel_blocks(path) as (header, blocks):
                distance = distances(band_levels(blocks, header.rate, 2))[0, 1]
            results.append((kind, kind in CALLS, bool(sides_of(path)), max(distance, -99)))

table = pd.DataFrame(results, columns=["kind", "call", "asked", "dB"]).groupby(
    ["call", "kind"], sort=False
)
print(f"Of {pairs} recordings of each kind, how many need a side to be chosen")
print(
    table.agg(
        asked=("asked", "sum"), least=("dB", "min"), median=("dB", "median"), most=("dB", "max")
    ).round(1)
)
