"""Whether the discriminative trainers did better than their HMMs, in words."""

import numpy as np
from scipy.special import bdtr, stdtr

from ipdf_core.augmented.outcome import Outcome
from ipdf_core.common.wording import counted

_TRAINERS = ("max-margin", "cml")
_LEVEL = 0.05 / len(_TRAINERS)  # either trainer may win by chance


def chance(outcome: Outcome, system: str) -> float:
    """The two-sided p-value of the difference between `system` and the base models.

    It is McNemar's exact test over clips. Where speakers were left out in turn, it is the larger
    of that and a paired t-test over speakers, since one speaker's clips go wrong together.
    """
    gains = outcome.wrong("base").astype(int) - outcome.wrong(system)
    mended, spoilt = np.sum(gains > 0), np.sum(gains < 0)
    over_clips = min(2 * bdtr(min(mended, spoilt), mended + spoilt, 0.5), 1.0)
    if outcome.speakers is None:
        return float(over_clips)
    each = np.bincount(np.unique(outcome.speakers, return_inverse=True)[1], gains)
    error = max(each.std(ddof=1) / np.sqrt(len(each)), 1e-12)
    return float(max(over_clips, 2 * stdtr(len(each) - 1, -abs(each.mean()) / error)))


def verdict(outcome: Outcome) -> str:
    """A gain or a loss that chance does not explain; or that it is a tie, and why."""
    clear = [name for name in _TRAINERS if chance(outcome, name) < _LEVEL]
    if not clear:
        return f"This is a tie: neither trainer differs clearly from the base HMMs. {_why(outcome)}"
    return " ".join(
        _difference(outcome, name) if name in clear else f"With {name}, it is a tie."
        for name in _TRAINERS
    )


def _difference(outcome: Outcome, system: str) -> str:
    base, own, p = outcome.wrong("base"), outcome.wrong(system), chance(outcome, system)
    return (
        f"With {system}, the errors {'fall' if own.sum() < base.sum() else 'rise'} from "
        f"{base.sum():,} to {own.sum():,} ({'p < 0.001' if p < 0.001 else f'p = {p:.3f}'})."
    )


def _why(outcome: Outcome) -> str:
    errors = int(outcome.wrong("base").sum())
    if 2 * 0.5**errors >= _LEVEL:  # even mending them all could be chance
        return (
            f"The HMMs make {counted(errors, 'error')}, which leaves too little to mend for a "
            "gain to show. Test on more clips, or on harder ones."
        )
    if outcome.speakers is not None:
        return (
            "The trainers learn to mend mistakes on the training speakers. A new speaker often "
            "brings other mistakes, and only a gain that most speakers share can show."
        )
    return (
        "The trainers mend only mistakes that follow a pattern in the training clips. Either the "
        "HMMs leave few of those, or there are too few clips to learn the pattern or to show it."
    )
