"""Train the classifier that tells speech from other sounds, or count what it refuses.

    python -m benchmarks.speech train --speech CORPUS... --other FOLDER...
    python -m benchmarks.speech count CORPUS_OR_FOLDER...

Training takes every second speaker of a corpus, and counting takes the others. A folder without
speakers is used whole, and its long files in pieces of 10 s.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d, zoom
from scipy.signal import istft, stft
from sklearn.neural_network import MLPClassifier

from ipdf_core.augmented.synthetic_words import WORDS, synthetic_word
from ipdf_core.common.errors import InputError
from ipdf_core.frontend import speech
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels.kinds import KINDS
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.io.corpora.folders import is_recording
from tests.synthetic_corpus import utterance
from tests.synthetic_sounds import SOUNDS, sound

RATE = 8000
REFUSED = 0.002  # of the stretches of speech that are set aside, most of them degraded
rng = np.random.default_rng(0)


def recordings(source, half, most):
    """Up to `most`, of one half of a manifest's speakers or from a folder."""
    if source.is_dir():
        paths = sorted(filter(is_recording, source.rglob("*")))
    else:
        table = pd.read_csv(source, dtype=str)
        paths = source.parent / table["path"][pd.factorize(table["speaker"])[0] % 2 == half]
    for path in rng.permutation(list(paths))[:most]:
        try:
            audio = read_audio(path, end=200)
        except InputError:
            continue
        step = 10 * audio.rate if audio.seconds > 40 else len(audio.samples)
        for start in range(0, len(audio.samples) - step + 1, step):
            yield Audio(audio.samples[start : start + step], audio.rate)


def on_one_note(samples):
    """The same words in a level voice, and often drawn out. Both are rare in the corpora."""
    envelope = uniform_filter1d(np.abs(stft(samples, nperseg=256)[2]), 7, axis=0)
    envelope = zoom(envelope, (1, max(rng.uniform(0, 3), 1)), order=1)[:, :188]
    drift = rng.uniform(0, 0.03) * np.sin(np.arange(128 * envelope.shape[1]) / 2000)
    pulses = np.diff(np.floor(np.cumsum(rng.uniform(80, 260) * (1 + drift) / RATE)), prepend=0)
    buzz = stft(pulses, nperseg=256)[2][:, : envelope.shape[1]]
    return istft(buzz * envelope)[1].astype(np.float32)


def stretch(audio, is_speech):
    """The cues of a random stretch, at a random speed and often through a random channel."""
    samples = Audio(audio.samples, int(audio.rate * rng.uniform(0.85, 1.2))).at_rate(RATE).samples
    length = int(RATE * min(rng.uniform(0.5, 8), speech.STRETCH_SECONDS))
    middle = rng.choice(np.flatnonzero(np.abs(samples) >= 0.3 * np.abs(samples).max()))
    samples = samples[max(min(middle - length // 2, len(samples) - length), 0) :][:length]
    if is_speech and rng.random() < 0.15 and len(samples) > 256:
        samples = on_one_note(samples)
    kind = rng.choice([kind for kind in KINDS if is_speech or kind != "babble"])
    kind = kind if rng.random() < 0.5 else "clean"
    return speech.cues(Simulator().degrade(Audio(samples, RATE), kind, str(rng.random())).audio)


def train(corpora, folders):
    said = [audio for corpus in corpora for audio in recordings(corpus, 0, 1000)]
    said += [
        Audio(utterance(number, 0, syllables=1 + number % 12), 16_000) for number in range(200)
    ]
    said += [synthetic_word(word, voice, 0) for word in WORDS for voice in range(30)]
    other = [audio for folder in folders for audio in recordings(folder, 0, 1000)]
    other += [Audio(sound(kind, seed), 16_000) for kind in SOUNDS for seed in range(60)]
    clips = [(audio, True) for audio in said] + [(audio, False) for audio in other]
    clips = [clip for clip in clips if clip[0].seconds > 0.2 and clip[0].samples.any()]
    inputs = np.array([stretch(*clip) for clip in clips for _ in range(5)])
    labels = np.repeat([label for _, label in clips], 5)
    aside = np.repeat(rng.random(len(clips)) < 0.2, 5)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    model = MLPClassifier((32,), alpha=0.05, max_iter=300, random_state=0)
    model.fit((inputs[~aside] - mean) / spread, labels[~aside])
    hidden, output = model.coefs_[0] / spread[:, None], model.coefs_[1][:, 0]
    bias = model.intercepts_[0] - mean @ hidden
    odds = np.maximum(inputs[aside & labels] @ hidden + bias, 0) @ output
    weights = [hidden, bias, output, -np.quantile(odds, REFUSED)]
    text = json.dumps([np.round(each, 4).tolist() for each in weights])
    Path(speech.__file__).with_suffix(".json").write_text(text + "\n")


def count(sources):
    for source in sources:
        found = [speech.speech_frames(audio).any() for audio in recordings(source, 1, 2000)]
        print(f"{source}: {found.count(False)} of {len(found)} refused")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("task", choices=["train", "count"])
    parser.add_argument("sources", nargs="*", type=Path)
    for option in ("--speech", "--other"):
        parser.add_argument(option, nargs="+", type=Path)
    given = parser.parse_args()
    train(given.speech, given.other) if given.task == "train" else count(given.sources)
