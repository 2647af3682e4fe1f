"""What people call columns and classes, and how they write values."""

import re
from unicodedata import normalize

IGNORE = "-"
ROLES = (
    *("enroll", "test", "score", "label", "side", "image", "enroll_speaker", "test_speaker"),
    *("pair", "system", "trial_weight", "scored", "unscored"),
)
NONTARGET, TARGET, SPOOF, BONA_FIDE = range(4)

AUDIO = (
    r"(?i)\.(wave?|flac|sph|nist|og[ga]|opus|mp[234]|m4[abv]|aac|web[ma]|amr|awb|3g[ap]|mov|mk[av]"
    r"|avi|wm[av]|aif[fc]?|au|caf|w64|shn|wv[12]?)$"
)
NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
# One number as PyTorch and NumPy print it: tensor(0.5), tensor([0.5]), [0.5], np.float32(0.5).
WRAPPED = r"^(?:(?:tensor|array|np\.float\d+)\(\[*([^\[\]()]*)\]*\)|\[+([^\[\]]*)\]+)$"
MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "none", "null")
NO_NUMBER = (*MISSING, *(sign + name for sign in ("", "+", "-") for name in ("inf", "infinity")))


def word(title: str) -> str:
    """A column's title without case, units or punctuation: "Speaker ID" is "speakerid"."""
    return re.sub(r"[(\[].*[)\]]|[\W_]", "", normalize("NFKC", title[:200]).lower())


def scale_of(title: str) -> str:
    """The scale of likelihood ratios that a title states, as "log10_LR" and "LR (log10)" do."""
    whole = word(re.sub(r"[()\[\]]", "", title))
    if re.fullmatch(r"(log10|lg)(l?lr|likelihoodratio)?|(l?lr|loglr)(log|base)?10", whole):
        return "log10"
    return "ratio" if re.fullmatch(r"lrs?|likelihoodratios?", whole) else ""


def unit_of(title: str) -> str:
    """The ending of a time's role, such as "_ms" for "Start (ms)". Empty for seconds."""
    found = re.search(r"[(\[](\w+)[)\]]", title.lower())
    units = {"ms": "_ms", "msec": "_ms", "milliseconds": "_ms", "samples": "_sample"}
    return units.get(found[1], "") if found else ""


def role_in(title: str) -> str:
    """What a column of trials holds by its title alone, such as "score". Empty if unknown."""
    unknown = "score" if SYSTEM.search(word(title)) else ""
    return "score" if scale_of(title) else TITLES.get(word(title), unknown)


def role_of(title: str) -> str:
    """What a manifest's column of this title holds, such as "speaker". Empty for an unknown one."""
    return UTTERANCE_TITLES.get(word(title), "")


def _titles(stems: str, endings: str = "") -> list[str]:
    return [stem + ending for stem in stems.split() for ending in ["", *endings.split()]]


def _speakers(stems: str) -> list[str]:
    return [s + ending for s in stems.split() for ending in _titles("speaker spk subject", "id")]


_ENROLL = "enroll enrol enrollment enrolment model ref reference gallery template claimed train"
_TEST = "test segment seg probe query verification"
_ENDINGS = "id name utt uttid utterance file wav path audio segment seg label key"
_THINGS = _titles("utt utterance file wav path audio id seg segment speaker spk recording", "id")
_TITLES = {
    "enroll": [
        *_titles(_ENROLL, _ENDINGS),
        *(thing + mark for thing in _THINGS for mark in "1ax" if thing + mark != "idx"),
        *("bioreftemplateid", "biorefreferenceid", "known"),
    ],
    "test": [
        *_titles(_TEST, _ENDINGS),
        *(thing + mark for thing in _THINGS for mark in "2by"),
        *("probetemplateid", "probereferenceid", "questioned"),
    ],
    "enroll_speaker": [*_speakers(f"{_ENROLL} bioref"), "claimedid"],
    "test_speaker": [*_speakers(f"{_TEST} real true"), "realid"],
    "score": _titles(
        "score scores llr loglr loglikelihoodratio similarity sim cosine cosinesimilarity cos "
        "cossim plda distance dist yscore sasvscore",
        "score",
    ),
    "label": _titles(
        "label labels lab target istarget targettype trialtype truth groundtruth gt key class "
        "type same issame samespeaker sameidentity samesource genuine isgenuine match ytrue "
        "cmlabel asvlabel"
    ),
    "side": ["side"],
    "image": ["imageid"],  # NIST's audio-visual trials have three ids
    "trial_weight": ["weight", "trialweight"],
    "scored": _titles("scored isscored evaluated isevaluated evaluate include included valid"),
    "unscored": _titles("unscored notscored noscore exclude excluded ignore ignored skip"),
    IGNORE: ["decision", "prediction", "predicted", "pred", "ypred", "accept", "accepted", "index"],
}
TITLES = {title: role for role, titles in _TITLES.items() for title in titles}
# The words that mark a header.
HEADINGS = {*TITLES, "spk", "filename", "channel", "lr", "log10", "log10lr", "system"}

