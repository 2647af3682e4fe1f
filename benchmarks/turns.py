"""Who speaks when among LibriSpeech's trial speakers, judged by pyannote.metrics (install it).

python -m benchmarks.turns REFERENCE_DATA
"""

import sys
from pathlib import Path

import numpy as np
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.identification import IdentificationErrorRate

from benchmarks.conversations import conversation
from benchmarks.ratios import models_of
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.frontend.speech import speech_frames
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.verifier.calibrating import joined
from ipdf_core.verifier.recordings import Recordings, from_audio
from ipdf_core.verifier.turns import find_turns


def annotation(turns):
    made = Annotation()
    for start, end, speaker in turns:
        made[Segment(start, end)] = speaker or "someone else"
    return made


def speech_in(audio):
    """The time that is judged. Speech that no turn covers counts as an error."""
    edges = np.flatnonzero(np.diff(speech_frames(audio), prepend=False, append=False))
    return Timeline([Segment(*run) for run in edges.reshape(-1, 2) * HOP_SECONDS])


def main(data, query="split != 'train'", count=24):
    table = read_corpus(data / "librispeech/manifest.csv").table.query(query)
    rng, models = np.random.default_rng(0), models_of(data)
    talks = [conversation(table, rng, 2 + number % 3) for number in range(count)]
    sessions = [own for _, own in table.groupby("session")]
    alone = [joined(own, seconds) for own in sessions for seconds in (8, 30)]
    for name in (":demo", "CAM++"):
        model, metrics, caught = models[name], [IdentificationErrorRate() for _ in range(2)], 0
        for audio, truth, enrolment in talks:
            everyone = Recordings.of(
                [from_audio(model, own, who) for who, own in enrolment.items()]
            )
            caught += from_audio(model, audio, "").several_voices
            for absent, metric in enumerate(metrics):
                enrolled = everyone[absent:]
                found = annotation(
                    vars(turn).values() for turn in find_turns(model, enrolled, audio, "")
                )
                said = [
                    (start, end, who if who in enrolled.names else None)
                    for start, end, who in truth
                ]
                metric(annotation(said), found, uem=speech_in(audio))
        right = [f"{1 - abs(metric):.1%}" for metric in metrics]
        print(f"{name}: {right[0]} is labelled rightly, and {right[1]} with a stranger.")
        print(f"{name}: {caught} of {count} are found to hold several voices.")
        wrongly = sum(from_audio(model, audio, "").several_voices for audio in alone)
        print(f"{name}: so are {wrongly} of {len(alone)} recordings of one voice.", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
