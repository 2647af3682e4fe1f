"""`ipdf eval`: error rates of anyone's score lists."""

from pathlib import Path

from ipdf_core.cli import studies, study_tables
from ipdf_core.cli.costs import CostOptions
from ipdf_core.common.errors import InputError


def evaluate_lists(
    *scores: Path,
    targets: Path | None = None,
    nontargets: Path | None = None,
    intervals: study_tables.IntervalsFlag = False,
    lists: studies.ListOptions = studies.ListOptions(),
    entries: studies.EntryOptions = studies.EntryOptions(),
    conditions: studies.ConditionOptions = studies.ConditionOptions(),
    costs: CostOptions = CostOptions(),
    layout: study_tables.TableOptions = study_tables.TableOptions(),
    output: study_tables.OutputOptions = study_tables.OutputOptions(),
) -> None:
    """Error rates of score lists from any toolkit.

    Args:
        scores: A score list a system, or a saved study.
        targets: A file of target scores.
        nontargets: A file of non-target scores.
    """
    from ipdf_core.study.entries import from_classes
    from ipdf_core.study.study import Study

    chosen, question = costs.chosen(), layout.question(intervals)
    if scores and not (targets or nontargets):
        study = studies.of_lists(scores, lists)
    elif targets and nontargets and not (scores or lists.key or lists.columns or lists.labels):
        entry = from_classes(targets, nontargets, **lists.arguments())
        study = Study()
        study.extend(studies.announced([entry]))
    else:
        raise InputError(
            "Give score lists (ipdf eval SCORES --key KEY), or else one file for each class "
            "(ipdf eval --targets FILE --nontargets FILE)."
        )
    studies.arrange(study, chosen, conditions, entries)
    study_tables.show(study, question, output)
