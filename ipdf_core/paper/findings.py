"""What Campbell, Karam and Sturim (2009) report, and their findings as claims to be tested.

The published figures are of NIST SRE 2006, and none is ours.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ipdf_core.evaluation.bootstrap import resample
from ipdf_core.evaluation.intervals import FEWEST_UNITS, paired_test
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.paper.survey import Condition, within
from ipdf_core.scoring.system import System
from ipdf_core.workspace.score_store import Summary

Verdict = Literal["supported", "contradicted", "undecided"]

# No test can show that two systems are equal, so "as good" needs a margin. This share of the EER
# is about half the width of the paper's own interval, 2.6% to 3.3% around 2.90%.
MARGIN = 0.1


class PaperRow(NamedTuple):
    """EER in percent and minDCF x100, on all trials and on the English ones."""

    eer: float
    min_dcf: float
    english_eer: float
    english_min_dcf: float


TABLE_1 = {
    "svm/nap/nap": PaperRow(3.82, 1.82, 2.62, 1.17),
    "q/jfa/fa": PaperRow(3.07, 1.57, 2.11, 1.23),
    "kl/jfa/fa": PaperRow(3.21, 1.70, 2.32, 1.32),
    "kl/jfa/jfa": PaperRow(8.73, 5.06, 8.06, 4.45),
    "kl/fa/fa": PaperRow(2.93, 1.55, 1.89, 0.93),
    "kl/nap/nap": PaperRow(3.03, 1.55, 1.92, 0.95),
    "kl/oblique/oblique": PaperRow(7.10, 3.60, 6.49, 3.13),
    "gm/fa/fa": PaperRow(2.90, 1.59, 1.73, 0.98),
    "gm/nap/nap": PaperRow(3.01, 1.66, 1.89, 1.05),
    "gm/nap/none": PaperRow(3.95, 1.93, 2.76, 1.26),
    "kl-kernel/nap/nap": PaperRow(4.95, 2.46, 3.73, 1.75),
    "kl-kernel/fa/fa": PaperRow(5.52, 2.85, 4.43, 2.15),
    "glds/matched/matched": PaperRow(3.60, 1.93, 2.27, 1.23),
    "gaussian/matched/matched": PaperRow(5.07, 2.52, 3.89, 1.87),
    "fisher/matched/matched": PaperRow(3.56, 1.89, 2.22, 1.12),
}

# Compute time, relative to the JFA baseline.
TABLE_2 = {"q/jfa/fa": 1.0, "gm/fa/fa": 0.17, "gm/nap/nap": 0.08, "gm/nap/none": 0.04}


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


def judgement_of(
    finding: Finding, system: Callable[[str], System] = System, condition: Condition | None = None
) -> Summary:
    """`system` gives a name its settings."""
    return Summary(judged_on, (system(finding.system), system(finding.rival)), (finding, condition))


def judged_on(
    system: ScoredTrials, rival: ScoredTrials, finding: Finding, condition: Condition | None
) -> dict[str, Any]:
    """The fields of a `Judgement`, on all trials or those of one condition."""
    return asdict(judge(finding, within(system, condition), within(rival, condition)))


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
