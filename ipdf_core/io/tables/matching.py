"""Finding each trial of a key in a score list, by its ids."""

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

_BLOCK = 1 << 16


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
    """Both sides are coded as one integer a trial and sorted, so that look-ups run in order."""
    roles = [*IDS, "channel"]
    (listed, by_listed), (wanted, by_wanted) = in_threads(in_order, _codes(scores, key, roles))
    texts = [listing.frame.select_dtypes("category").columns for listing in (key, scores)]
    shared = [name for name in texts[0] if name in texts[1] and name not in roles]
    if shared and again_in(wanted).size:
        # What else both files say of a trial, such as its phrase, may tell two apart.
        codes = _codes(scores, key, [*roles, *shared])
        (listed, by_listed), (wanted, by_wanted) = in_threads(in_order, codes)
    twice = again_in(wanted)
    _refuse_conflicts(key, "label", twice, by_wanted)

    rows, in_key = np.empty(len(wanted), np.int32), np.zeros(len(listed), bool)

    def look_up(part: slice) -> None:
        low, high = listed.searchsorted(wanted[part][[0, -1]]).clip(max=len(listed) - 1)
        places = low + listed[low:high].searchsorted(wanted[part])
        found = listed[places] == wanted[part]
        rows[by_wanted[part]] = np.where(found, by_listed[places], -1)
        in_key[places[found]] = True

    for_each(look_up, blocks(len(wanted), _BLOCK))
    if not in_key.any():
        raise OtherTrials(
            f"{scores.name}: none of its trials is in the key {key.name}. It starts with "
            f"{scores.trial(0)} and the key with {key.trial(0)}. Give the key of this list, with "
            "the same ids in the same order."
        )
    again = again_in(listed)
    again = again[in_key[listed.searchsorted(listed[again])]]
    in_key[again + 1] = True
    _refuse_conflicts(scores, "score", again, by_listed)
    relisted = by_listed[again[~np.isin(listed[again], wanted[twice])] + 1]
    return Match(rows, by_listed[~in_key], _repeated(key, twice, by_wanted), relisted)


def again_in(codes: Array) -> Array:
    """The places in sorted codes that have the same code after them."""
    return np.flatnonzero(codes[1:] == codes[:-1])


def _repeated(key: Listing, again: Array, rows: Array) -> Array:
    """A trial that is listed under two conditions is not repeated."""
    suspects = np.union1d(rows[again], rows[again + 1])
    return suspects[key.frame.iloc[suspects].duplicated().to_numpy()]


def in_order(codes: Array) -> tuple[Array, Array]:
    """The codes in order, and their rows. `codes` is used up."""
    bits = len(codes).bit_length()
    if int(codes.max()).bit_length() + bits > 62:
        order = np.argsort(codes, kind="stable")
        return codes[order], order
    rows = np.arange(len(codes), dtype=np.int32)
    codes <<= bits  # with its row in the low bits: sort is far quicker than argsort
    codes |= rows
    codes.sort()
    np.bitwise_and(codes, (1 << bits) - 1, out=rows, casting="unsafe")
    codes >>= bits
    return codes, rows


def _codes(scores: Listing, key: Listing, roles: list[str]) -> tuple[Array, Array]:
    """A number for each trial, the same in both tables; -1 for ids that the key lacks."""
    listed, wanted = np.zeros(len(scores.frame), np.int64), np.zeros(len(key.frame), np.int64)
    absent, size = np.zeros(len(listed), bool), 1
    for role in roles:
        if role not in scores.frame or role not in key.frame:
            continue
        ours, theirs = scores.frame[role], key.frame[role]
        if ours.dtype != "category" or theirs.dtype != "category":
            continue
        if (size := size * len(theirs.cat.categories)) >= 1 << 62:
            dense = pd.factorize(np.concatenate([listed, wanted]))[0]
            listed, wanted = np.split(dense, [len(listed)])
            size = len(dense) * len(theirs.cat.categories)
        if role in ("side", "channel"):
            ours, theirs = (c.str.lower().astype("category") for c in (ours, theirs))
        known = theirs.cat.categories
        codes = find_ids(ours.cat.categories, known).astype(np.int32)[ours.array.codes]
        absent |= codes < 0
        for total, own in ((listed, codes), (wanted, theirs.array.codes)):
            total *= len(known)
            total += own
    listed[absent] = -1
    return listed, wanted


def _refuse_conflicts(listing: Listing, role: str, again: Array, rows: Array) -> None:
    """A trial may be listed twice, but not with two values."""
    values = listing.frame[role].to_numpy()
    first, second = values[rows[again]], values[rows[again + 1]]
    differ = (first != second) & ~(np.isnan(first) & np.isnan(second))
    if differ.any():
        at = again[np.argmax(differ)]
        earlier, later = sorted(rows[at : at + 2])
        other = (
            ""
            if listing.lines is None
            else f" from that on {listing.unit} {listing.lines[earlier]}"
        )
        raise InputError(
            f"{listing.place(later)}: the trial {listing.trial(later)} is listed twice, with a "
            f"different {role}{other}. Keep one of them, or name the column that tells them apart "
            "(system, or image for a third id)."
        )
