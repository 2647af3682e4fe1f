"""Damage small files of each kind at random. Only a result or an InputError may come of it.

python -m tests.fuzz.corpora_and_models [SECONDS A PARSER] [SEED] [PARSER]...

The seconds are of CPU time. A failure prints its parser and seed, and the status is then 1.
"""

import io
import json
import random
import struct
import sys
import time
import traceback
import warnings
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import kaldiio
import numpy as np
from scipy.io import savemat

from ipdf_core.common.errors import InputError
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.models.embeddings import read_embeddings
from ipdf_core.io.source import Source
from ipdf_core.io.unpacking import unpack
from tests.io.test_corpus_kinds import cut
from tests.io.test_embedding_files import BY_ID, IDS, LONG, SPEAKERS, WIDE, X
from tests.io.test_unpacking import tarred, zipped
from tests.read_tables import read_utterances
from tests.synthetic_codecs import encoded

TOKENS = [
    *(b"", b"\0", b"\xff\xff\xff\x7f", b"\xff" * 4, b"\n", b" ", b",", b'"', b"[", b"]", b"{"),
    *(b"-1", b"nan", b"1e999", b"9" * 30, b"null", b"[]", b"{}", b"/", b"..", b":", b"x" * 300),
]


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def _hdf5(file):
    with h5py.File(file, "w") as out:
        out["a/cep"], out["a/cep_comp"], out["a/vad"] = X, [1.0, 2.0], np.ones(12)


def _npz_member(data):
    """A zip's checksum would stop nearly all damage before it reached the array."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as out:
        out.writestr("ids.npy", data)
        out.writestr("x.npy", saved(lambda f: np.save(f, X)))
    return file.getvalue()


def _frames(folder):
    list(read_utterances(folder / "given", folder))


def _vectors(folder):
    read_embeddings(folder / "given", folder)


def _corpus(folder):
    read_corpus(folder, folder)


def _ids(folder):
    (folder / "given").write_bytes(_npz_member((folder / "given").read_bytes()))
    _vectors(folder)


def _unpacked(folder):
    unpack([Source("given", folder / "given")], folder / "out")


def samples():
    """For each parser, pairs of a folder's files and the way to read them."""

    def alone(read, *contents):
        return [({"given": c if isinstance(c, bytes) else c.encode()}, read) for c in contents]

    ways = ({}, {"text": True}, {"compression_method": 2}, {"compression_method": 3})
    arks = [saved(lambda f, way=way: kaldiio.save_ark(f, {"u": X, "v": X}, **way)) for way in ways]
    data = {"wav.scp": b"c a.wav\n", "utt2spk": b"u x\n", "segments": b"u c 0 1.5 1\n"}
    cells = {"x": X, "ids": np.array(IDS, object), "who": SPEAKERS}
    codecs = (("ipod", "aac"), ("webm", "libopus"), ("flac", "flac"), ("wav", "pcm_s16le"))
    tone = np.sin(np.arange(4000) / 5) / 2
    return {
        "kaldi": [
            *alone(_frames, *arks),
            ({"given": b"u a.ark:2[0:3,1:2]\n", "a.ark": arks[0]}, _frames),
            (data | {"reco2file_and_channel": b"c c B\n", "spk2gender": b"x f\n"}, _corpus),
        ],
        "htk": alone(
            _frames,
            struct.pack(">iihh", 2, 100_000, 8, 6) + X[0, :4].astype(">f4").tobytes(),
            struct.pack(">iihh", 6, 100_000, 4, 6 | 0o2000)
            + X[0].repeat(2)[:6].astype(">f4").tobytes(),
        ),
        "containers": [
            *alone(_vectors, saved(lambda f: np.save(f, X)), saved(lambda f: np.savez(f, **BY_ID))),
            *alone(_vectors, saved(lambda f: savemat(f, cells, do_compression=True))),
            *alone(_frames, saved(_hdf5)),
            *alone(_ids, saved(lambda f: np.save(f, IDS))),
        ],
        "archives": alone(
            _unpacked,
            zipped({"a/1.wav": "one", "b": "two"}).content,
            *(
                tarred(("a/1", b"0"), ("b" * 120, b"0"), mode=m)[:5000]
                for m in ("w", "w:gz", "w:xz")
            ),
        ),
        "embeddings": alone(
            _vectors,
            *(WIDE[:4].to_csv(), WIDE[:4].to_csv(header=False, sep=" "), LONG[:4].to_csv()),
            *(LONG[:4].to_json(orient="records", lines=True), json.dumps({"a": [1.5, 2]})),
            *(str(X[:2]), saved(lambda f: np.savetxt(f, X[:2]))),
        ),
        "manifests": alone(
            _corpus,
            json.dumps(cut()),
            "ID,duration,wav,start,stop,spk_id\nu,3,a.wav,8000,20000,ann\n",
            "path,speaker,start,duration,split,channel\na.wav,x,100,2,dev,A\n",
        ),
        "audio": alone(
            lambda folder: read_audio(folder / "given"),
            *(encoded(tone, 8000, *codec) for codec in codecs),
        ),
    }


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        at = int(len(data) * rng.random() ** 2)  # headers come first
        new = rng.choice([rng.randbytes(1), rng.choice(TOKENS), data[rng.randint(0, at) : at][:40]])
        data = data[:at] + new + data[at + rng.choice([0, 1, 4, len(new), len(new), len(data)]) :]
    return data


def attempt(choices, seed):
    """Raises whatever is neither a result nor an InputError."""
    rng = random.Random(seed)
    files, read = rng.choice(choices)
    victim = rng.choice(list(files))
    with TemporaryDirectory() as scratch:
        for name, data in files.items():
            Path(scratch, name).write_bytes(damaged(data, rng) if name == victim else data)
        try:
            read(Path(scratch))
        except InputError:
            return


def main(seconds=600, first=0, *chosen):
    warnings.simplefilter("ignore")
    seen = set()
    for parser, choices in samples().items():
        if chosen and parser not in chosen:
            continue
        seed, began = int(first), time.process_time()
        while time.process_time() - began < float(seconds):
            try:
                attempt(choices, seed)
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                own = [frame for frame in frames if "ipdf_core" in frame.filename][-1:]
                if (place := str([(frame.name, frame.lineno) for frame in own])) not in seen:
                    seen.add(place)
                    print(f"{parser}, seed {seed}: {error!r:.150} at {place}", flush=True)
            seed += 1
        print(f"{parser}: {seed - int(first):,} files in {seconds} s", flush=True)
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
