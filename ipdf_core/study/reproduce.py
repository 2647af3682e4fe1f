"""What a report records so that its results can be made again."""

import shlex
from collections.abc import Sequence
from os import PathLike

from ipdf_core.common.version import __version__
from ipdf_core.evaluation.costs import Cost
from ipdf_core.io.source import Source
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.auditing import Ids
from ipdf_core.study.rows import Question


def settings(analysis: Analysis) -> list[tuple[str, str]]:
    """Titles and values: each file's checksum, each model, and how each list was read."""
    origins = {name: entry.origin for name, entry in analysis.entries.items()}
    return [
        *dict.fromkeys(pair for origin in origins.values() for pair in origin.settings.items()),
        *((name, " ".join(origin.account)) for name, origin in origins.items() if origin.account),
        *analysis.context.items(),
        ("IPDF Lab", __version__),
    ]


def command(
    analysis: Analysis,
    pair: Sequence[str | None],
    out: str,
    question: Question,
    trained_on: Ids | None = None,
) -> str:
    """The command that writes the same report; empty if no single command reads these sources."""
    origins = [entry.origin for entry in analysis.entries.values()]
    first = origins[0]
    alike = all(list(origin.shared_words) == list(first.shared_words) for origin in origins)
    alike &= not any(entry.test_set for entry in analysis.entries.values())
    file = trained_on.name if isinstance(trained_on, Source) else trained_on
    alike &= isinstance(file, str | PathLike | None)  # ids in memory have no flag
    if not alike or not all(origin.own_words for origin in origins):
        return ""
    own = [word for origin in origins for word in origin.own_words if word]
    plugins = dict.fromkeys(word for word in own if word.startswith("--plugin="))
    words = [
        *("ipdf", "report", *first.shared_words, *plugins),
        *(word for word in own if word not in plugins),
        *(f"--name={name}" for name in analysis.entries),
        *analysis.filter.flags,
        *["--common"] * analysis.filter.common,
        *(f"--pair={name}" for name in pair if name),
        *(f"--equalise={name}" for name in analysis.filter.equalise),
        *(flag for cost in analysis.costs for flag in _cost_flags(cost)),
        *_question_flags(question),
        *[f"--trained-on={file}"] * (file is not None),
        f"--out={out}",
    ]
    return shlex.join(words)


def _question_flags(question: Question) -> list[str]:
    flags = [*(f"--by={name}" for name in question.by), *(f"--show={key}" for key in question.show)]
    if (rule := question.decision) is None:
        return flags
    if rule.false_alarm is None:
        return [*flags, f"--threshold={rule.threshold}"]
    return [*flags, f"--false-alarm={rule.false_alarm}"]


def _cost_flags(cost: Cost) -> list[str]:
    if cost.preset:
        return [f"--cost={cost.preset}"]
    priors = ",".join(map(str, cost.priors))
    return [f"--p-target={priors}", f"--c-miss={cost.c_miss}", f"--c-fa={cost.c_fa}"]
