"""How far the demo's likelihood ratios can be believed, on channels that both sides share.

python -m benchmarks.ratios LIBRISPEECH_MANIFEST AN4_MANIFEST [CONDITION...]

Every recording is heard as a new file is. A withheld ratio, or a refused recording, counts as 1:1.
"Plain" is the calibration of the score alone, which knows nothing of channels.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.evaluation.curve import Curve
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.verifier.recordings import Recording, from_audio
from ipdf_core.verifier.verifier import Verifier, verifier_of
from ipdf_core.workspace.recordings import read_utterance
from ipdf_core.workspace.training.copies import simulator_for
from ipdf_core.workspace.workspace import Workspace

CONDITIONS = ("clean", "telephone", "room", "babble", "noise", "voip", "level", "an4")
DRAWS = 4  # of a channel's settings; a pair always shares one


def utterances(condition: str, librispeech: pd.DataFrame, an4: Path) -> pd.DataFrame:
    """Of LibriSpeech, the first utterances of two sessions of every trial speaker."""
    if condition == "an4":
        table = read_corpus(an4).table
        return table.assign(session=table["id"], kind="clean", draw=0)
    table = librispeech.query("split != 'train'")
    order = table.groupby("speaker")["session"].transform(lambda names: pd.factorize(names)[0])
    table = table[order < 2].groupby("session").head(3 if condition == "clean" else 1)
    draws = 1 if condition in ("clean", "telephone") else DRAWS
    return table.assign(kind=condition, draw=pd.factorize(table["speaker"])[0] % draws)


def heard(workspace: Workspace, table: pd.DataFrame, librispeech: pd.DataFrame) -> list:
    """A recording for each row, or None. Its noises and rooms are not the calibration's."""
    simulator = simulator_for(librispeech).for_trials()

    def one(row: dict) -> Recording | None:
        where = row["kind"], row["draw"], row["id"]
        sound = simulator.degrade(read_utterance(row), *where, speaker=row["speaker"])
        try:
            return from_audio(workspace, sound.audio, row["id"], with_sound=False)
        except InputError:
            return None

    return list(in_threads(one, table.to_dict("records")))


def measured(verifier: Verifier, table: pd.DataFrame, recordings: list) -> dict:
    usable = np.flatnonzero(recordings)
    voices = verifier.of_recordings([recordings[row] for row in usable])
    columns = "speaker", "session", "sex", "draw"
    same = {name: np.equal.outer(*[pd.factorize(table[name])[0]] * 2) for name in columns}
    pairs = np.triu(same["draw"] & same["sex"] & ~same["session"], 1)
    targets, others = pairs & same["speaker"], pairs & ~same["speaker"]
    row = {"same": targets.sum(), "different": others.sum()}
    plain = verifier.calibration.llr(verifier.scores(voices, voices))
    for prefix, known in (("plain ", plain), ("", verifier.llrs(voices, voices))):
        llrs = np.zeros(pairs.shape)
        llrs[np.ix_(usable, usable)] = known
        row[f"{prefix}over 100:1 %"] = 100 * np.mean(llrs[others] > np.log(100))
        row[f"{prefix}Cllr"] = Curve.of(llrs[targets], llrs[others]).cllr
    return row | {"withheld %": 100 * np.mean(llrs[pairs] == 0)}


def main(librispeech: str, an4: str, *conditions: str) -> None:
    workspace, corpus, rows = Workspace.open(), read_corpus(Path(librispeech)).table, {}
    for condition in conditions or CONDITIONS:
        table = utterances(condition, corpus, Path(an4))
        rows[condition] = measured(verifier_of(workspace), table, heard(workspace, table, corpus))
    print(pd.DataFrame.from_dict(rows, orient="index").round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
