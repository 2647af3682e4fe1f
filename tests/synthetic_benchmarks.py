"""Synthetic benchmarks for the audit: sound ones, and the same with one defect planted.

Scores have a variance of 1 in each class, and share effects as those of the two
published ResNet lists of VoxCeleb1-H do. There the speaker brings 0.2 of a target's variance,
each speaker 0.12 of a non-target's and the pair 0.35, and the systems correlate at 0.85.
Each class is skewed towards the other by up to 0.5, which is what a list of VoxCeleb1-O shows.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ipdf_core.evaluation.audit.checks import audit
from ipdf_core.evaluation.trials import ScoredTrials

SESSIONS, TAKES = 6, 4
EACH = SESSIONS * TAKES
SIDE, PAIR, RECORDING, AGREEMENT, SKEW = 0.12, 0.35, 0.09, 0.85, 0.5


@dataclass
class World:
    """Trials between recordings numbered speaker * EACH + session * TAKES + take."""

    rng: np.random.Generator
    speakers: int
    gap: float  # between the better system's class means
    enroll: np.ndarray
    test: np.ndarray
    target: np.ndarray
    scores: np.ndarray  # (systems, trials), the better system first
    names: np.ndarray  # (speakers * EACH,) the speaker that the list gives each recording
    costs: tuple = ("sre06",)
    trained_on: list = field(default_factory=lambda: ["someone else"])
    unscored: np.ndarray | None = None  # (trials,) those that the systems leave out

    @property
    def first(self):
        return self.enroll // EACH

    @property
    def second(self):
        return self.test // EACH

    def only(self, rows):
        return replace(
            self,
            enroll=self.enroll[rows],
            test=self.test[rows],
            target=self.target[rows],
            scores=self.scores[:, rows],
        )

    def plus(self, enroll, test, target, scores):
        return replace(
            self,
            enroll=np.append(self.enroll, enroll),
            test=np.append(self.test, test),
            target=np.append(self.target, np.broadcast_to(target, len(enroll))),
            scores=np.hstack([self.scores, scores]),
        )

    def some(self, rows, share):
        rows = np.flatnonzero(rows)
        return self.rng.choice(rows, max(int(share * len(rows)), 1), replace=False)

    def results(self):
        numbers = np.arange(self.speakers * EACH)
        ids = [f"s{s}/v{n // TAKES}/{n}" for s, n in zip(self.names, numbers, strict=True)]
        speakers = [f"s{number}" for number in range(self.names.max() + 1)]
        a, b = self.first, self.second
        coded = pd.Categorical.from_codes
        table = pd.DataFrame(
            {
                "enroll": coded(self.enroll, ids),
                "test": coded(self.test, ids),
                "target": self.target,
                "enroll_speaker": coded(self.names[self.enroll], speakers),
                "test_speaker": coded(self.names[self.test], speakers),
                "sex": coded(np.where(a % 2 == b % 2, a % 2, 2), ["f", "m", "mixed"]),
                "accent": coded(np.where(a % 3 == b % 3, a % 3, 3), ["x", "y", "z", "mixed"]),
            }
        )
        results = [
            ScoredTrials(name, table.assign(score=scores))
            for name, scores in zip(("new", "old"), self.scores, strict=False)
        ]
        if self.unscored is None:
            return results
        return [replace(r.where(~self.unscored), unscored=table[self.unscored]) for r in results]

    def audit(self):
        return audit(self.results(), self.costs, trained_on=self.trained_on)


def sound(seed, *, speakers=None, eer=None, ratio=2.0):
    """Same-sex non-targets and targets across sessions, with `ratio` times the EER for "old".

    Unless given, there are 40 to 200 speakers and, before skewing, an EER of 1% to 6%. The
    speaker brings 0.2 to 0.4 of a target's variance, and some have several times others' trials.
    """
    rng = np.random.default_rng(seed)
    speakers = speakers or 2 * int(np.exp(rng.uniform(np.log(20), np.log(100))))
    eer, own = eer or np.exp(rng.uniform(np.log(0.01), np.log(0.06))), rng.uniform(0.2, 0.4)
    enroll, test = _trials(rng, speakers)
    a, b = enroll // EACH, test // EACH
    pair = np.minimum(a, b) * speakers + np.maximum(a, b)

    def effects():
        voice, side = rng.normal(size=(2, speakers))
        clarity, lure = RECORDING**0.5 * rng.normal(size=(2, speakers * EACH))
        rest = rng.normal(size=len(a))
        same = own**0.5 * voice[a] + clarity[enroll] + clarity[test]
        other = SIDE**0.5 * (side[a] + side[b]) + lure[enroll] + lure[test]
        other += PAIR**0.5 * rng.normal(size=speakers**2)[pair]
        left = 1 - 2 * RECORDING - np.where(a == b, own, 2 * SIDE + PAIR)
        return np.where(a == b, same, other) + left**0.5 * rest

    common, gaps = effects(), -2 * ndtri([eer, ratio * eer])
    normal = np.array([AGREEMENT**0.5 * common + (1 - AGREEMENT) ** 0.5 * effects() for _ in gaps])
    skew = np.where(a == b, *rng.uniform(0, SKEW, 2) * (-1, 1)) / 6
    scores = normal + skew * (normal**2 - 1) + gaps[:, None] * (a == b)
    names = np.arange(speakers * EACH) // EACH
    return World(rng, speakers, gaps[0], enroll, test, a == b, scores, names)


def _trials(rng, speakers, targets=4_000, nontargets=30_000):
    weights = rng.lognormal(sigma=0.5, size=speakers)
    a = rng.choice(speakers, targets + nontargets, p=weights / weights.sum())
    b = (a + 2 * rng.integers(1, speakers // 2, len(a))) % speakers
    b[:targets] = a[:targets]
    enroll, test = (side * EACH + rng.integers(EACH, size=len(a)) for side in (a, b))
    unordered = np.minimum(enroll, test) * speakers * EACH + np.maximum(enroll, test)
    rows = np.unique(unordered, return_index=True)[1]
    rows = rows[enroll[rows] // TAKES != test[rows] // TAKES]
    return enroll[rows], test[rows]


def _busy_speaker(world):
    """One with more target trials than three quarters of the speakers."""
    return np.argsort(np.bincount(world.first[world.target]))[3 * world.speakers // 4]


def few_speakers(world):
    """One speaker in 40 has targets that score like non-targets."""
    chosen = world.rng.choice(world.speakers, max(world.speakers // 40, 1), replace=False)
    world.scores[:, world.target & np.isin(world.first, chosen)] -= world.gap
    return world


def worse_group(world):
    """The women's targets score one standard deviation lower."""
    world.scores[:, world.target & (world.first % 2 == 0)] -= 1
    return world


