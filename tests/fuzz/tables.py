"""Damages small tables at random and reads them. Only a result or an InputError may come of it.

    python -m tests.fuzz.tables [SECONDS_OF_CPU_FOR_EACH_PARSER] [SEED]

It is not part of the test suite. An input that fails is kept in ./fuzz-failures.
"""

import io
import random
import sys
import traceback
import zipfile
from collections import Counter
from pathlib import Path
from time import process_time

from ipdf_core.common.errors import InputError
from ipdf_core.io.source import Source
from ipdf_core.io.tables import delimited, metadata
from ipdf_core.io.tables.reading import KINDS, Reading, told
from ipdf_core.io.tables.review import review
from ipdf_core.io.tables.scores import read_classes
from tests.read_tables import read_lists
from tests.stored_tables import as_json, as_json_lines, as_parquet, as_text, as_workbook

TRIALS = [[f"{a}_1", f"{b}_2", ord(a) / 7 - ord(b) / 9, a == b] for a in "abc" for b in "abc"]
TITLED = [["enroll", "test", "score", "label"], *TRIALS]
IDS = ["a_1", "a_2", "b_1", "b_2"]
TABLES = [
    TITLED,
    [["system", *TITLED[0], "weight", "scored"]]
    + [[name, *trial, 2, "y"] for name in "xy" for trial in TRIALS],
    [["id", "speaker", "path", "sex", "start", "end"], *([i, i[0], i, "f", 0, 1] for i in IDS)],
    [["id", *IDS], *([a, *(ord(a[0]) / ord(b[0]) for b in IDS)] for a in IDS)],
]
BARE = [
    [trial[:3] for trial in TRIALS],
    [[f"{e}*{t}", s, int(y)] for e, t, s, y in TRIALS],
    [[e + t, "-" if y else "A1", "bonafide" if y else "spoof", s] for e, t, s, y in TRIALS],
    [[e, t, "target" if y else "nontarget"] for e, t, _, y in TRIALS],
]
SEEDS = {
    "text": [as_text(rows, separator) for rows in (*TABLES, *BARE) for separator in " \t,;"],
    "JSON": [as_json_lines(rows) for rows in TABLES]
    + [as_json(rows, form) for rows in TABLES for form in ("records", "columns", "split")],
    "Parquet": [as_parquet(rows) for rows in TABLES],
    "workbook": [as_workbook(rows) for rows in (*TABLES, *BARE)],
    "reading": [
        Reading(separator="commas", header=1, columns=TITLED[0], scale="ln").as_json().encode(),
        Reading(dialect="matrix", speaker_parts=1, labels="target=1").as_json().encode(),
        Reading(dialect="NIST", header=0, targets_only=True, sheet="a").as_json().encode(),
    ],
}
WORDS = (
    b'nan inf 1e999 -0 1,002 label score target spoof side system pair test weight null [] {} "" 99'
)
PIECES = [*WORDS.split(), *(bytes([byte]) for byte in b'\n\r\t ,;|"#*\\\0\xff[{'), b""]
LIST, KEY = Source("list", as_text(TITLED)), Source("key", as_text(BARE[3]))


def damaged(data, rng):
    """A workbook is mostly damaged inside its zip, where the checksums would not let damage by."""
    if data.startswith(b"PK") and rng.random() < 0.8:
        with (
            zipfile.ZipFile(io.BytesIO(data)) as old,
            zipfile.ZipFile(out := io.BytesIO(), "w") as new,
        ):
            for name in old.namelist():
                new.writestr(
                    name, damaged(old.read(name), rng) if "sheet1" in name else old.read(name)
                )
        return out.getvalue()
    for _ in range(rng.choice((1, 1, 2, 5))):
        start = rng.randrange(len(data) + 1)
        part = data[start : start + rng.choice((0, 1, 1, 2, 5, 40))]
        piece = rng.choice(
            [rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(len(part)), part * 2]
        )
        if part and rng.random() < 0.3:
            data = data.replace(part, piece)
        else:
            data = data[:start] + piece + data[start + len(part) :]
    return data


def use(parser, file, rng):
    delimited._BATCH = rng.choice((2, 1000))  # half are read as long tables are
    if parser == "reading":
        file = told(LIST, Reading.open(file))
    rng.choice(
        [
            lambda: read_lists([file]),
            lambda: read_lists([file], KEY),
            lambda: read_lists([LIST], told(file, targets_only=rng.random() < 0.3)),
            lambda: read_classes(file, file),
            lambda: review(file, rng.choice(KINDS)).names,
            lambda: metadata.joined(read_lists([LIST])[0].trials, metadata.read_metadata(file)),
        ]
    )()


def main(seconds=600, seed=0):
    """The parser that has had the least time goes next. Gives the number of distinct faults."""
    spent, runs, faults = Counter(dict.fromkeys(SEEDS, 0.0)), Counter(), set()
    while spent[parser := min(spent, key=spent.get)] < seconds:
        rng = random.Random(f"{seed} {parser} {runs[parser]}")
        data, started = damaged(rng.choice(SEEDS[parser]), rng), process_time()
        try:
            use(parser, Source("fuzzed", data), rng)
        except InputError:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "ipdf_core" in frame.filename][-1]
            if (fault := (type(error), ours.filename, ours.lineno)) not in faults:
                faults.add(fault)
                kept = Path("fuzz-failures", f"{parser}-{seed}-{runs[parser]}")
                kept.parent.mkdir(exist_ok=True)
                kept.write_bytes(data)
                print(f"{kept}: {error!r:.200} at {ours.filename}:{ours.lineno}", flush=True)
        spent[parser] += process_time() - started
        runs[parser] += 1
        if runs.total() % 200 == 0:
            print(", ".join(f"{p} {runs[p]} in {spent[p]:.0f} s" for p in SEEDS), flush=True)
    return len(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
