"""How to read each result, in the same words on the page and in the report."""

DET = (
    "Lower left is better. Any bands are 95% intervals at each point. Left of or below the dotted "
    "corner a curve rests on fewer than 30 errors."
)
MANY_TESTS = (
    "Each test stands alone. Among many pairs of equal systems, about 1 in 20 will seem to differ."
)
COST = (
    "Scores read as log-likelihood ratios (solid) against the best threshold in hindsight "
    "(dashed). The gap is lost to calibration; above 1, ignoring the scores costs less."
)
TIPPETT = (
    "Once calibrated, targets (solid) lie right of 0 and non-targets (dashed) left of it. Those on "
    "the wrong side are misleading evidence."
)
ZOO = (
    "A point a speaker, or an enrolment id where speakers are unknown; larger with more misses. "
    "Doves are easy. Worms match others well and themselves badly. Lines are quartiles."
)
GROUP_INTERVALS = (
    "Intervals are 95%, resampling each group's speakers, and need five of them. Where there is no "
    "error, 0 to 0 means only that the trials are too few to show one."
)
WITHOUT_SPEAKERS = "Intervals are 95%. Where speakers are unknown, they may be too narrow."
RAW_DCF = "minDCF and actDCF are normalised; DCF ×100 is the raw minimum, as in the IPDF paper."
A_DCF = (
    "The a-DCF is ASVspoof 5's: priors 0.9405, 0.0095 and 0.05 and costs 1, 10 and 10, for "
    "targets, non-targets and spoofs."
)
