"""The rules that give roles to the columns of a score list, a key or a trial list.

docs/formats.md prints their docstrings, in the order of `TRIAL_RULES`.
"""

from itertools import combinations

import numpy as np

from ipdf_core.evaluation.conditions import MAX_LEVELS
from ipdf_core.io.tables.columns import Column, label_columns, titled
from ipdf_core.io.tables.roles import Roles
from ipdf_core.io.tables.vocabulary import (
    FLAGS,
    IGNORE,
    SIDES,
    SPEAKERS,
    SYSTEM,
    TARGET,
    TITLES,
    WORDS,
    word,
)

_MOST_IDS = 12  # columns among which the ids are looked for


def titled_values(roles: Roles) -> None:
    """Titles such as `truth` and `LLR` give the label and the scores, whatever their case and
    punctuation. A column titled as a `decision` or an `index` is ignored.
    """
    found = titled(roles.free, roles.kind)
    roles.give("label", found["label"])
    roles.give_all("score", [] if roles.having("score") else found["score"])
    roles.give_all(IGNORE, found[IGNORE])


def values_in_words(roles: Roles) -> None:
    """The label is the column of words such as `target`, `impostor` and `spoof`. A column of
    `scored` and `unscored` marks the rows that count.
    """
    roles.give("label", label_columns(roles.free))
    roles.give("scored", [column for column in roles.free if column.marks_scored][:1])


def titled_ids(roles: Roles) -> None:
    """Titles such as `model`, `probe` and `weight` give the other roles. Of two pairs such as
    `spk_a`, `spk_b` and `rec_a`, `rec_b`, the speakers are the one that is titled so, or that is
    equal in just the target trials.
    """
    if not (roles.having("enroll_speaker") or titled(roles.free, roles.kind)["enroll_speaker"]):
        for role, column in zip(("enroll_speaker", "test_speaker"), _speakers(roles), strict=False):
            roles.give(role, [column])
    for role, found in titled(roles.free, roles.kind).items():
        roles.give(role, [max(found, key=lambda column: column.variety)])
    roles.give("side", [c for c in roles.free if c.word == "channel" and c.is_side][:1])


def ids(roles: Roles) -> None:
    """The ids are the columns that the key knows best, or else are titled as a pair, or else tell
    the most trials apart. Fractions, flags and row numbers are ids only for want of others. A
    countermeasure has only a test id, and speakers may stand in for ids.
    """
    wanted, found = [s for s in ("enroll", "test") if not roles.having(s)], _possible_ids(roles)
    if len(wanted) == 2:
        roles.give("pair", [column for column in found if column.is_pair][:1])
    one_sided = any(column.is_countermeasure for column in roles.having("label"))
    if one_sided or roles.key.keys() == {"test"} or (roles.key and len(found) == 1 < len(wanted)):
        wanted = [side for side in wanted if side == "test"]
    elif all(roles.having(f"{side}_speaker") for side in wanted):
        paired = [column for pair in _pairs(found) for column in pair]
        found = [c for c in (paired if len(wanted) == 2 else found) if all(c.sample)]
    choices = [dict(zip(c, wanted, strict=True)) for c in combinations(found, len(wanted))]
    if wanted and choices and not roles.having("pair"):
        roles.given |= max(choices, key=lambda choice: _merit(choice, roles))


def score(roles: Roles) -> None:
    """The score is the one column of numbers that is left, other than measurements such as a
    `duration`. Columns titled as systems, such as `net_cosine`, each give a system.
    """
    if roles.kind != "scores" or roles.having("score"):
        return
    numeric = [column for column in roles.free if column.numbers and not column.is_measurement]
    fractions = [column for column in numeric if column.is_fractional]
    found = [column for column in numeric if not column.is_flag]
    if fractions:
        found = [c for c in found if c.is_fractional or not (c.is_serial or c.is_category)]
    elif odd := [column for column in roles.free if column.has_odd_fractions]:
        raise roles.question("score", [*odd, *numeric])  # a count must not stand in for them
    elif not roles.table.header and [roles.given.get(c) for c in roles.columns[2:]] == ["label"]:
        return  # a key whose ids are numbers
    systems = [column for column in found if SYSTEM.search(column.word)]
    if systems and all(column in systems for column in fractions):
        roles.give_all("score", systems)
    elif not found and numeric and len(roles.free) > 1:
        raise roles.question("score", roles.free)
    else:
        roles.give("score", found or numeric)