def easy_targets(world):
    """A tenth more targets, from one session, which score 1.5 standard deviations higher."""
    rows = world.some(world.target, 0.1)
    enroll, first = np.unique(world.enroll[rows] // 2 * 2, return_index=True)
    return world.plus(enroll, enroll + 1, True, world.scores[:, rows[first]] + 1.5)


def across_sex(world):
    """A fifth of the non-targets cross the sexes, and score two standard deviations lower."""
    rows = world.some(~world.target, 0.2)
    world.test[rows] = (world.test[rows] + EACH) % (world.speakers * EACH)
    world.scores[:, rows] -= 2
    return world


def easy_nontargets(world):
    """Non-targets across accents score one standard deviation lower."""
    world.scores[:, world.first % 3 != world.second % 3] -= 1
    return world


def few_errors(world):
    """A prior of 0.001, with a fifth of the trials."""
    return replace(world.only(world.some(np.ones_like(world.target), 0.2)), costs=("sre10",))


def missing_scores(world):
    """The hardest 1% of the targets get no score."""
    edge = np.quantile(world.scores[0, world.target], 0.01)
    return replace(world, unscored=world.target & (world.scores[0] < edge))


def leakage(world):
    """Three speakers were trained on, and their targets score one standard deviation higher."""
    world.scores[:, world.target & (world.first < 3)] += 1
    return replace(world, trained_on=["s0", "s1", "s2", "someone else"])


def wrong_labels(world):
    """Non-targets labelled as targets make up 2% of the targets."""
    world.target[world.some(~world.target, 0.02 * world.target.sum() / np.sum(~world.target))] = 1
    return world


def same_person(world):
    """Half of one speaker's sessions go under a second id."""
    start = _busy_speaker(world) * EACH
    world.names[start : start + EACH // 2] = world.speakers
    return replace(world, target=world.names[world.enroll] == world.names[world.test])


def repeated_trials(world):
    """1% of the trials are listed twice."""
    rows = world.some(np.ones_like(world.target), 0.01)
    return world.plus(
        world.enroll[rows], world.test[rows], world.target[rows], world.scores[:, rows]
    )


def mirrored_trials(world):
    """1% of the trials are listed both ways round."""
    rows = world.some(np.ones_like(world.target), 0.01)
    return world.plus(
        world.test[rows], world.enroll[rows], world.target[rows], world.scores[:, rows]
    )


def self_trials(world):
    """One recording of each speaker is tried against itself."""
    own = np.arange(world.speakers) * EACH
    return world.plus(own, own, True, np.full((2, len(own)), world.gap + 4))


def _twin(world, noise=0.3):
    """Make "old" as good as "new", with errors of its own."""
    world.scores = world.scores[0] + noise * world.rng.normal(size=world.scores.shape)
    return world


def undecided(world):
    """The two systems are equally good."""
    return _twin(world)


def ranking_by_cost(world):
    """The better system gives 1% of the non-targets the scores of the best targets."""
    world.scores[0, world.some(~world.target, 0.01)] += 2 * world.gap
    world.scores[0, world.target] += 0.3
    return world


def ranking_by_group(world):
    """One system is 1.5 standard deviations worse on women's targets, the other 1 on men's."""
    _twin(world)
    for system, shift in enumerate((1, 1.5)):
        world.scores[system, world.target & (world.first % 2 != system)] -= shift
    return world


def ranking_by_speaker(world):
    """One system is 0.05 standard deviations better, but fails on one speaker's targets."""
    world.scores[1] = world.scores[0] + 0.05 * world.target
    busiest = np.bincount(world.first[world.target]).argmax()
    world.scores[1, world.target & (world.first == busiest)] -= world.gap
    return world


DEFECTS = {
    plant.__name__: plant
    for plant in (
        few_speakers,
        worse_group,
        easy_targets,
        across_sex,
        few_errors,
        missing_scores,
        leakage,
        wrong_labels,
        same_person,
        repeated_trials,
        mirrored_trials,
        self_trials,
        undecided,
        ranking_by_cost,
        ranking_by_group,
        ranking_by_speaker,
        easy_nontargets,
    )
}
