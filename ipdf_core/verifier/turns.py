"""Who speaks when, by name. Two people who speak at once get one name.

Windows are scored against the enrolled speakers, and then against each speaker's other windows. A
name must also hold for all of its speech together.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.frontend.quality import narrowness
from ipdf_core.frontend.speech import require_speech
from ipdf_core.verifier.identification import shortlist
from ipdf_core.verifier.model import Reference, VoiceModel, Voices
from ipdf_core.verifier.recordings import Recordings, at_model_rate
from ipdf_core.verifier.verification import NEEDS_REFERENCE
from ipdf_core.verifier.windows import WIDTH, only, windows_of

_STEP = 25  # frames of speech from one window to the next
_OVERLAP = WIDTH // _STEP  # windows that hold each frame
_SECTION, _MOST_PEOPLE = 1200, 20  # windows that are decided together, and the names among them
_LONGEST_PAUSE, _CHECKED = 100, 3000  # frames: within a turn; of a speaker, for their name
# In log ratios, chosen on LibriSpeech's training speakers: the cost of a change of speaker, the
# evidence that a window gives for someone else, and the least with which a speaker keeps the name.
_CHANGE, _OTHER, _KEEPS_NAME = 0.6, -1.25, -1.0
_OWN_WEIGHT, _PASSES = 2, 2  # of the likeness to a speaker's other windows, against the enrolment
_SLOPE = 25  # log ratio per unit of cosine, where nothing has calibrated it


@dataclass(frozen=True)
class Turn:
    start: float  # seconds
    end: float
    speaker: str | None  # None is someone else

    @property
    def title(self) -> str:
        return self.speaker or "someone else"


def find_turns(
    model: VoiceModel,
    enrolled: Recordings,
    audio: Audio,
    name: str,
    reference: Reference | None = None,
    progress: Progress = silent,
) -> list[Turn]:
    """Without ratios, all speech goes to the closest of the enrolled."""
    audio, known = at_model_rate(model, audio), enrolled.voices(model)
    require_speech(audio, name)
    (speech, row), narrow = windows_of(model, audio, None), narrowness(audio)
    starts = (np.arange(0, len(speech), _STEP) + (_STEP - WIDTH) // 2).clip(
        0, max(len(speech) - WIDTH, 0)
    )
    found = in_threads(lambda start: row(slice(start, start + WIDTH)), starts)
    rows, labels = (
        iter(counting(found, "Windows", progress, len(starts))),
        np.empty(len(speech), int),
    )
    seconds = max(WIDTH * HOP_SECONDS, model.ratios.shortest if model.ratios else 0)
    for section in np.array_split(np.arange(len(starts)), -(-len(starts) // _SECTION)):
        data = [next(rows) for _ in section]
        path = _path(model, known, model.voices(data[0].joined(data), seconds, narrow), reference)
        frames = slice(section[0] * _STEP, (section[-1] + 1) * _STEP)
        labels[frames] = path.repeat(_STEP)[: len(labels[frames])]
    for speaker in np.unique(labels[labels >= 0]) if model.ratios else ():
        # Windows say little each, so a name must also hold for the speaker's speech as a whole.
        own = speech[labels == speaker]
        if not _holds(model, known, speaker, only(audio, own[:_CHECKED]), narrow, reference):
            labels[labels == speaker] = -1
    changes = np.flatnonzero((np.diff(labels) != 0) | (np.diff(speech) > _LONGEST_PAUSE)) + 1
    return [
        Turn(
            round(frames[0] * HOP_SECONDS, 2).item(),
            round((frames[-1] + 1) * HOP_SECONDS, 2).item(),
            enrolled.names[who[0]] if who[0] >= 0 else None,
        )
        for frames, who in zip(np.split(speech, changes), np.split(labels, changes), strict=True)
    ]


def rttm_of(recording: str, turns: Iterable[Turn]) -> str:
    """NIST's Rich Transcription Time Marked lines, whose fields can hold no spaces."""

    def word(text: str) -> str:
        return re.sub(r"\s+", "_", text)

    return "".join(
        f"SPEAKER {word(PurePath(recording).stem)} 1 {turn.start:.2f} {turn.end - turn.start:.2f} "
        f"<NA> <NA> {word(turn.title)} <NA> <NA>\n"
        for turn in turns
    )


def _llrs(
    model: VoiceModel, known: Voices, tests: Voices, reference: Reference | None
) -> tuple[Array, Array]:
    """The best candidates and their unbounded log ratios, (n, k) each."""
    best, pairs, _ = shortlist(model, known, tests, tests.points @ known.points.T, reference)
    llrs = model.ratios.unbounded(pairs) if model.ratios else _SLOPE * pairs["score"].to_numpy()
    if np.isnan(llrs).all():
        raise NEEDS_REFERENCE
    return best, np.nan_to_num(llrs, nan=2 * _OTHER).reshape(best.shape)


def _path(model: VoiceModel, known: Voices, windows: Voices, reference: Reference | None) -> Array:
    """Each window's row of `known`, or -1 for someone else."""
    parts = [_llrs(model, known, windows[part], reference) for part in blocks(len(windows), 128)]
    best, llrs = map(np.concatenate, zip(*parts, strict=True))
    people, wins = np.unique(best[:, 0], return_counts=True)
    people, unlisted = people[np.argsort(-wins)[:_MOST_PEOPLE]], llrs[:, -1:]
    columns = [np.where(best == person, llrs, unlisted).max(axis=1) for person in people]
    evidence = np.column_stack([*columns, np.full(len(best), _OTHER if model.ratios else -np.inf)])
    path, places = _smoothed(evidence), np.arange(len(best))
    # A speaker's windows are more like each other than like an enrolment from another day.
    apart = np.abs(places[:, None] - places) >= _OVERLAP
    cosines, slope = (
        apart * (windows.points @ windows.points.T),
        model.ratios.slope if model.ratios else _SLOPE,
    )
    for _ in range(_PASSES):
        members = np.eye(evidence.shape[1])[path]
        counts = apart @ members
        likeness = np.ma.masked_array(cosines @ members / counts.clip(1), counts < _OVERLAP - 2)
        path = _smoothed(
            evidence + _OWN_WEIGHT * slope * (likeness - likeness.mean(1, keepdims=True)).filled(0)
        )
    return np.append(people, -1)[path]


def _smoothed(evidence: Array) -> Array:
    """Viterbi's best path (n,) through (n, states) log ratios of overlapping windows."""
    totals, states = np.zeros(evidence.shape[1]), np.arange(evidence.shape[1])
    before = np.empty(evidence.shape, int)
    for step, row in enumerate(evidence / _OVERLAP):
        changed = totals.max() - _CHANGE
        before[step] = np.where(changed > totals, totals.argmax(), states)
        totals = np.maximum(totals, changed) + row
    path = [totals.argmax()]
    for earlier in before[:0:-1]:
        path.append(earlier[path[-1]])
    return np.array(path[::-1])


def _holds(
    model: VoiceModel,
    known: Voices,
    speaker: int,
    said: Audio,
    narrow: float,
    reference: Reference | None,
) -> bool:
    assert model.ratios is not None
    try:
        data = model.representation.extract(said)
    except InputError:  # a scrap, or a noise between the turns
        return False
    voice = model.voices(data, max(said.seconds, model.ratios.shortest), narrow)
    best, llrs = _llrs(model, known, voice, reference)
    return bool((llrs[best == speaker] >= _KEEPS_NAME).any())
