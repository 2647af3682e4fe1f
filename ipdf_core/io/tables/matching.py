"""Finding each trial of a key in a score list, by its ids."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.io.tables.listing import IDS, Listing
from ipdf_core.io.tables.vocabulary import AUDIO


class OtherTrials(InputError):
    """The list is not of this key."""


@dataclass(frozen=True)
class Match:
    rows: Array  # (key rows,) the row of the score list, or -1
    unused: Array  # the rows of the score list that are not in the key
    repeated: Array  # the rows of the key that are the same as an earlier one
    relisted: Array  # the rows of the score list that repeat a trial which the key has once


def find_ids(ids: pd.Index, known: pd.Index) -> Array:
    """Each id's place in `known`, or -1. An extension or a slash's direction may differ."""
    places = _places(ids, known)
    if (absent := places < 0).any():
        stems = _stems(known)
        unique = np.flatnonzero(~stems.duplicated(keep=False))
        places[absent] = np.append(unique, -1)[_places(_stems(ids[absent]), stems[unique])]
    return places


def _places(ids: pd.Index, known: pd.Index) -> Array:
    """pandas would first make a Python string of each."""
    texts = (pa.array(each.astype("str"), pa.large_string()) for each in (ids, known))
    return np.array(pc.index_in(*texts).fill_null(-1), np.int64)


def _stems(ids: pd.Index) -> pd.Index:
    composed = ids if ids.str.isascii().all() else ids.str.normalize("NFC")
    return composed.str.replace("\\", "/").str.replace(AUDIO, "", regex=True)


def match(scores: Listing, key: Listing) -> Match:
    """The key's rows and then the list's are taken as one table, in which a match is a repeat."""
    count, roles = len(key.frame), [*IDS, "channel"]
    texts = [listing.frame.select_dtypes("category").columns for listing in (key, scores)]
    shared = [name for name in texts[0] if name in texts[1]]
    earlier, later = repeats_of(_joint_codes(key, scores, [n for n in roles if n in shared]))
    if set(shared) - set(roles) and (later < count).any():
        # What else both files say of a trial, such as its phrase, may tell two apart.
        earlier, later = repeats_of(_joint_codes(key, scores, shared))
    twice, found = later < count, (earlier < count) & (later >= count)
    _refuse_conflicts(key, "label", earlier[twice], later[twice])
    if not found.any():
        raise OtherTrials(
            f"{scores.name}: none of its trials is in the key {key.name}. It starts with "
            f"{scores.trial(0)} and the key with {key.trial(0)}. Give the key of this list, with "
            "the same ids in the same order."
        )

    # A trial's rows make a chain, whose first link is in the key if the trial is.
    starts = np.append(True, earlier[1:] != later[:-1])
    first = earlier[starts][np.cumsum(starts, dtype=np.int32) - 1]
    again = (first < count) & (earlier >= count)
    _refuse_conflicts(scores, "score", earlier[again] - count, later[again] - count)
    rows, unused = np.full(count, -1, np.int32), np.ones(len(scores.frame), bool)
    rows[first[found]] = later[found] - count
    rows[later[twice]] = rows[first[twice]]
    unused[later[found | again] - count] = False

    suspects = np.union1d(earlier[twice], later[twice])  # under two conditions, they are two trials
    repeated = suspects[key.frame.iloc[suspects].duplicated().to_numpy()]
    relisted = later[again][~np.isin(first[again], first[twice])] - count
    return Match(rows, np.flatnonzero(unused), repeated, relisted)


def combined(columns: Iterable[tuple[Array, int]], rows: int) -> Array:
    """(rows,) a number for each combination of values, from each column's codes and their count."""
    codes, size = np.zeros(rows, np.int64), 1
    for own, count in columns:
        if size * count >= 1 << 62:
            codes, size = pd.factorize(codes)[0], rows
        codes *= count
        codes += own
        size *= count
    return codes


def repeats_of(codes: Array) -> tuple[Array, Array]:
    """The pairs of an earlier row and the next one with the same code. `codes` is used up.

    Sorting is five times as fast here as the hash tables behind pandas' `duplicated` and `merge`.
    """
    rows, bits = np.arange(len(codes), dtype=np.int32), len(codes).bit_length()
    if int(codes.max()).bit_length() + bits > 62:
        rows = np.argsort(codes, kind="stable").astype(np.int32)
        codes = codes[rows]
    else:
        codes <<= bits  # with its row in the low bits: sort is far quicker than argsort
        codes |= rows
        codes.sort()
        np.bitwise_and(codes, (1 << bits) - 1, out=rows, casting="unsafe")
        codes >>= bits
    again = codes[1:] == codes[:-1]
    del codes  # the largest array of all
    return rows[:-1][again], rows[1:][again]


def _joint_codes(key: Listing, scores: Listing, names: list[str]) -> Array:
    def coded(name: str) -> tuple[Array, int]:
        theirs, ours = key.frame[name], scores.frame[name]
        if name in ("side", "channel"):
            theirs, ours = (c.str.lower().astype("category") for c in (theirs, ours))
        known = theirs.cat.categories
        places = find_ids(ours.cat.categories, known).astype(np.int32)
        places[places < 0] = len(known)  # a code that the key lacks
        return np.concatenate([theirs.array.codes, places[ours.array.codes]]), len(known) + 1

    return combined(map(coded, names), len(key.frame) + len(scores.frame))


def _refuse_conflicts(listing: Listing, role: str, earlier: Array, later: Array) -> None:
    """A trial may be listed twice, but not with two values."""
    values = listing.frame[role].to_numpy()
    first, second = values[earlier], values[later]
    differ = (first != second) & ~(np.isnan(first) & np.isnan(second))
    if differ.any():
        row, lines = later[differ][0], listing.lines
        other = "" if lines is None else f" from that on {listing.unit} {lines[earlier[differ][0]]}"
        raise InputError(
            f"{listing.place(row)}: the trial {listing.trial(row)} is listed twice, with a "
            f"different {role}{other}. Keep one of them, or name the column that tells them apart "
            "(system, or image for a third id)."
        )
