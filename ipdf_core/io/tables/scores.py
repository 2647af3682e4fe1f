"""Score lists, with their own labels or with a key, as scored trials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.wording import agreeing, counted
from ipdf_core.evaluation.trials import WEIGHT, ScoredTrials, occurring
from ipdf_core.io.source import Source, SourceLike
from ipdf_core.io.tables.joining import join
from ipdf_core.io.tables.labels import HOW_TO_LABEL, is_countermeasure
from ipdf_core.io.tables.listing import MARKS, Listing, prefixes, same_text
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.reading import Reading
from ipdf_core.io.tables.rules import propose
from ipdf_core.io.tables.table import Table
from ipdf_core.io.tables.trials import (
    TARGETS_ONLY,
    listings_in,
    natural_logs,
    read_cells,
    read_listings,
)
from ipdf_core.io.tables.vocabulary import SPOOF, TARGET, TITLES, scale_of, word

_GIVE_A_KEY = Remedy(
    "Give a key, with --key. Or, if it does hold labels, name its columns in order, as in "
    "--columns enroll,test,label,score.",
    "Give a key. Or, if it does hold labels, name them under “Check how the files are read”.",
)


@dataclass(frozen=True)
class Loaded:
    trials: ScoredTrials
    account: tuple[str, ...]  # how its files were read, a sentence each
    readings: dict[str, Reading]  # the same as values, by the file's name


def read_key(source: SourceLike) -> Listing:
    """Read once, a key serves any number of lists."""
    return read_listings(Source.of(source), "key")[0]


def read_systems(
    source: Source,
    key: Listing | None = None,
    *,
    lower_is_better: bool = False,
    name: str = "",
    several_keys: bool = False,
    cells_of: Callable[[Source], Table | Listing] = read_cells,
) -> list[Loaded]:
    """Each system of one file. With `several_keys`, it may well have trials that this one lacks."""
    systems, listings = [], listings_in(cells_of(source), "scores", key)
    pa.default_memory_pool().release_unused()  # the text, before matching needs the room
    for scores in listings:
        files = [scores, key] if key else [scores]
        warnings = [warning for file in files for warning in file.warnings]
        if empty := scores.frame["score"].isna().sum():
            warnings.append(
                f"{scores.name}: left out {counted(empty, 'trial')} whose score is empty or nan."
            )
        if not key and "label" not in scores.frame:
            raise _unlabelled(scores)
        frame = join(scores, key, warnings, several_keys) if key else scores.frame
        own = ": ".join(filter(None, (name, scores.system)))
        trials = _finish(frame, source.name, own, lower_is_better, warnings, keyed=bool(key))
        account = (*(f"{file.name}: {file.account}." for file in files), _counts(trials))
        systems.append(Loaded(trials, account, {file.name: file.reading for file in files}))
    return systems


def _unlabelled(scores: Listing) -> InputError:
    for name in scores.frame.select_dtypes("category"):
        if word(name) in ("label", "labels", "truth", "groundtruth", "targettype"):
            values = ", ".join(repr(value[:30]) for value in scores.frame[name].cat.categories[:4])
            cause = f"{name} holds {values}, which are not known as targets and non-targets."
            return InputError(f"{scores.name}: {cause}", HOW_TO_LABEL)
    return InputError(
        f"{scores.name}: no column clearly says which trials are targets, and a system's own "
        "decisions are not the truth.",
        _GIVE_A_KEY,
    )


def read_classes(
    targets: SourceLike, nontargets: SourceLike, *, lower_is_better: bool = False
) -> Loaded:
    """One file of scores for each class."""
    parts, account, readings = [], [], {}
    warnings: list[str] = []
    targets = Source.of(targets)
    for label, source in ((1, targets), (0, Source.of(nontargets))):
        table = read_table(source, TITLES, one_column=True)
        readings[source.name] = reading = propose(table, "scores")
        places = [at for at, role in enumerate(reading.columns) if role == "score"]
        if len(places) > 1:
            raise source.error("it has the scores of several systems. Give one system's.")
        at = places[0] if places else len(table.columns) - 1
        scores = natural_logs(table.numbers(at), reading.scale or scale_of(table.title(at)))
        parts.append(pd.DataFrame({"score": scores, "label": np.int8(label)}))
        warnings += table.warnings
        if empty := np.isnan(scores).sum():
            warnings.append(
                f"{source.name}: left out {counted(empty, 'score')} that "
                f"{agreeing(empty, 'is', 'are')} nan."
            )
        account.append(f"{source.name}: {len(table):,} scores in {table.title(at)}.")
    frame = pd.concat(parts, ignore_index=True)
    trials = _finish(frame, targets.name, "", lower_is_better, warnings, keyed=True)
    return Loaded(trials, (*account, _counts(trials)), readings)


def names_of(files: Sequence[Source]) -> list[str]:
    """What tells their systems apart. A lone file needs nothing."""
    return distinct_names([file.name for file in files]) if len(files) > 1 else [""] * len(files)


def distinct_names(paths: Sequence[str]) -> list[str]:
    """File names, with as many folders as tell them apart: Kaldi calls every list "scores"."""
    parts = [PurePath(path).parts for path in paths]
    for depth in range(1, max(map(len, parts), default=0) + 1):
        names = [PurePath(*part[-depth:]).as_posix() for part in parts]
        if len(set(names)) == len(names):
            return names
    return [f"{path} ({number})" for number, path in enumerate(paths, 1)]


def _finish(
    frame: pd.DataFrame, file: str, name: str, flip: bool, warnings: list[str], *, keyed: bool
) -> ScoredTrials:
    kinds = frame["label"].to_numpy()
    counted = (kinds >= 0) & np.asarray(frame.get(WEIGHT, 1) > 0)
    scored = frame["score"].notna().to_numpy()
    countermeasure = is_countermeasure(kinds)
    spoof = (kinds == SPOOF) & (not countermeasure)
    frame = frame.assign(target=kinds == TARGET).drop(columns="label")
    if flip:
        frame["score"] = -frame["score"]
    if not countermeasure:
        frame = with_speakers(frame, counted & ~spoof)
    spoofs, unscored = counted & scored & spoof, counted & ~scored
    trials = ScoredTrials(
        name or PurePath(file).name,
        _rows(frame, counted & scored & ~spoof),
        spoofs=_rows(frame, spoofs) if spoofs.any() else None,
        unscored=_rows(frame, unscored) if unscored.any() else None,
        countermeasure=countermeasure,
    )
    if spoofs.any():
        warnings.append(
            f"{file}: its {spoofs.sum():,} spoof trials are left out of the EER and minDCF. They "
            "count in the spoof EER and the a-DCF."
        )
    if not trials.has_both_classes:
        targets, nontargets = trials.targets, trials.nontargets
        raise InputError(
            f"{file}: it gives {len(targets):,} target and {len(nontargets):,} non-target trials "
            "with a score. Error rates need both kinds. Check the labels.",
            TARGETS_ONLY if keyed and len(targets) else None,
        )
    if not keyed and len(frame) >= 20 and trials.targets.min() > trials.nontargets.max():
        warnings.append(
            f"{file}: its labels follow its scores exactly. If they are the system's own "
            "decisions, give a key."
        )
    return replace(trials, warnings=tuple(warnings))


def _rows(frame: pd.DataFrame, kept: Array) -> pd.DataFrame:
    """These rows, with only the ids and values that they use."""
    frame = frame if kept.all() else frame[kept].reset_index(drop=True)
    columns = {name: frame[name].array for name in frame.select_dtypes("category")}
    found = in_threads(lambda each: occurring(each.codes, len(each.categories)), columns.values())
    for (name, column), used in zip(columns.items(), found, strict=True):
        if not used.all():
            frame = frame.assign(**{name: column.set_categories(column.categories[used])})
    return frame


def with_speakers(frame: pd.DataFrame, genuine: Array | slice = slice(None)) -> pd.DataFrame:
    """Ids such as id10270/clip/1.wav give their speaker, if that explains every genuine label."""
    if "enroll_speaker" in frame or not {"enroll", "test"} <= set(frame):
        return frame
    for mark in MARKS:
        enroll, test = in_threads(partial(prefixes, mark=mark), (frame["enroll"], frame["test"]))
        if (same_text(enroll, test) == frame["target"].to_numpy())[genuine].all():
            return frame.assign(enroll_speaker=enroll, test_speaker=test)
    return frame


def _counts(trials: ScoredTrials) -> str:
    table = trials.table
    targets = int(table["target"].sum())
    kinds = ("bona fide", "spoof") if trials.countermeasure else ("target", "non-target")
    counts = f"{trials.name}: {targets:,} {kinds[0]} and {len(table) - targets:,} {kinds[1]} trials"
    if "enroll_speaker" in table:
        counts += f" of {counted(len(table['enroll_speaker'].cat.categories), 'enrolled speaker')}"
    return counts + (f"; conditions: {', '.join(trials.conditions)}." if trials.conditions else ".")
