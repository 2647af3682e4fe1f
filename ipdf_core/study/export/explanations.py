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
