"""The layouts that toolkits and evaluations write. A new one is a line in `_TABLE`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ipdf_core.io.tables.columns import Column, label_columns
from ipdf_core.io.tables.roles import AmbiguousColumns, Roles, how_to_name
from ipdf_core.io.tables.vocabulary import IGNORE, word

MATRIX = "matrix"  # the one dialect whose cells, and not its rows, are trials

# A file without titles has its roles in order: "-" ignores a column, "*" leaves one to the later
# rules, and "..." allows more. A file with titles has title=role, where "?" marks an optional one.
_TABLE = """
Kaldi        | scores     | enroll test score
Kaldi        | key trials | enroll test label ...
Kaldi        | labels     | id speaker
VoxCeleb     | scores     | score enroll test
VoxCeleb     | scores     | score enroll test label ...
VoxCeleb     | scores     | label enroll test score ...
VoxCeleb     | key trials | label enroll test ...
WeSpeaker    | scores     | enroll test score label ...
SpeechBrain  | scores     | enroll test label score ...
SpeechBrain  | manifest   | ID=id wav=path start=start_sample stop=end_sample spk_id?=speaker
bt4vt        | scores     | ref_file=enroll com_file=test sc=score lab=label
NeMo         | manifest   | audio_filepath=path offset?=start label?=label
Common Voice | manifest   | client_id=speaker path=path up_votes=- down_votes?=- sentence?=- sentence_id?=- segment?=-
ESPnet       | scores     | pair score label
ESPnet       | key        | pair label
NIST         | scores     | modelid=enroll segmentid=test imageid?=image side?=side LLR=score
NIST         | key        | modelid=enroll segmentid=test imageid?=image side?=side targettype=label
NIST         | scores     | - - - - enroll test decision score
NIST         | scores     | - - - enroll test side decision score
NIST         | scores     | - - - - enroll test side decision score
ALIZE        | scores     | - enroll decision test score
bob          | scores     | label score
bob          | scores     | enroll_speaker test_speaker test score
bob          | scores     | enroll_speaker enroll test_speaker test score
bob          | scores     | bio_ref_subject_id=enroll_speaker probe_subject_id=test_speaker probe_key?=test score=score
ASVspoof     | scores     | spk=enroll filename=test sasv-score=score
ASVspoof     | key        | spk=enroll filename=test asv-label=label
ASVspoof     | scores     | attack label score
ASVspoof     | scores     | test attack label score
ASVspoof     | key        | enroll_speaker test * attack label
ASVspoof     | key        | enroll_speaker test * * attack label ...
ASVspoof     | key        | enroll_speaker test * * * * * attack label *
"""  # noqa: E501
Placed = dict[Column, str]


class Dialect(NamedTuple):
    name: str
    kinds: str
    columns: str

    @property
    def is_titled(self) -> bool:
        return "=" in self.columns

    def place(self, columns: list[Column]) -> Placed:
        """Its roles on these columns. Empty if their titles or their number are not its own."""
        parts = self.columns.split()
        if self.is_titled:
            found = {column.word: column for column in reversed(columns)}
            titles = dict(part.split("=") for part in parts)
            if not all(title.endswith("?") or word(title) in found for title in titles):
                return {}
            return {found[word(t)]: role for t, role in titles.items() if word(t) in found}
        fixed = [part for part in parts if part != "..."]
        if len(columns) < len(fixed) or (len(columns) > len(fixed) and fixed == parts):
            return {}
        return {column: role for column, role in zip(columns, fixed, strict=False) if role != "*"}

    def fits(self, columns: list[Column]) -> bool:
        """A title vouches for what its column holds, but not for the unit."""
        named = {role: column for column, role in self.place(columns).items()}
        if not named or self.is_titled:
            return bool(named) and ("end_sample" not in named or _count_samples(named))
        untitled = all(column.word.isdigit() for column in columns if column.word)
        return untitled and all(_suits(role, named, columns) for role in named)


DIALECTS = [Dialect(*map(str.strip, line.split("|"))) for line in _TABLE.strip().splitlines()]


def dialect_names(kind: str) -> list[str]:
    names = dict.fromkeys(dialect.name for dialect in DIALECTS if kind in dialect.kinds)
    return [*names, *[MATRIX] * (kind == "scores")]


def by_dialect(roles: Roles) -> None:
    """A dialect fits if the table has its titles, or has no titles and the right content in each
    column. If there is a key, it must know the ids. The fullest dialect that fits gives its roles.
    """
    asked, kind, columns = roles.table.reading.dialect, roles.kind, roles.columns
    known = [d for d in DIALECTS if kind in d.kinds and word(asked) in ("", word(d.name))]
    fitting = [d for d in known if d.fits(columns) and _agree_with_key(d.place(columns), roles)]
    if asked and not fitting:  # the user knows better than a sample of the content
        fitting = [d for d in known if d.place(columns)]
    if asked and not fitting:
        raise AmbiguousColumns(
            f"{roles.table.name}: its columns are not those of a dialect named {asked!r}. Those "
            f"for {kind} are: {', '.join(dialect_names(kind)) or 'none'}.",
            how_to_name(kind),
        )
    found = [(dialect.name, dialect.place(columns)) for dialect in fitting]
    found = [(n, own) for n, own in found if not any(own.items() < o.items() for _, o in found)]
    if any(own != found[0][1] for _, own in found):
        choices = " or as ".join(f"{name} ({' '.join(own.values())})" for name, own in found)
        cause = f"{roles.table.name}: it could be read as {choices}."
        raise AmbiguousColumns(cause, how_to_name(kind))
    roles.dialect, own = found[0] if found else ("", {})
    roles.given |= {column: IGNORE if role == "decision" else role for column, role in own.items()}


def _suits(role: str, named: Mapping[str, Column], columns: list[Column]) -> bool:
    """Whether the column that a dialect has in this role holds what the role needs."""
    column = named[role]
    match role:
        case "score":  # whole numbers will do, if nothing else looks more like a score
            whole = column.is_numeric and column.given and not (column.is_flag or column.is_label)
            rivals = (other.is_fractional or other.has_odd_fractions for other in columns)
            return column.is_fractional or bool(whole and not any(rivals))
        case "label":  # beside labels in words, flags are a system's decisions
            return column in words if (words := label_columns(columns)) else column.is_flag
        case "enroll" if any(label.is_countermeasure for label in label_columns(columns)):
            return False  # a countermeasure judges one recording, and enrols nobody
        case "test" if "attack" in named and column.variety < len(column.sample):
            return False  # and it judges each one once
        case "test_speaker" if not _are_speakers(named["enroll_speaker"], column, named["test"]):
            return False
        case "enroll" | "test" | "enroll_speaker" | "test_speaker":
            return column.is_id and not column.is_pair
        case "attack":
            return column.is_attack and ("test" not in named or named["label"].is_countermeasure)
        case "pair":
            return column.is_pair
        case "side":
            return column.is_side
    return role != "decision" or column.is_yes_or_no


def _are_speakers(claimed: Column, real: Column, test: Column) -> bool:
    """Pairs of speakers recur, or the tests tell them apart. Pairs of utterances do neither."""
    pairs = set(zip(claimed.sample, real.sample, strict=True))
    recur = len(pairs) < len(real.sample) or test.variety >= real.variety
    return recur and bool(set(claimed.sample) & set(real.sample))


def _count_samples(named: Mapping[str, Column]) -> bool:
    """No utterance ends within its first few hundred samples."""
    start, ends = named["start_sample"], [c.removesuffix(".0") for c in named["end_sample"].given]
    if ends and "0" in start.given and all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", e) for e in ends):
        cause = f"the point of {ends[0]} may mark thousands. Write no separators."
        raise start.table.error(0, cause)
    return all(end.isdigit() and (len(end) > 3 or end == "0") for end in ends)


def _agree_with_key(placed: Placed, roles: Roles) -> bool:
    ids = {role: column for column, role in placed.items()}
    if "enroll_speaker" in ids:
        ids.setdefault("enroll", ids["enroll_speaker"])
    sides = [side for side in ("enroll", "test") if side in roles.key]
    return "pair" in ids or all(s in ids and roles.in_key(ids[s], s).any() for s in sides)
