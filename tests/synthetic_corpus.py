"""A corpus of synthetic talkers: pulses through resonances that differ from talker to talker."""

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import lfilter

VOWELS = np.array([(730, 1090, 2440), (270, 2290, 3010), (300, 870, 2240), (530, 1840, 2480)])


def utterance(speaker, take, rate=16_000, syllables=12):
    own, rng = np.random.default_rng(speaker), np.random.default_rng([speaker, take])
    vowels, pitch = VOWELS * own.uniform(0.8, 1.2, VOWELS.shape), own.uniform(90, 220)
    pieces = []
    for formants in vowels[np.arange(syllables) % len(vowels)]:
        length = int(rate * rng.uniform(0.1, 0.16))
        sound = (np.arange(length) % int(rate / pitch / rng.uniform(0.9, 1.1)) == 0) * 1.0
        for hertz in formants * rng.uniform(0.96, 1.04, 3):
            radius = np.exp(-np.pi * 90 / rate)
            poles = [1, -2 * radius * np.cos(2 * np.pi * hertz / rate), radius**2]
            sound = lfilter([1], poles, sound)
        pieces += [0.3 * sound / np.abs(sound).max(), np.zeros(rate // 25)]
    samples = np.concatenate(pieces)
    return (samples + 3e-4 * rng.standard_normal(len(samples))).astype(np.float32)


def write_corpus(folder, training=12, evaluated=6, takes=4, rate=16_000):
    """Returns the manifest's path. Each take is a session, and the first enrols."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for speaker, take in np.ndindex(training + evaluated, takes):
        name = f"s{speaker:02d}-{take}"
        soundfile.write(folder / f"{name}.wav", utterance(speaker, take, rate), rate)
        split = "train" if speaker < training else "test" if take else "enroll"
        room = "hall" if take % 2 else "booth"
        rows.append((name, f"{name}.wav", f"s{speaker:02d}", name, split, room))
    table = pd.DataFrame(rows, columns=["id", "path", "speaker", "session", "split", "room"])
    table.to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"
