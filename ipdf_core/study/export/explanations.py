"""How to read each result and each column, in the same words on the page and in the report."""

from ipdf_core.evaluation.columns import measure_headed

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
# A measure has its own help. These are the other columns.
_MEANINGS = {
    "System": "What scored the trials: a score list, or a system that is computed here",
    "Set": "The test set, which is the list of trials on which the system is judged",
    "Cost": "The prior and the costs of errors, at which minDCF and actDCF are taken",
    "Misses": "How many target trials score below the threshold",
    "False alarms": "How many non-target trials score at or above the threshold",
    "DCF": "The detection cost at this threshold, over the cost of ignoring the scores",
    "Operating point": "The rule that sets the threshold",
    "Speaker": "The speaker. A non-target trial counts for both of its speakers",
    "Enrolment id": "The enrolment side's id, which stands for a speaker who is not named",
    "Mean target score": "The average score against the speaker's own recordings",
    "Mean non-target score": "The average score against other people's recordings",
    "Enrolment": "The id of the recording or model that the test is compared with",
    "Test": "The id of the test recording",
    "Score": "Higher means more alike",
    "Enrolled speaker": "Who speaks on the enrolment side",
    "Test speaker": "Who speaks in the test recording",
    "Term": "A system's score, a measure of quality, or the constant (bias)",
    "Weight": "What the term is multiplied by, in the sum that is the log-likelihood ratio",
    "Enrolment channel": "What the known speaker's recording went through",
    "Test channel": "What the recording in question went through",
    "SNR dB": "The signal-to-noise ratio: how much louder the speech is than the noise",
    "Test seconds": "Each test recording is cut to at most this length",
    "Seconds of speech": "The median amount of speech in this band's test recordings",
    "No speech found": "How many trials had no speech on one side. They count as rejected",
    "Utterance cost": "The arithmetic operations that compensate one utterance. It is paid once",
    "Trial cost": "The arithmetic operations of one trial's inner product",
    "Fastest": "The seconds of the quickest run",
    "Slowest": "The seconds of the slowest run",
    "Relative": "The time as a share of that of q/jfa/fa",
    "Paper": "The same share, as the paper gives it",
    "GFLOP": "Thousands of millions of arithmetic operations, counted and not timed",
    "Relative GFLOP": "The operations as a share of those of q/jfa/fa",
    "Precomputation, s": "The seconds of work that is done once for a model, and not for each run",
    "Recording": "The file's name, or the utterance's id",
    "Cluster": "Recordings with the same number are taken for one speaker",
    "Label": "The speaker whom the workspace names, and whom clustering never sees",
    "Class": "What the classifier is to tell apart, such as a word",
    "Clips": "How many recordings are of this class",
    "Voices": "How many different people speak them",
    "Wrong": "How many test clips were given another class than their own",
    "Utterance": "The id of one recording, or of a stretch of one",
    "Session": "One occasion of recording, such as a call or a chapter",
}


def meaning(heading: str) -> str:
    """Empty for a heading that is the user's own."""
    if heading.endswith(" interval"):
        return "Where the figure to the left lies with 95% confidence, found by resampling"
    measure = measure_headed(heading)
    return measure.help if measure else _MEANINGS.get(heading, "")
