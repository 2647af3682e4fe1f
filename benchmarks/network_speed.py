"""A network's extraction against sherpa-onnx, on the same model, recordings and cores.

    pip install sherpa-onnx
    python benchmarks/network_speed.py MODEL.onnx CORPUS [RECORDINGS]

Both start from decoded samples. They take turns, so that a busy moment falls on both.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import sherpa_onnx

from ipdf_core.common.parallel import cores, in_threads, use_cores
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.networks.network import Network
from ipdf_core.scoring.trials.splits import evenly
from ipdf_core.workspace.recordings import read_utterance

REPEATS = 5
model, corpus, *count = sys.argv[1:]
table = read_corpus(Path(corpus)).table
rows = table.iloc[evenly(np.arange(len(table)), int(count[0]) if count else 20)]
sounds = [read_utterance(row) for row in rows.to_dict("records")]
network = Network.open(model)


def peer(threads):
    config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=model, num_threads=threads)
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(config)

    def embed(audio):
        stream = extractor.create_stream()
        stream.accept_waveform(audio.rate, audio.samples)
        stream.input_finished()
        return extractor.compute(stream)

    return embed


for jobs in sorted({1, cores()}):
    use_cores(jobs)
    ways = {
        "IPDF Lab": partial(in_threads, network, sounds),
        "sherpa-onnx, a recording a core": partial(in_threads, peer(1), sounds),
    }
    if jobs > 1:
        ways["sherpa-onnx, its own threads"] = partial(map, peer(jobs), sounds)
    seconds = np.empty((REPEATS + 1, len(ways), 2))
    for turn, way in np.ndindex(seconds.shape[:2]):
        started = np.array([time.perf_counter(), time.process_time()])
        list(list(ways.values())[way]())
        seconds[turn, way] = [time.perf_counter(), time.process_time()] - started
    audio = sum(sound.seconds for sound in sounds)
    ratios = np.median(seconds[1:] / seconds[1:, :1], axis=0)
    for name, (wall, cpu), ratio in zip(ways, np.median(seconds[1:], axis=0), ratios, strict=True):
        print(
            f"{jobs} core(s), {name}: {audio / wall:.0f} times real time, {audio / cpu:.0f} for "
            f"each second of CPU; {ratio[0]:.2f} of our time and {ratio[1]:.2f} of our CPU"
        )
