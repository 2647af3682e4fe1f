"""Trials to fit ratios on, from a corpus: clips of many lengths, through simulated channels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.calibration.logistic import few_speakers
from ipdf_core.calibration.ratios import CONTRAST, fit_ratios, trials_among
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.frontend.channels.simulator import Simulator
from ipdf_core.frontend.quality import narrowness
from ipdf_core.frontend.speech import require_speech
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.corpora.sides import with_sides
from ipdf_core.io.networks.network import Network
from ipdf_core.scoring.trials.sessions import with_sessions
from ipdf_core.verifier.known_ratios import keep_ratios
from ipdf_core.verifier.model import Reference, VoiceModel, Voices, bare_workspace
from ipdf_core.verifier.windows import contrast
from ipdf_core.workspace.recordings import read_utterance

FEWEST_SPEAKERS, _MOST_SPEAKERS = 10, 130
_RATE, _REFERENCE, _DRAWS = 16_000, 10, 6  # a reference has up to ten speakers
_SHARED = ("telephone", "microphone+noise", "landline", "room")
_APART = ("voip", "microphone", "noise", "room", "telephone", "microphone")
# As recorded; a channel that a quarter of the speakers share; and a channel for each recording.
# Without the last, corpora of one session would teach that a speaker always sounds the same.
_SECONDS = {"recorded": (1.5, 3, 6, 12, 24, 48), "shared": (3, 12), "apart": (3, 12)}
_WEIGHTS = {"recorded": 0.62, "shared": 0.2, "apart": 0.18}


def calibrate_network(
    corpus: Path, network: Network, progress: Progress = silent
) -> tuple[Path, int, list[str]]:
    """Keep its ratios among the user's own. Gives their file, the speakers and any warnings."""
    found, bare = read_corpus(corpus).understood(progress=progress), bare_workspace(network)
    model = VoiceModel(bare, bare.own)
    table = with_sessions(with_sides(found.table, None, progress))[0]
    clips = clips_of(table, [model], progress)
    ratios, speakers = (
        fit_ratios(corpus_trials(clips, voices_of(clips, model))),
        clips["speaker"].nunique(),
    )
    ratios = replace(ratios, contrast=most_contrast(table, model))
    return keep_ratios(bare.own, ratios), speakers, [*found.warnings, *few_speakers(speakers)]


def most_contrast(table: pd.DataFrame, model: VoiceModel) -> float:
    """What the windows of one voice stay under, with a margin; see `windows.contrast`."""
    speakers = [own for _, own in table.groupby("speaker")][:_MOST_SPEAKERS]
    found = np.array(list(in_threads(lambda own: contrast(model, joined(own, 20)), speakers)))
    if np.count_nonzero(found) < FEWEST_SPEAKERS:
        return CONTRAST
    return min(round(1.25 * float(np.quantile(found[found > 0], 0.95)), 3), CONTRAST)


def clips_of(
    table: pd.DataFrame, models: Sequence[VoiceModel], progress: Progress = silent
) -> pd.DataFrame:
    """A row a clip. Its column `data` has a row of statistics or a vector for each model."""
    table = table.assign(session=table.get("session", table["id"]), sex=table.get("sex", ""))
    able = [own for _, own in table.groupby("speaker") if own["session"].nunique() > 1]
    if len(able) < FEWEST_SPEAKERS:
        raise InputError(
            f"A calibration needs {FEWEST_SPEAKERS} speakers with two sessions each, and this "
            f"corpus has {len(able)}. Add more people."
        )
    able = able[:: -(-len(able) // _MOST_SPEAKERS)]
    found = in_threads(lambda each: _speakers_clips(*each, models), enumerate(able))
    parts = counting(found, "Speakers", progress, len(able))
    clips = pd.DataFrame([clip for part in parts for clip in part])
    if clips.empty or (clips.groupby("speaker")["half"].nunique() == 2).sum() < FEWEST_SPEAKERS:
        raise InputError("Too few of the recordings can be used. Check that they are speech.")
    return clips


def voices_of(clips: pd.DataFrame, model: VoiceModel, which: int = 0) -> Voices:
    data = [each[which] for each in clips["data"]]
    return model.voices(data[0].joined(data), clips["seconds"], clips["narrow"], clips["speaker"])


def corpus_trials(clips: pd.DataFrame, voices: Voices) -> pd.DataFrame:
    """Pairs on one kind of channel, each against a reference of other speakers on the same."""
    rng, parts = np.random.default_rng(0), []
    for (kind, _), rows in clips.groupby(["kind", "group"]).indices.items():
        own = clips.iloc[rows]
        for draw in range(_DRAWS):
            people = rng.permutation(own["speaker"].unique().to_numpy(object))
            others = own["speaker"].isin(people[: min(_REFERENCE, len(people) // 2)]).to_numpy()
            theirs = voices[rows[others & (own["cut"] == (3, 12)[draw % 2]).to_numpy()]]
            rest = voices[rows[~others]].against(Reference.of(theirs, theirs.speakers))
            parts.append(trials_among(own[~others], rest.points, rest.facts).assign(kind=kind))
    trials = pd.concat(parts, ignore_index=True).dropna(subset="closeness")
    sizes = trials.groupby(["kind", "target"])["kind"].transform("size")
    return trials.assign(weight=trials["kind"].map(_WEIGHTS) / sizes)


def _speakers_clips(number: int, own: pd.DataFrame, models: Sequence[VoiceModel]) -> list[dict]:
    halves, clips = pd.factorize(own["session"])[0] % 2, list[dict[str, Any]]()
    speaker, sex = own.iloc[0][["speaker", "sex"]]
    for half in (0, 1):
        whole = joined(own[halves == half], _SECONDS["recorded"][-1])
        shared = _SHARED[number % len(_SHARED)]
        apart = _APART[(number + half * (1 + number // len(_APART))) % len(_APART)]
        setups = {"recorded": "clean", "shared": shared, "apart": apart}
        for kind, channel in setups.items() if whole.seconds else ():
            room, group = (f"{speaker} {half}", "") if kind == "apart" else ("", channel)
            audio = Audio(whole.samples[: int(_SECONDS[kind][-1] * _RATE)], _RATE)
            samples = (
                Simulator().degrade(audio, channel, room, f"{speaker} {half}", snr=20).audio.samples
            )
            about = {"speaker": speaker, "sex": sex, "half": half, "kind": kind, "group": group}
            for before, cut in zip((0, *_SECONDS[kind]), _SECONDS[kind], strict=False):
                if audio.seconds > 1.3 * before:  # or it would be the last clip again
                    clip = Audio(samples[: int(cut * _RATE)], _RATE)
                    clips += [about | {"cut": cut} | each for each in _analysed(clip, models)]
    return clips


def joined(rows: pd.DataFrame, seconds: float) -> Audio:
    """A corpus's rows end to end, until they last so long."""
    samples = np.empty(0, np.float32)
    for row in rows.to_dict("records"):
        if len(samples) < seconds * _RATE:
            with suppress(InputError):  # the others will do
                samples = np.append(samples, read_utterance(row).at_rate(_RATE).samples)
    return Audio(samples, _RATE)


def _analysed(clip: Audio, models: Sequence[VoiceModel]) -> list[dict]:
    """Nothing, where the clip is a pause or the channel has drowned it."""
    try:
        seconds = require_speech(clip, "").sum() * HOP_SECONDS
        data = [model.representation.extract(clip) for model in models]
    except InputError:
        return []
    return [{"seconds": seconds, "narrow": narrowness(clip), "data": data}]
