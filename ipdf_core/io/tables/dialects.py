"""The layouts that toolkits and evaluations write. A new one is a line in `DIALECTS`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.io.tables.content import SUITS, Column
from ipdf_core.io.tables.reading import Kind
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import IGNORE, TITLES, word

Roles = dict[int, str]  # by the column's place
MATRIX = "matrix"  # the one dialect whose cells, and not its rows, are trials
_NUMBERED = re.compile(r" \(column \d+\)$")  # ends the name of a condition whose title was taken


class AmbiguousColumns(InputError):
    """The user must say which column is which."""

    settled: Mapping[int, str] = MappingProxyType({})  # the roles that are not in doubt


@dataclass(frozen=True)
class Dialect:
    """`columns` is written in one of two ways, and what it leaves open goes to the general rule.

    For a file without titles, it lists the roles in order, as in "enroll test score". There "-"
    ignores a column, "*" leaves one open, and a final "..." allows more. Each column's content
    must suit its role. For a file with titles, it lists "title=role" for those that mark the
    dialect, and "title?=role" for those that may be absent. `holds` is any further test.
    """

    name: str
    kind: Kind
    columns: str
    holds: Callable[[Mapping[str, Column]], bool] = lambda by_role: True

    @property
    def is_titled(self) -> bool:
        return "=" in self.columns

    def roles(self, columns: list[Column]) -> Roles | None:
        """What it makes of these columns; None if their titles or their number are not its own."""
        parts = self.columns.split()
        if self.is_titled:
            places = {column.word: column.at for column in reversed(columns)}
            titles = dict(part.split("=") for part in parts)
            if not all(title.endswith("?") or word(title) in places for title in titles):
                return None
            return {places[word(t)]: role for t, role in titles.items() if word(t) in places}
        fixed = [part for part in parts if part != "..."]
        if len(columns) < len(fixed) or (len(columns) > len(fixed) and fixed == parts):
            return None
        return {at: role for at, role in enumerate(fixed) if role != "*"}

    def fits(self, columns: list[Column]) -> bool:
        if (roles := self.roles(columns)) is None:
            return False
        checked = {} if self.is_titled else {at: r for at, r in roles.items() if r in SUITS}
        return (
            (self.is_titled or not any(c.word and not c.word.isdigit() for c in columns))
            and all(SUITS[role](columns[at], columns) for at, role in checked.items())
            and self.holds({role: columns[at] for at, role in roles.items()})
        )


def _claims_speakers(columns: Mapping[str, Column]) -> bool:
    """Pairs of speakers recur, or the probes tell them apart. Pairs of utterances do neither."""
    claimed, real, probe = (columns[role] for role in ("enroll_speaker", "test_speaker", "test"))
    pairs = set(zip(claimed.sample, real.sample, strict=True))
    recur = len(pairs) < len(real.sample) or probe.variety >= real.variety
    return recur and bool(set(claimed.sample) & set(real.sample))


def _judges_recordings(columns: Mapping[str, Column]) -> bool:
    test = columns["test"]
    return columns["label"].is_countermeasure and test.variety == len(test.sample)


def _counts_samples(columns: Mapping[str, Column]) -> bool:
    """No utterance ends within its first few hundred samples."""
    ends = [cell.removesuffix(".0") for cell in columns["end_sample"].given]
    starts = columns["start_sample"].given
    if "0" in starts and all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", end) for end in ends):
        table = columns["end_sample"].table
        raise table.error(0, f"the point of {ends[0]} may mark thousands. Write no separators.")
    return all(end.isdigit() and (len(end) > 3 or end == "0") for end in ends)


DIALECTS = [
    Dialect("Kaldi", "scores", "enroll test score"),
    Dialect("Kaldi", "key", "enroll test label ..."),
    Dialect("Kaldi", "trials", "enroll test label ..."),
    Dialect("Kaldi", "labels", "id speaker"),
    Dialect("VoxCeleb", "scores", "score enroll test"),
    Dialect("VoxCeleb", "scores", "score enroll test label ..."),
    Dialect("VoxCeleb", "scores", "label enroll test score ..."),
    Dialect("VoxCeleb", "key", "label enroll test ..."),
    Dialect("VoxCeleb", "trials", "label enroll test ..."),
    Dialect("WeSpeaker", "scores", "enroll test score label ..."),
    Dialect("SpeechBrain", "scores", "enroll test label score ..."),
    Dialect("bt4vt", "scores", "ref_file=enroll com_file=test sc=score lab=label"),
    Dialect(
        "SpeechBrain",
        "manifest",
        "ID=id wav=path start=start_sample stop=end_sample spk_id?=speaker",
        _counts_samples,
    ),
    Dialect("NeMo", "manifest", "audio_filepath=path offset?=start label?=label"),
    Dialect(
        "Common Voice",
        "manifest",
        "client_id=speaker path=path up_votes=- down_votes?=- sentence?=- sentence_id?=- "
        "segment?=-",
    ),
    Dialect("ESPnet", "scores", "pair score label"),
    Dialect("ESPnet", "key", "pair label"),
    Dialect("NIST", "scores", "modelid=enroll segmentid=test imageid?=image side?=side LLR=score"),
    Dialect(
        "NIST", "key", "modelid=enroll segmentid=test imageid?=image side?=side targettype=label"
    ),
    Dialect("NIST", "scores", "- - - - enroll test decision score"),
    Dialect("NIST", "scores", "- - - enroll test side decision score"),
    Dialect("NIST", "scores", "- - - - enroll test side decision score"),
    Dialect("ALIZE", "scores", "- enroll decision test score"),
    Dialect("bob", "scores", "label score"),
    Dialect("bob", "scores", "enroll_speaker test_speaker test score", _claims_speakers),
    Dialect("bob", "scores", "enroll_speaker enroll test_speaker test score", _claims_speakers),
    Dialect(
        "bob",
        "scores",
        "bio_ref_subject_id=enroll_speaker probe_subject_id=test_speaker "
        "probe_key?=test score=score",
    ),
    Dialect("ASVspoof", "scores", "spk=enroll filename=test sasv-score=score"),
    Dialect("ASVspoof", "key", "spk=enroll filename=test asv-label=label"),
    Dialect("ASVspoof", "scores", "attack label score"),
    Dialect("ASVspoof", "scores", "test attack label score", _judges_recordings),
    Dialect("ASVspoof", "key", "enroll_speaker test * attack label", _judges_recordings),
    Dialect("ASVspoof", "key", "enroll_speaker test * * attack label ...", _judges_recordings),
    Dialect("ASVspoof", "key", "enroll_speaker test * * * * * attack label *", _judges_recordings),
]


def dialect_names(kind: str) -> list[str]:
    names = dict.fromkeys(dialect.name for dialect in DIALECTS if dialect.kind == kind)
    return [*names, *[MATRIX] * (kind == "scores")]


def dialect_of(
    table: Table, columns: list[Column], kind: Kind, agrees: Callable[[Roles], bool] = bool
) -> tuple[str, Roles]:
    """The name and roles of the dialect that was asked for, or of the one that fits, if one does.

    `agrees` is the caller's own test, such as that a key knows the ids.
    """
    asked = table.reading.dialect
    known = [d for d in DIALECTS if d.kind == kind and word(asked) in ("", word(d.name))]
    found = [(d.name, d.roles(columns) or {}) for d in known if d.fits(columns)]
    found = [(name, roles) for name, roles in found if agrees(roles)]
    if asked and not found:  # the user knows better than a sample of the content
        found = [(d.name, roles) for d in known if (roles := d.roles(columns))]
        if not found:
            names = ", ".join(dialect_names(kind))
            raise AmbiguousColumns(
                f"{table.name}: its columns are not those of a dialect named {asked!r}. Those for "
                f"{kind} are: {names or 'none'}.",
                how_to_name(kind),
            )
    found = [(n, r) for n, r in found if not any(r.items() < other.items() for _, other in found)]
    if any(roles != found[0][1] for _, roles in found):
        choices = " or as ".join(f"{name} ({' '.join(roles.values())})" for name, roles in found)
        raise AmbiguousColumns(f"{table.name}: it could be read as {choices}.", how_to_name(kind))
    name, roles = found[0] if found else ("", {})
    return name, {at: IGNORE if TITLES.get(role) == IGNORE else role for at, role in roles.items()}


def given_names(table: Table, synonyms: Mapping[str, str], kind: Kind) -> list[str]:
    """The user's own names for the columns. A synonym stands for a role that is not yet named."""
    given = [name.strip() or IGNORE for name in table.reading.columns]
    meant = [name if _NUMBERED.search(name) else synonyms.get(word(name), name) for name in given]
    names = [
        name if role in given and role != IGNORE else role
        for name, role in zip(given, meant, strict=True)
    ]
    named = [name for name in names if name not in (IGNORE, "score")]
    if len(names) != len(table.columns) or len(set(named)) < len(named):
        raise AmbiguousColumns(
            f"{table.name}: it has {len(table.columns)} columns, and they were named "
            f"{','.join(given)}. Each needs a name of its own.",
            how_to_name(kind),
        )
    return names


def how_to_name(kind: Kind) -> Remedy:
    commands = {
        "scores": "--columns enroll,test,score,-",
        "key": "--key-columns enroll,test,label,-",
        "trials": "ipdf read FILE --as trials --columns enroll,test,- --save",
        "manifest": "ipdf read FILE --as manifest --columns path,speaker,- --save",
        "labels": "ipdf read FILE --as labels --columns id,speaker,- --save",
        "metadata": "ipdf read FILE --as metadata --columns id,sex,- --save",
    }
    command = f"Name the columns in order, as in {commands[kind]} (- ignores one)."
    return Remedy(command, "Name the columns under “Check how the files are read”.")
