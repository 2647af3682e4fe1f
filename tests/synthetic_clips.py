"""A small corpus of synthetic words on disk."""

from itertools import product

import soundfile

from ipdf_core.augmented.synthetic_words import RATE, synthetic_word


def write_corpus(folder):
    lines = ["path,label,speaker,split"]
    for word, voice, take in product(("ei", "au", "oi"), range(3), range(4)):
        name = f"{word}/{voice}-{take}.wav"
        (folder / word).mkdir(exist_ok=True)
        soundfile.write(folder / name, synthetic_word(word, voice, take).samples, RATE)
        lines.append(f"{name},{word},v{voice},{'test' if take == 3 else 'train'}")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder
