"""Held-out training speakers, put through simulated channels that several of them share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, counting
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.frontend.channels.sounds import Sounds
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import evenly, rows_of
from ipdf_core.verifier.ratios.analysis import Analysed, analyse, rate_of
from ipdf_core.workspace.recordings import Row, read_utterance
from ipdf_core.workspace.training.originals import check_recordings
from ipdf_core.workspace.workspace import Workspace

# "voip" and "level" are left out, so that the benchmark has channels that nothing has learnt.
CHANNELS = (
    *("clean", "clean", "clean", "telephone", "home+landline"),
    *("room", "babble", "noise", "home", "mixture"),
)
_SPEAKERS = 8  # in a setup, with two sessions each
_MOST_STRANGERS = 60  # of a fold
_SECONDS = (1.5, 30)
_TALKERS = 12
_CHECKED = 200  # recordings
_SOURCE = ["path", "start", "end", "channel"]


@dataclass(frozen=True, eq=False)
class _Clip:
    about: dict[str, object]  # its fold, setup, kind of channel, speaker, session and sex
    rows: list[Row]  # the session's utterances, as many of which are used as `seconds` needs
    seconds: float


def has_audio(workspace: Workspace) -> bool:
    """Whether a sample of the training recordings are still where they were, and unchanged."""
    table = workspace.utterances
    rows = evenly(rows_of(table, "train"), _CHECKED)
    if "path" not in table or not all(Path(path).is_file() for path in table["path"].iloc[rows]):
        return False
    try:
        check_recordings(workspace, rows=rows)
    except InputError:
        return False
    return True


def simulated_clips(
    representation: Representation, parts: Sequence[Representation], progress: Progress
) -> tuple[pd.DataFrame, list[Analysed]]:
    """A row and an analysis for each clip. `parts` are the folds, whose speakers stay together."""
    training = representation.utterances.query("split == 'train'")
    training = training.drop_duplicates(list(training.filter(_SOURCE)))  # without any copies
    talkers = training.drop_duplicates("speaker").tail(_TALKERS).to_dict("records")
    sounds = Sounds({row["speaker"]: partial(_recording, row) for row in talkers})
    simulator = Simulator(talkers=sounds).for_training()
    clips = []
    for number, fold in enumerate(parts):
        held_out = fold.utterances.query("split != 'train'")["speaker"]
        clips += _clips(number, training[training["speaker"].isin(held_out)])
    results = in_threads(partial(_analysed, representation, simulator), clips)
    done = counting(results, "Calibrating on simulated channels", progress, len(clips))
    kept = [(clip.about, found) for clip, found in zip(clips, done, strict=True) if found]
    return pd.DataFrame([about for about, _ in kept]), [found for _, found in kept]


def _clips(fold: int, table: pd.DataFrame) -> list[_Clip]:
    """Speakers with two sessions fill the setups. The others each join one, as more strangers."""
    rng, clips = np.random.default_rng(fold), list[_Clip]()
    counts = table.groupby("speaker")["session"].nunique()
    counts = counts.iloc[rng.permutation(len(counts))].clip(upper=2)
    regulars = counts.nlargest(max(_SPEAKERS, (counts > 1).sum())).index
    kinds = CHANNELS * (2 if len(regulars) >= 2 * _SPEAKERS else 1)

    def add(setup: int, speaker: str) -> None:
        # Steps of the golden ratio spread every kind's setups over the whole range of lengths.
        seconds = _SECONDS[0] * (_SECONDS[1] / _SECONDS[0]) ** ((setup * 0.618 + fold / 4) % 1)
        own = table[table["speaker"] == speaker].sample(frac=1, random_state=rng)
        for session, rows in list(own.groupby("session", sort=False))[:2]:
            about = {"fold": fold, "setup": f"{fold}-{setup}", "kind": kinds[setup]}
            about |= {"speaker": speaker, "session": session, "sex": rows.iloc[0].get("sex", "")}
            length = seconds * rng.uniform(0.7, 1.4)
            clips.append(_Clip(about, rows.head(20).to_dict("records"), length))

    for setup in range(len(kinds)):
        for speaker in rng.permutation(regulars)[:_SPEAKERS]:
            add(setup, speaker)
    for place, speaker in enumerate(counts.index.drop(regulars)[:_MOST_STRANGERS]):
        add(place % len(kinds), speaker)
    return clips


def _recording(row: Row) -> Audio:
    return read_utterance({name: row[name] for name in _SOURCE if name in row})


def _analysed(representation: Representation, simulator: Simulator, clip: _Clip) -> Analysed | None:
    """None where the channel has drowned the speech."""
    rate, samples = rate_of(representation), np.empty(0, np.float32)
    try:
        for row in clip.rows:
            if len(samples) < clip.seconds * rate:
                samples = np.append(samples, _recording(row).at_rate(rate).samples)
        audio = Audio(samples[: int(clip.seconds * rate)], rate)
        return analyse(representation, _degraded(simulator, audio, clip), "")
    except InputError:
        return None


def _degraded(simulator: Simulator, audio: Audio, clip: _Clip) -> Audio:
    kind, setup, speaker = (str(clip.about[name]) for name in ("kind", "setup", "speaker"))
    rng = simulator.random(setup)

    def through(audio: Audio, channel: str, snr: float) -> Audio:
        name = clip.rows[0]["id"]
        return simulator.degrade(audio, channel, setup, name, speaker=speaker, snr=snr).audio

    if not kind.startswith("home"):
        return through(audio, kind, rng.uniform(5, 25))
    # A cheap microphone close by: a little of a room, and a little noise.
    near = audio.samples + rng.uniform(0.1, 0.7) * through(audio, "room", 0).samples
    rest = kind.replace("home", "microphone+noise")
    return through(Audio(near.astype(np.float32), audio.rate), rest, rng.uniform(18, 40))