# Titles such as rec_a and rec_b, or enroll_room and test_room, are the two sides of one thing.
SIDES = [*map(tuple, ("ab", "12", "xy", "01")), ("left", "right"), ("known", "questioned")]
SIDES += [(first, second) for first in ("enroll", "enrol", "ref") for second in ("test", "probe")]
SPEAKERS = {*_titles("speaker spk subject talker person identity client", "id name"), "sourceid"}
# Parts of titles that mark one system's scores, and a number that is no score.
SYSTEM = re.compile(r"scor|llr|cos|sim|plda|dist|sys|model|net|norm|ecapa|vec|gmm|baseline|fus")
MEASUREMENT = re.compile(r"dur|snr|len|time|second|frames|quality|thresh|count|rank|^age|age$")
SYSTEM_TITLES = {*_titles("system sys method algorithm backend network", "name id")}
# What the same trials may be repeated under, other than systems.
CONDITION = re.compile(
    r"snr|noise|channel|condition|codec|duration|room|language|split|(sub|data|test)?set|partition|"
    r"phrase|session|gender|sex"
)

# Words are compared without case or punctuation.
WORDS = {
    **dict.fromkeys(_titles("target tgt tar genuine client same match mated positive"), TARGET),
    **dict.fromkeys(_titles("nontarget nontgt nontar non imp impostor imposter"), NONTARGET),
    **dict.fromkeys(_titles("different diff nonmatch mismatch nonmated negative"), NONTARGET),
    **dict.fromkeys(_titles("spoof spoofed fake deepfake"), SPOOF),
    **dict.fromkeys(_titles("bonafide real"), BONA_FIDE),
}
FLAGS = {  # True marks a target
    **dict.fromkeys(("1", "+1", "1.0", "1,0", "1.000000000000000000e+00", "true", "yes"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "0.000000000000000000e+00", "false", "no"), False),
    **dict.fromkeys(("-1", "−1", "-1.0", "-1,0", "-1.000000000000000000e+00"), False),
}
YES_OR_NO = FLAGS | {"t": True, "y": True, "f": False, "n": False}  # under a title that asks
SCORED = {"scored": True, "unscored": False, "notscored": False, "noscore": False}

# The columns of a manifest. Where a file has several titles for one role, the earliest here wins.
UTTERANCE_ROLES = {
    "id": _titles("id utteranceid uttid utterance utt segmentid segment"),
    "path": _titles("path filepath audiopath wavpath audiofilepath audiofile wavfile file filename")
    + _titles("wav audio"),
    "speaker": _titles("speaker speakerid spk spkid speakername subjectid clientid"),
    "label": _titles("label class"),
    "session": _titles("session sessionid"),
    "sex": _titles("sex gender"),
    "split": _titles("split"),
    "start": _titles("start starttime begin offset onset startsec startseconds"),
    "end": _titles("end endtime stop stoptime endsec endseconds"),
    "start_ms": _titles("startms"),
    "end_ms": _titles("endms stopms"),
    "start_sample": _titles("startsample wavstart"),
    "end_sample": _titles("endsample stopsample wavstop"),
    "channel": _titles("channel side"),
}
UTTERANCE_TITLES = {title: role for role, titles in UTTERANCE_ROLES.items() for title in titles}
# These may mean something else, so they count only in a manifest that names no speakers otherwise.
PEOPLE = _titles(
    "talker student pupil participant person subject reader actor voice who fullname name"
)
SEXES = {
    **dict.fromkeys(("m", "male", "man", "men", "male_masculine"), "m"),
    **dict.fromkeys(("f", "female", "woman", "women", "female_feminine"), "f"),
}
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("enroll", "enrol", "enrollment", "enrolment"), "enroll"),
    **dict.fromkeys(("test", "testing", "probe", "eval", "evaluation"), "test"),
}
