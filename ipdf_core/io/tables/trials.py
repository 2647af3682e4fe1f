"""One file of trials (a score list, a key or a trial list), read by its reading."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.curve import INFINITE
from ipdf_core.evaluation.groups import NO_ATTACK
from ipdf_core.evaluation.trials import WEIGHT
from ipdf_core.io.containers import names_its_arrays
from ipdf_core.io.source import Source
from ipdf_core.io.tables import matrices, repeats
from ipdf_core.io.tables.labels import NEITHER, is_countermeasure, read_labels, read_marks
from ipdf_core.io.tables.listing import Listing, same_text
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.reading import SCALES, Kind, Reading
from ipdf_core.io.tables.roles import KeyIds, how_to_name
from ipdf_core.io.tables.rules import propose
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.vocabulary import (
    HEADINGS,
    IGNORE,
    ROLES,
    SPOOF,
    TARGET,
    TITLES,
    role_in,
    scale_of,
    word,
)

_NEEDED = {"scores": ["score"], "key": ["enroll", "test", "label"], "trials": ["enroll", "test"]}
_CALLED = {"scores": "a score list", "key": "a key", "trials": "a trial list"}
TARGETS_ONLY = Remedy(
    "If the key lists only the target trials, add --key-targets-only.",
    "If the key lists only the target trials, say so under “Check how the files are read”.",
)


def read_listings(source: Source, kind: Kind = "scores") -> list[Listing]:
    """Each system of a score list, or else one key or trial list."""
    return listings_in(read_cells(source), kind, None)


def read_cells(source: Source) -> Table | Listing:
    """As much as can be read without a key. A file of arrays says what each is."""
    if names_its_arrays(source):
        return matrices.from_arrays(source)
    return read_table(source, HEADINGS)


def listings_in(table: Table | Listing, kind: Kind, key: Listing | None) -> list[Listing]:
    """A `key` helps to find the ids."""
    if isinstance(table, Listing):
        return [_complete(table, kind)]
    known = ids_of(key)
    if kind == "scores" and matrices.is_matrix(table, known):
        return [_complete(matrices.from_matrix(table, known), kind)]
    listing = _from_rows(table, propose(table, kind, known))
    systems = _systems(listing, table, key) if kind == "scores" else []
    return [_complete(each, kind) for each in systems or [listing]]


def _systems(listing: Listing, table: Table, key: Listing | None) -> list[Listing]:
    """One for each column of scores, and for each value of a column that names systems."""
    column = repeats.system_column(listing.frame, key.frame.columns if key else ())
    places = [at for at, role in enumerate(listing.reading.columns) if role == "score"]
    systems = []
    for at in places:
        title, scale = table.title(at), listing.reading.scale
        own = replace(listing, reading=listing.reading.but(scale=scale or scale_of(title)))
        if len(places) > 1:
            own = replace(own, frame=own.frame.assign(score=table.numbers(at)), system=title)
        systems += repeats.by_system(own, column) if column else [own]
    if key and not key.reading.targets_only:  # matching a whole key finds repeats too
        return systems
    return [repeats.checked(each, table) for each in systems]


def ids_of(key: Listing | None) -> KeyIds:
    if key is None:
        return {}
    one_sided = is_countermeasure(key.frame["label"].to_numpy()) and key.frame["test"].is_unique
    roles = ("test",) if one_sided else ("enroll", "test", "image")
    return {role: key.frame[role].cat.categories for role in roles if role in key.frame}


def _from_rows(table: Table, reading: Reading) -> Listing:
    roles, warnings = list(reading.columns), list(table.warnings)
    used = {role: roles.index(role) for role in roles if role != IGNORE}
    columns = {role: _converted(table, at, role, warnings) for role, at in used.items()}
    if not (table.reading.columns or reading.dialect):
        warnings += _taken_without_title(table, roles)
    frame = pd.DataFrame(_measurements(table, roles) | columns, copy=False)
    if "pair" in frame:
        frame = _with_pair_split(frame, table)
    _leave_out_unscored(frame, table, warnings)
    if "label" not in frame and {"enroll_speaker", "test_speaker"} <= set(frame):
        frame["label"] = same_text(frame["enroll_speaker"], frame["test_speaker"]).astype(np.int8)
    names = ", ".join(role if role != IGNORE else "(ignored)" for role in roles)
    account = f"{len(table):,} rows {table.stored} into {names}"
    account += f" (the {reading.dialect} dialect)" * bool(reading.dialect)
    account += f", following {table.saved}" * bool(table.saved)
    return Listing(table.name, frame, table.lines, account, tuple(warnings), reading, table.unit)


def _converted(table: Table, at: int, role: str, warnings: list[str]) -> Array | pd.Categorical:
    if role == "score":
        return table.numbers(at)
    if role == "label":
        return read_labels(table, at, warnings)
    if role in ("scored", "unscored"):
        return read_marks(table, at)
    if role == WEIGHT:
        weights = table.numbers(at)
        wrong = ~np.isfinite(weights) | (weights < 0)
        table.refuse(wrong, "a trial's weight must be a number of 0 or more. Mend it.")
        return weights
    cells = table.text(at)
    if role in ("enroll", "test") and "" in cells.categories:
        table.refuse(cells == "", f"the {role} id is empty. Fill it in, or remove the row.")
    return cells


def _taken_without_title(table: Table, roles: list[str]) -> list[str]:
    """Beside titles that we know, one that we do not may be a duration or any other flag."""
    titled = list(map(role_in, table.header))
    return [
        f"{table.name}: took the column {table.title(at)!r} for the {role}. If it is, name it so."
        for at, role in enumerate(roles)
        if any(titled) and role in ("score", "label") and titled[at] != role
    ]


def _measurements(table: Table, roles: list[str]) -> dict[str, Array]:
    """Titled columns of numbers that have no other use, such as durations, for calibration."""
    found = {}
    for at, title in enumerate(table.header):
        unused = roles[at] == IGNORE and title not in (*roles, *ROLES)
        if unused and word(title) not in (*TITLES, "", "unnamed0"):
            with suppress(InputError):
                table.head(100).numbers(at)  # spares trying all of a column of text
                found[title] = table.numbers(at)
    return found


def _with_pair_split(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    pairs = frame.pop("pair").cat
    parts, codes = pairs.categories.str.partition("*"), pairs.codes.to_numpy()
    sides = {"enroll": parts.get_level_values(0), "test": parts.get_level_values(2)}
    lone = (sides["enroll"] == "") | (sides["test"] == "")
    table.refuse(lone[codes], "its two ids are not joined by *. Mend or remove it.")
    return frame.assign(**{side: pd.Categorical(ids)[codes] for side, ids in sides.items()})


def _leave_out_unscored(frame: pd.DataFrame, table: Table, warnings: list[str]) -> None:
    """Rows so marked become of neither class, so that a list need not have them."""
    out = np.zeros(len(frame), bool)
    for role in frame.columns.intersection(["scored", "unscored"]):
        out |= frame.pop(role).to_numpy() == (role == "unscored")
    if out.any() and "label" in frame:
        frame["label"] = np.where(out, np.int8(NEITHER), frame["label"])
        warnings.append(
            f"{table.name}: left out {counted(out.sum(), 'row')} that it marks as not scored (the "
            f"first on {table.place(out.argmax())})."
        )


def natural_logs(scores: Array, scale: str) -> Array:
    """(n,) -> (n,). NaN stays, and infinities become the finite ones that rank at the ends."""
    if scale == "ratio" and (scores < 0).any():
        raise InputError(
            f"{scores[scores < 0][0]:g} cannot be a plain likelihood ratio, which is 0 or more.",
            Remedy("If these are logs, add --scale ln or --scale log10.", "Choose another scale."),
        )
    with np.errstate(divide="ignore", over="ignore"):
        if scale in ("ratio", "log10"):
            scores = np.log(scores) if scale == "ratio" else scores * np.log(10)
    infinite = np.isinf(scores)
    return np.where(infinite, np.copysign(INFINITE, scores), scores) if infinite.any() else scores


def _complete(listing: Listing, kind: Kind) -> Listing:
    """With what other columns imply, such as speakers that stand in for ids; and natural logs."""
    frame = listing.frame
    if "label" not in frame and kind == "key" and listing.reading.targets_only:
        frame["label"] = np.int8(TARGET)
    if "label" in frame:
        _mark_attacks(frame)
    if "test" in frame and "label" in frame and is_countermeasure(frame["label"].to_numpy()):
        frame["enroll"] = frame.get("enroll", frame.get("enroll_speaker", frame["test"]))
    for side in ("enroll", "test"):
        if side not in frame and f"{side}_speaker" in frame:
            frame[side] = frame[f"{side}_speaker"]
    if absent := [role for role in _NEEDED[kind] if role not in frame]:
        remedy = how_to_name(kind) if listing.reading.columns else None
        if absent == ["label"] and remedy:
            remedy = Remedy(f"{TARGETS_ONLY.command} {remedy.command}", TARGETS_ONLY.page)
        cause = f"no {absent[-1]} column was found ({listing.account})."
        raise InputError(f"{listing.name}: {cause} Check that this is {_CALLED[kind]}.", remedy)
    if kind != "scores":
        return listing
    try:
        logs = natural_logs(frame["score"].to_numpy(), scale := listing.reading.scale)
    except InputError as error:
        raise error.about(listing.name) from error
    frame["score"] = pd.Series(logs, frame.index, copy=False)
    said = f", with its scores read as {SCALES[scale]}" if scale else ""
    return replace(listing, account=listing.account + said)


def _mark_attacks(frame: pd.DataFrame) -> None:
    """Find the column that names each spoof's attack, and call it `attack`.

    bob has no label for spoofs: they are the rows that have an attack type.
    """
    for name in frame.select_dtypes("category").columns.difference(ROLES):
        titled = word(name) == "probeattacktype"
        if "attack" in frame or not (titled or (frame["label"] == SPOOF).any()):
            continue
        named = ~frame[name].cat.categories.str.lower().isin(NO_ATTACK)[frame[name].cat.codes]
        if titled:
            frame["label"] = np.where(named, np.int8(SPOOF), frame["label"])
        exact = np.array_equal(named, frame["label"] == SPOOF)
        if titled or (exact and name.startswith("column ") and frame[name][named].nunique() > 1):
            frame["attack"] = frame.pop(name)
