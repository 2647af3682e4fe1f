"""The public face of a study: what it holds. What it can be asked is in `answers`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.cautions import refuse_missing
from ipdf_core.evaluation.costs import DEFAULT_COST, Cost, as_costs
from ipdf_core.io.tables.labels import labels_text
from ipdf_core.io.tables.reading import ReadingLike, as_reading
from ipdf_core.study import saving
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.answers import Answers
from ipdf_core.study.entries import Entry, Listed, as_metadata, described, from_lists
from ipdf_core.study.filtering import MATCHED, Filter, as_given, matched, wanted
from ipdf_core.study.rows import as_names

if TYPE_CHECKING:
    from ipdf_core.workspace.workspace import Workspace


class Study(Answers):
    """Scored trials from any sources, and the tables, verdicts and figures that compare them.

    A trial is a pair of recordings with a score; it is a target if one speaker made both. Add
    each system's trials, then ask questions of all of them:

        study = Study(cost="voxceleb")
        study.add("old.scores", key="trials", name="old")
        study.add(frame, name="new")
        study.table(intervals=True)
        print(study.verdict("new", "old"))

    The arguments are also attributes, and may be changed at any time:

    - `cost` weighs misses against false alarms: a preset's name or a `Cost`. With a list of
      them, tables have a row for each, and all else follows the first.
    - `where` keeps only the trials whose conditions have these values, as in `{"sex": "f"}`. A
      list allows several, and `{"accent": {"not": ["us", "uk"]}}` rules some out.
    - `common` keeps only the trials that every system has.
    - `equalise` names conditions, and gives each combination of their values the same weight.
    - `match` names conditions, and keeps only the trials whose two sides agree in them.

    Wherever a condition is named, a number can be put in bins: "age:12,18" has those edges, and
    "age:q4" has quartiles. A trial is in a bin of `age` when both its sides are; `test_age` and
    `enroll_age` are the numbers of one side.
    """

    def __init__(
        self,
        cost: Cost | str | Sequence[Cost | str] = DEFAULT_COST,
        where: Mapping[str, object] | None = None,
        common: bool = False,
        equalise: str | Sequence[str] = (),
        match: str | Sequence[str] = (),
    ) -> None:
        costs = as_costs(cost)
        self.cost: Cost | str | Sequence[Cost | str] = costs if len(costs) > 1 else costs[0]
        self.equalise = equalise
        self.match = match
        self.where = where or {}
        self.common = common
        self.entries: list[Entry] = []
        self._metadata: list[Listed] = []
        self._opened: dict[Path, saving.Systems | None] = {}  # its folder, as it was last seen

    def __repr__(self) -> str:
        return f"Study({', '.join(self.names)})"

    @property
    def names(self) -> list[str]:
        """The systems' names, in the order in which they were added."""
        return [entry.name for entry in self.entries]

    @property
    def warnings(self) -> list[str]:
        """What to know before trusting the results, such as trials that have no score."""
        return self.analysis.warnings

    def add(
        self,
        source: "Listed | Workspace",
        *,
        name: str | None = None,
        key: Listed | None = None,
        columns: Sequence[str] | None = None,
        key_columns: Sequence[str] | None = None,
        lower_is_better: bool = False,
        labels: str | Mapping[str, object] | None = None,
        scale: str | None = None,
        reading: ReadingLike = None,
        key_reading: ReadingLike = None,
        strict: bool = False,
        test_set: str = "",
        system: str | None = None,
        enroll_by: str = "id",
        trials: Listed | None = None,
    ) -> str:
        """Add one system's trials, and return the name under which they are kept.

        `source` is a score list's path, a DataFrame, or a `Workspace`.

        A list or a DataFrame has a row a trial, with the columns enroll, test, score and label.
        Any other column is a condition. If it has no labels, `key` is a file or DataFrame that
        does. `columns` and `key_columns` name the columns in order, where they cannot be told by
        their content, and `lower_is_better` declares that the scores are distances.

        `labels` says what unusual labels mean, as in `{"target": 1, "nontarget": 2, "spoof": 0}`.
        `scale` is that of likelihood ratios: "ln", "log10" or "ratio". `strict` refuses a list
        that lacks a score for any trial. `test_set` names the set of trials, where a system is
        judged on several; the entry is then called "NAME on SET".

        `reading` and `key_reading` say anything else of the files, such as a workbook's sheet. Each
        is a `Reading`, or the path of a saved one. If a list has several systems, all are added,
        with `name` in front of their own names, and the first is returned.

        A workspace scores its trials with `system`, such as "gm/nap/nap". `enroll_by` makes one
        model of all the enrolment utterances that share a column, such as "session". `trials`
        is a trial list of your own, as a file or a DataFrame, in place of the workspace's.
        """
        from ipdf_core.workspace.workspace import Workspace

        if name is not None and (f"{name} on {test_set}" if test_set else name) in self.names:
            raise InputError(f"The study has a system called {name!r}. Choose another name.")
        reading = as_reading(
            reading, columns=_titles(columns), labels=labels_text(labels), scale=scale
        )
        key_reading = as_reading(key_reading, columns=_titles(key_columns))
        if isinstance(source, Workspace):
            for_lists = key is not None or lower_is_better or reading.said() or key_reading.said()
            if for_lists or not system:
                raise InputError(
                    'A workspace takes a system, as in system="gm/nap/nap", and no key.'
                )
            from ipdf_core.study.computed import from_workspace

            source = source if trials is None else source.on_trials(trials, enroll_by)
            entries = from_workspace(source, [system], enroll_by)
        elif system or trials is not None or enroll_by != "id":
            raise InputError("system, trials and enroll_by go with Workspace.open(path).")
        else:
            entries = from_lists(
                [source],
                key,
                lower_is_better=lower_is_better,
                reading=reading,
                key_reading=key_reading,
            )
        for entry in entries if strict else ():
            refuse_missing(entry.result)
        for table in self._metadata:
            entries = described(entries, table)
        names = [f"{name}: {entry.name}" if name else "" for entry in entries]
        names = names if len(entries) > 1 else [str(name or "")]
        return self.extend([e.on(test_set, n) for e, n in zip(entries, names, strict=True)])[0]

    def add_metadata(self, table: Listed, reading: ReadingLike = None) -> None:
        """Join a file or DataFrame of speakers or utterances to every system, now and to come.

        One of its columns holds the trials' ids or speakers. Each other column, such as gender,
        becomes a condition: the value of both sides of a trial, or "mixed" where they differ.
        `reading` corrects how the table is read, as in `add`.
        """
        table = as_metadata(table, reading)
        self.entries = described(self.entries, table)
        self._metadata.append(table)

    def remove(self, name: str) -> None:
        """Take the system of this name out of the study."""
        if name not in self.names:
            raise InputError(f"No system is called {name!r}. There are: {', '.join(self.names)}.")
        self.entries = [entry for entry in self.entries if entry.name != name]

    def calibrate(
        self,
        *systems: str,
        development: str | Sequence[str] = (),
        prior: float = 0.5,
        quality: str | Sequence[str] = (),
        save: PathLike[str] | str | None = None,
        load: PathLike[str] | str | None = None,
    ) -> str:
        """Add a system of log-likelihood ratios made from these, and return its name.

        One system is calibrated, and several are fused. The weights are fitted on the systems
        named in `development`, one for each, or else by cross-validation over speakers. The fit
        is best at the target `prior`. `quality` names columns of numbers to use as well, such as
        "duration". `save` writes the calibration as JSON, and `load` applies one without fitting.
        """
        from ipdf_core.study.calibration_file import read_calibration, write_calibration
        from ipdf_core.study.fusion import calibrate

        if load and (development or quality):
            raise InputError("A saved calibration is not fitted again. Give only the systems.")
        saved = read_calibration(Path(load).expanduser()) if load else None
        made = calibrate(
            self.analysis, systems, as_names(development), prior, as_names(quality), saved
        )
        if save:
            write_calibration(self._output(save), made.calibration)
        return self.extend([made.entry])[0]

    def save(self, folder: PathLike[str] | str, *, replace: bool = True) -> None:
        """Write the study to a new folder, or over a saved study. It needs its sources no more.

        With `replace=False`, it refuses if any scores that are saved there would be lost. It always
        refuses if the study was opened from there, and another program has changed it since.
        """
        path = Path(folder).expanduser()
        opened = self._opened.get(path.resolve())
        saved = saving.write_study(
            path, self.entries, self.filter, self.costs, replace=replace, opened=opened
        )
        if opened is not None:
            self._opened[path.resolve()] = saved

    @classmethod
    def open(cls, folder: PathLike[str] | str) -> "Study":
        """The study that was saved in `folder`, with its cost and filter."""
        path = Path(folder).expanduser()
        seen = saving.systems_in(path)  # first, so that a save in between counts as a change
        entries, chosen, costs = saving.read_study(path)
        where = {column: as_given(value) for column, value in chosen.where if value != MATCHED}
        match = tuple(column for column, value in chosen.where if value == MATCHED)
        study = cls(costs, where, chosen.common, chosen.equalise, match)
        study.extend(entries)
        study._opened[path.resolve()] = seen
        return study

    # What follows serves the commands and pages, and is not public.

    def extend(self, entries: Iterable[Entry]) -> list[str]:
        """Add entries, each under a numbered name if its own is taken. Returns the names."""
        first = len(self.entries)
        for entry in entries:
            self.entries = [*self.entries, entry.named(unused(entry.name, self.names))]
        return self.names[first:]

    @property
    def filter(self) -> Filter:
        if not isinstance(self.where, Mapping):
            raise InputError('where maps conditions to values, as in {"sex": "f"}.')
        where = {str(column): wanted(value) for column, value in self.where.items()}
        where |= {column: matched(where.get(column)) for column in as_names(self.match)}
        return Filter(tuple(where.items()), bool(self.common), as_names(self.equalise))

    @property
    def costs(self) -> tuple[Cost, ...]:
        return as_costs(self.cost)

    @property
    def analysis(self) -> Analysis:
        return self._analysis(tuple(self.entries), self.filter, *self.costs)

    def trials_differ(self) -> bool:
        """Whether `common` would leave any trial out."""
        every = replace(self.filter, common=False)
        return self._analysis(tuple(self.entries), every, *self.costs).mismatch is not None

    @memoised(size=2)  # with and without `common`, each for as long as nothing else changes
    def _analysis(self, entries: tuple[Entry, ...], chosen: Filter, *costs: Cost) -> Analysis:
        return Analysis(entries, chosen, *costs)


def unused(name: str, taken: Sequence[str]) -> str:
    """`name`, or else the first of "name (2)", "name (3)" and so on that is not taken."""
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(choice for choice in (name, *numbered) if choice not in taken)


def _titles(columns: Sequence[str] | None) -> Sequence[str] | None:
    return columns.split(",") if isinstance(columns, str) else columns and list(columns)
