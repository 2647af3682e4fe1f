"""Conversations made of LibriSpeech's readers, for the benchmarks and the tests."""

import numpy as np

from ipdf_core.frontend.audio import Audio
from ipdf_core.verifier.calibrating import joined

RATE = 16_000


def conversation(table, rng, people, turns=8):
    """Its audio, its turns of 2 to 10 s as (start, end, speaker), and another session of each."""
    sessions = table.groupby("speaker")["session"].unique()
    sessions = sessions[sessions.map(len) > 1]
    said, enrolment = {}, {}
    for speaker in rng.choice(sessions.index, people, replace=False):
        spoken, other = rng.permutation(list(sessions[speaker]))[:2]
        said[speaker] = joined(table[table["session"] == spoken], 40).samples
        enrolment[speaker] = joined(table[table["session"] == other], 20)
    pieces, truth, last, start = [], [], None, 0.0
    for _ in range(turns):
        if not (able := [s for s in said if s != last and len(said[s]) >= 2 * RATE]):
            break
        last, length = rng.choice(able), int(rng.uniform(2, 10) * RATE)
        pieces.append(said[last][:length])
        said[last] = said[last][length:]
        truth.append((start, start := start + len(pieces[-1]) / RATE, str(last)))
    return Audio(np.concatenate(pieces), RATE), truth, enrolment