def flags(roles: Roles) -> None:
    """A column of 1/0, 1/-1 or true/false may be the system's own decision. So it is the label
    only in a key, under a header, or where no other column is left. In a list that has a key, it
    must be titled as the label.
    """
    if roles.key:
        untitled = [c for c in roles.having("label") if TITLES.get(c.word) != "label"]
        roles.give_all(IGNORE, [column for column in untitled if not column.is_label])
    elif roles.kind == "key" or roles.table.header or sum(not c.is_serial for c in roles.free) == 1:
        roles.give("label", [column for column in roles.free if column.is_flag])


def further_ids(roles: Roles) -> None:
    """Beside two ids, a column of `a` and `b` is the side of a call. A third id is the `image`, if
    it tells more of a key's trials apart.
    """
    if not (roles.having("enroll") and roles.having("test")):
        return
    roles.give("side", [column for column in roles.free if column.is_side][:1])
    found = [column for column in roles.free if column.is_id]
    if "image" in roles.key:
        roles.give("image", [column for column in found if roles.in_key(column, "image").any()][:1])
    elif roles.kind == "key":
        trial = [*roles.having("enroll"), *roles.having("test"), *roles.having("side")]
        found = [c for c in found if not roles.table.header or c.variety > MAX_LEVELS]
        third = [c for c in found if not c.numbers and _distinct([*trial, c]) > _distinct(trial)]
        roles.give("image", third[:1])


def conditions(roles: Roles) -> None:
    """Any other column with up to 200 values, and no fractions, is a condition. In a list that has
    a key, it needs a title.
    """
    roles.given = {column: roles.name(column) for column in roles.columns}


TRIAL_RULES = (
    titled_values,
    values_in_words,
    titled_ids,
    ids,
    score,
    flags,
    further_ids,
    conditions,
)


def _possible_ids(roles: Roles) -> list[Column]:
    found = [c for c in roles.free if not (c.is_measurement or c.is_titled_as_condition)]
    if roles.kind == "scores" and not roles.having("score"):  # what may be the score is kept for it
        fractions = [column for column in found if column.is_fractional]
        scores = fractions or [column for column in found if _may_be_score(column, roles)]
        found = [column for column in found if column not in scores]
    for unlikely in (lambda c: c.is_fractional, lambda c: c.is_flag or c.is_serial or c.is_side):
        likely = [column for column in found if not unlikely(column)]
        found = likely if len(likely) > 1 else found
    if not (roles.having("label") or roles.key or roles.kind == "trials"):
        found = [column for column in found if not column.is_flag]  # it is needed as the label
    return found[:_MOST_IDS]


def _may_be_score(column: Column, roles: Roles) -> bool:
    known = (roles.in_key(column, role).all() for role in roles.key)
    return column.has_odd_fractions or (column.is_numeric and not any(known))


def _merit(choice: dict[Column, str], roles: Roles) -> tuple[float, ...]:
    """Ids that are numbers also lie on one side of the label, since a score may be whole too."""
    known = [roles.in_key(column, side) for column, side in choice.items() if side in roles.key]
    columns = list(choice)
    parted = any(columns[0].at < label.at < columns[-1].at for label in roles.having("label"))
    return (
        round(float(np.mean(np.all(known, axis=0))), 2) if known else 0,
        tuple(columns) in _pairs(columns),
        not (parted and any(column.numbers for column in columns)),
        _distinct([*roles.having("enroll"), *roles.having("test"), *columns]),
        sum(not column.numbers for column in columns),
        min(column.variety for column in columns),
    )


def _speakers(roles: Roles) -> tuple[Column, ...]:
    pairs = {pair: stem for pair, stem in _pairs(roles.free).items() if all(c.is_id for c in pair)}
    labels = [cell for column in roles.having("label") for cell in column.sample]
    targets = [FLAGS.get(cell.lower(), WORDS.get(word(cell))) == TARGET for cell in labels if pairs]
    for pair in sorted(pairs, key=lambda pair: pairs[pair] not in SPEAKERS):
        has_ids = any(other[1].variety >= pair[1].variety for other in pairs if other != pair)
        same = list(map(str.__eq__, pair[0].sample, pair[1].sample))
        if has_ids and (pairs[pair] in SPEAKERS or same == targets):
            return pair
    return ()


def _pairs(columns: list[Column]) -> dict[tuple[Column, Column], str]:
    """Those titled as the two sides of one thing, as rec_a and rec_b are of "rec"."""
    by_word, pairs = {column.word: column for column in columns}, {}
    for title, column in by_word.items():
        for first, second in SIDES:
            start, end = title.removesuffix(first), title.removeprefix(first)
            for stem, other in ((start, start + second), (end, second + end)):
                if stem and stem != title and other in by_word:
                    pairs[column, by_word[other]] = stem
    return pairs


def _distinct(columns: list[Column]) -> int:
    return len(set(zip(*(column.sample for column in columns), strict=True)))
