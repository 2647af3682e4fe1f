"""The audit of a study, and its findings as JSON objects."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.audit import checks
from ipdf_core.evaluation.audit.benchmark import Systems
from ipdf_core.evaluation.audit.findings import Audit
from ipdf_core.io.source import Source
from ipdf_core.io.tables.loading import read_table
from ipdf_core.study.analysis import Analysis
from ipdf_core.workspace.locations import folder_named

# A file of them, a workspace that was trained on them, or the ids themselves.
Ids = Source | PathLike[str] | str | Iterable[object]


def audits(
    analysis: Analysis,
    system: str | None = None,
    trained_on: Ids | None = None,
    first: str | None = None,
) -> Iterator[Audit]:
    """Of the system named, or else of every one: `first`, and then the best first.

    A test set has one ranking, which is checked with the first of its systems.
    """
    known, ranked = training_ids(trained_on), set()
    every = filter(None, [first, *(name for names in analysis.test_sets for name in names)])
    for name in [analysis[system].name] if system else dict.fromkeys(every):
        test_set = analysis.entries[name].test_set
        yield _audit(analysis, name, known, test_set not in ranked)
        ranked.add(test_set)


def records(analysis: Analysis, found: Audit) -> list[dict[str, Any]]:
    warnings = [*analysis.warnings, *found.gaps]
    return [{"kind": finding.kind, **asdict(finding), "warnings": warnings} for finding in found]


def training_ids(given: Ids | None) -> frozenset[str] | None:
    if given is None:
        return None
    if not isinstance(given, Source | PathLike | str):
        return frozenset(map(str, given))
    source = given if isinstance(given, Source) else Source.of(Path(given))
    if isinstance(source.content, Path) and folder_named(source.content).is_dir():
        from ipdf_core.workspace.workspace import Workspace

        trained = Workspace.open(source.content).utterances.query("split == 'train'")
        return frozenset([*trained["speaker"], *trained["id"]])
    table = read_table(source)
    if (width := len(table.columns)) > 2:
        raise source.error(
            f"it has {width} columns. List the training speakers or recordings, one a line, "
            "or give an utt2spk file."
        )
    return frozenset(name for at in range(width) for name in table.text(at).categories)


@memoised(size=64)
def _audit(analysis: Analysis, system: str, known: frozenset[str] | None, ranking: bool) -> Audit:
    results = _systems(analysis, *analysis.test_set_of(system))
    if analysis.entries[system].origin.run:
        # A workspace looks for its training speakers as it scores, and the result has any leak.
        known = known or frozenset()
    return checks.audit(
        results, analysis.costs, subject=analysis[system], trained_on=known, with_ranking=ranking
    )


@memoised()
def _systems(analysis: Analysis, *names: str) -> Systems:
    return Systems(analysis[name] for name in names)
