"""Finding each trial of a key in a score list, by its ids."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import for_each, in_threads
from ipdf_core.io.tables.listing import IDS, Listing
from ipdf_core.io.tables.vocabulary import AUDIO

_BLOCK = 1 << 15  # trials whose search stays in the cache


class OtherTrials(InputError):
    """The list is not of this key."""


@dataclass(frozen=True)
class Match:
    rows: Array  # (key rows,) the row of the score list, or -1
    unused: Array  # the rows of the score list that are not in the key
    repeated: Array  # the rows of the key that are the same as an earlier one
    relisted: Array  # the rows of the score list that repeat a trial which the key has once


class Sorted:
    """Rows in the order of their `codes`, (rows,), which are sorted in place. Ties keep theirs.

    Sorting is five times as fast here as the hash tables behind pandas' `duplicated` and `merge`.
    """

    def __init__(self, codes: Array) -> None:
        self.codes, self.rows = codes, np.arange(len(codes), dtype=np.int32)
        bits = len(codes).bit_length()
        if int(codes.max(initial=0)).bit_length() + bits > 62:
            self.rows[:] = np.argsort(codes, kind="stable")
            codes.sort()
        else:
            codes <<= bits  # with its row in the low bits: sort is far quicker than argsort
            codes |= self.rows
            codes.sort()
            np.bitwise_and(codes, (1 << bits) - 1, out=self.rows, casting="unsafe")
            codes >>= bits
        self.again = np.flatnonzero(codes[1:] == codes[:-1]) + 1  # places that repeat the last

    def pairs(self, places: Array) -> tuple[Array, Array]:
        """The rows just before these places, and those at them."""
        return self.rows[places - 1], self.rows[places]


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
    """Both files are sorted by trial, so that a repeat is a neighbour, and a search is short."""
    roles = [*IDS, "channel"]
    texts = [listing.frame.select_dtypes("category").columns for listing in (key, scores)]
    shared = [name for name in texts[0] if name in texts[1]]
    wanted, listed = _by_trial(key, scores, [name for name in roles if name in shared])
    if set(shared) - set(roles) and wanted.again.size:
        # What else both files say of a trial, such as its phrase, may tell two apart.
        wanted, listed = _by_trial(key, scores, shared)
    _refuse_conflicts(key, "label", *wanted.pairs(wanted.again))
    rows, used = _search(wanted, listed)
    if not used.any():
        raise OtherTrials(
            f"{scores.name}: none of its trials is in the key {key.name}. It starts with "
            f"{scores.trial(0)} and the key with {key.trial(0)}. Give the key of this list, with "
            "the same ids in the same order."
        )

    again = listed.again[used[np.searchsorted(listed.codes, listed.codes[listed.again])]]
    used[again] = True
    _refuse_conflicts(scores, "score", *listed.pairs(again))
    suspects = np.union1d(*wanted.pairs(wanted.again))  # under two conditions, they are two trials
    repeated = suspects[key.frame.iloc[suspects].duplicated().to_numpy()]
    relisted = again[~np.isin(listed.codes[again], wanted.codes[wanted.again])]
    return Match(rows, np.sort(listed.rows[~used]), repeated, listed.rows[relisted])


def _search(wanted: Sorted, listed: Sorted) -> tuple[Array, Array]:
    """For each wanted row, the first listed one with its code, or -1; and the places so used."""
    rows, used = np.empty(len(wanted.rows), np.int32), np.zeros(len(listed.rows), bool)

    def search(block: slice) -> None:
        codes = wanted.codes[block]
        low, high = np.searchsorted(listed.codes, codes[[0, -1]])
        places = low + np.searchsorted(listed.codes[low:high], codes)
        found = listed.codes.take(places, mode="clip") == codes
        rows[wanted.rows[block]] = np.where(found, listed.rows.take(places, mode="clip"), -1)
        used[places[found]] = True

    for_each(search, blocks(len(rows), _BLOCK))
    return rows, used


def sorted_by(columns: Iterable[tuple[list[Array], int]], rows: list[int]) -> list[Sorted]:
    """Tables of so many `rows`, coded alike. A column is its codes in each, and their count."""
    codes, size, ends = np.zeros(sum(rows), np.int64), 1, np.cumsum(rows[:-1], dtype=int)
    for parts, count in columns:
        if size * count >= 1 << 62:
            codes, size = pd.factorize(codes)[0], len(codes)
        codes *= count
        for table, own in zip(np.split(codes, ends), parts, strict=True):
            table += own
        size *= count
    return list(in_threads(Sorted, np.split(codes, ends)))


def _by_trial(key: Listing, scores: Listing, names: list[str]) -> list[Sorted]:
    def coded(name: str) -> tuple[list[Array], int]:
        theirs, ours = key.frame[name], scores.frame[name]
        if name in ("side", "channel"):
            theirs, ours = (c.str.lower().astype("category") for c in (theirs, ours))
        known = theirs.cat.categories
        places = find_ids(ours.cat.categories, known).astype(np.int32)
        places[places < 0] = len(known)  # a code that the key lacks
        return [theirs.array.codes, places[ours.array.codes]], len(known) + 1

    return sorted_by(in_threads(coded, names), [len(key.frame), len(scores.frame)])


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
