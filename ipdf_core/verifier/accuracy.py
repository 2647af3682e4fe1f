"""How well identification does on a workspace's own trial speakers."""

from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.scoring.trials.splits import grouped
from ipdf_core.verifier.identification import Rule, shortlist
from ipdf_core.verifier.model import VoiceModel
from ipdf_core.verifier.recordings import Recordings
from ipdf_core.workspace.ratios import seconds_of

_BLOCK, _SPEAKERS = 256, 16


@dataclass(frozen=True, eq=False)
class Accuracy:
    tests: int
    cmc: Array  # (N,): the share of tests whose speaker is among the first 1, 2, ...
    named: float | None  # the share of tests that are accepted, under the right name
    strangers_rejected: float | None  # with each test's own speaker taken out of the gallery

    @property
    def summary(self) -> dict[str, float]:
        shares = {
            "Ranked first": self.cmc[0],
            "In the first five": self.cmc[:5][-1],
            "Named rightly": self.named,
            "Strangers rejected": self.strangers_rejected,
        }
        return {name: float(share) for name, share in shares.items() if share is not None}

    @property
    def sentence(self) -> str:
        return (
            f"{len(self.cmc):,} speakers, each enrolled on one session, and {self.tests:,} tests "
            "from their other sessions. A stranger is a test whose speaker has been taken out."
        )


def protocol(utterances: pd.DataFrame) -> tuple[Array, Array]:
    """Rows that enrol, from each speaker's first session, and rows that test, from the others."""
    enrolling = utterances["split"] == "enroll"
    first = utterances["speaker"].map(utterances[enrolling].groupby("speaker")["session"].first())
    in_first = utterances["session"] == first
    tests = (utterances["split"] == "test") & first.notna() & ~in_first
    return np.flatnonzero(enrolling & in_first), np.flatnonzero(tests)


@memoised()
def trial_speakers(model: VoiceModel) -> Recordings:
    """Their voiceprints, enrolled as `protocol` says."""
    table = model.workspace.utterances
    if not (groups := grouped(table, protocol(table)[0])):
        raise InputError("This model knows no speakers. Enrol some of your own.")
    names = table["speaker"].iloc[[rows[0] for rows in groups]]
    data, own = [], model.workspace.own
    for block in blocks(len(groups), _SPEAKERS):  # one reading for each speaker would be slow
        read = model.representation.data[np.concatenate(groups[block])]
        ends = np.cumsum([0, *map(len, groups[block])])
        data.append(read.pooled(starmap(range, pairwise(ends))))
    starts = np.cumsum([0, *map(len, groups[:-1])])
    seconds = np.add.reduceat(seconds_of(own, np.concatenate(groups)), starts)
    return Recordings.plain(names, data[0].joined(data), seconds, speakers=names)


@memoised(4)
def accuracy(model: VoiceModel, rule: Rule, *, progress: Progress = silent) -> Accuracy:
    """A tie counts as a loss."""
    enrolled, rows = trial_speakers(model), protocol(model.workspace.utterances)[1]
    if not len(rows) or len(enrolled) < 2:
        raise InputError(
            "Measuring identification needs two enrolled speakers, and a test from another "
            "session than its speaker's enrolment. This workspace lacks them."
        )
    model, reference = model.suited_to(None, enrolled.speakers)
    known, places = enrolled.voices(model), []
    passed: tuple[list[Array], list[Array]] = [], []  # with each test's speaker, and without
    for block in counting(blocks(len(rows), _BLOCK), "Identifying", progress):
        tests = model.of_rows(rows[block])
        cosines, own = tests.points @ known.points.T, tests.speakers[:, None] == known.speakers
        places.append((cosines >= cosines[own][:, None]).sum(axis=1) - 1)
        for absent, rest in enumerate((cosines, np.where(own, -2, cosines))):
            best, pairs, people = shortlist(model, known, tests, rest, reference)
            values = model.ratios(pairs, people) if model.ratios else pairs["score"].to_numpy()
            if (level := rule.level(model, len(known) - absent, people)) is not None:
                passed[absent].append(values.reshape(best.shape)[:, 0] >= level)
    cmc = np.bincount(np.concatenate(places), minlength=len(known)).cumsum() / len(rows)
    if not passed[0]:
        return Accuracy(len(rows), cmc, None, None)
    as_known, as_stranger = map(np.concatenate, passed)
    named = as_known & (np.concatenate(places) == 0)
    return Accuracy(len(rows), cmc, named.mean().item(), 1 - as_stranger.mean().item())
