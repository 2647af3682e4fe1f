"""The paper's findings, each as a claim about two systems that a paired test can judge."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from ipdf_core.evaluation.bootstrap import resample
from ipdf_core.evaluation.intervals import FEWEST_UNITS, paired_test
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.paper.survey import Condition

Verdict = Literal["supported", "contradicted", "undecided"]

# No test can show that two systems are equal, so "as good" needs a margin. This share of the EER
# is about half the width of the paper's own interval, 2.6% to 3.3% around 2.90%.
MARGIN = 0.1


@dataclass(frozen=True)
class Finding:
    """The claim is that `system` has a lower EER than `1 + margin` times its `rival`'s."""

    title: str
    claim: str
    system: str
    rival: str
    margin: float = 0.0


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    evidence: str
    lead: float  # the rival's EER less the system's
    interval: tuple[float, float] | None  # of the lead; None where no test is possible
    needed: float  # the lead that the claim must exceed


FINDINGS = (
    Finding(
        "Weights help",
        "Weighting by what each utterance contains beats the UBM's fixed weights.",
        "gm/nap/nap",
        "kl-kernel/nap/nap",
    ),
    Finding(
        "Removing U is what matters",
        "Projecting the nuisance subspace away beats leaving it in.",
        "gm/nap/nap",
        "gm/none/none",
    ),
    Finding(
        "A fixed metric is as good as a varying one",
        f"One projection for all utterances comes within {MARGIN:.0%} of the EER of one for each.",
        "gm/nap/nap",
        "gm/fa/fa",
        MARGIN,
    ),
    Finding(
        "V alone is poor",
        "Removing U beats keeping only the speaker subspace.",
        "kl/fa/fa",
        "kl/jfa/jfa",
    ),
)


def judged_on(
    system: ScoredTrials, rival: ScoredTrials, finding: Finding, condition: Condition | None
) -> dict[str, Any]:
    """The fields of a `Judgement`, on all trials or those of one condition."""
    if condition:
        rows = system.table[condition[0]] == condition[1]
        system, rival = system.where(rows), rival.where(rows)
    return asdict(judge(finding, system, rival))


def judge(finding: Finding, system: ScoredTrials, rival: ScoredTrials) -> Judgement:
    """Both results are of the same trials."""
    needed = -finding.margin * rival.curve.eer
    if np.allclose(system.table["score"], rival.table["score"], rtol=1e-3, atol=_noise(system)):
        same = "The two systems give the same scores here, so there is nothing to test."
        return Judgement("undecided", same, 0.0, None, needed)
    test = paired_test(system, rival)
    if resample(system).units < FEWEST_UNITS:
        return Judgement("undecided", test.sentence, -test.difference, None, needed)
    low, high = -test.interval[1], -test.interval[0]
    verdict: Verdict = (
        "supported" if low > needed else "contradicted" if high < needed else "undecided"
    )
    return Judgement(verdict, test.sentence, -test.difference, (low, high), needed)


def _noise(result: ScoredTrials) -> float:
    """What float32 rounding can do to these scores."""
    return 1e-4 * float(result.table["score"].abs().max())
