"""`ipdf audit`: what the headline error rate of a benchmark hides."""

from pathlib import Path
from typing import Annotated

from ipdf_core.cli import studies
from ipdf_core.cli.console import note, print_json, print_text, warn
from ipdf_core.cli.costs import CostOptions
from ipdf_core.cli.options import REQUIRED, JsonFlag


def audit(
    *scores: Annotated[Path, REQUIRED],
    system: str | None = None,
    trained_on: studies.TrainedOnOption = None,
    lists: studies.ListOptions = studies.ListOptions(),
    entries: studies.EntryOptions = studies.EntryOptions(),
    conditions: studies.ConditionOptions = studies.ConditionOptions(),
    costs: CostOptions = CostOptions(),
    as_json: JsonFlag = False,
) -> None:
    """What the error rate of score lists hides, most important first.

    Args:
        scores: A score list a system, or a saved study.
        system: The system to audit. [default: all]
    """
    from ipdf_core.study.auditing import audits, records

    chosen = costs.chosen()
    study = studies.of_lists(scores, lists)
    studies.arrange(study, chosen, conditions, entries)
    analysis = study.analysis
    warn(analysis.warnings)
    found = list(audits(analysis, system, trained_on))
    if as_json:
        note("\n".join(line for each in found for line in [each.summary, *each.gaps]))
        print_json([record for each in found for record in records(analysis, each)])
    else:
        print_text("\n\n".join(filter(None, [analysis.scope, *map(str, found)])))
