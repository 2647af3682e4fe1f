"""`ipdf eval`: error rates of anyone's score lists."""

from pathlib import Path
from typing import Annotated

import typer

from ipdf_core.cli import costs, studies
from ipdf_core.cli.console import JsonFlag
from ipdf_core.common.errors import InputError


def evaluate_lists(
    scores: Annotated[
        list[Path] | None, typer.Argument(help="A score list a system, or a saved study.")
    ] = None,
    key: studies.KeyOption = None,
    targets: Annotated[Path | None, typer.Option(help="A file of target scores.")] = None,
    nontargets: Annotated[Path | None, typer.Option(help="A file of non-target scores.")] = None,
    given: studies.ListOptions = studies.AS_WRITTEN,
    strict: studies.StrictFlag = False,
    name: studies.NameOption = None,
    sets: studies.SetOption = None,
    common: studies.CommonFlag = False,
    metadata: studies.MetadataOption = None,
    where: studies.WhereOption = None,
    equalise: studies.EqualiseOption = None,
    cost: costs.CostOption = None,
    p_target: costs.PTargetOption = None,
    c_miss: costs.CMissOption = None,
    c_fa: costs.CFaOption = None,
    intervals: studies.IntervalsFlag = False,
    by: studies.ByOption = None,
    threshold: studies.ThresholdOption = None,
    false_alarm: studies.FalseAlarmOption = None,
    show: studies.ShowOption = None,
    out: studies.TableOption = None,
    figure: studies.FigureOption = None,
    save: studies.SaveOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Error rates of score lists from any toolkit."""
    from ipdf_core.study.entries import from_classes
    from ipdf_core.study.study import Study

    chosen = costs.chosen_cost(cost, p_target, c_miss, c_fa)
    question = studies.question(intervals, by, threshold, false_alarm, show)
    if scores and not (targets or nontargets):
        study = studies.of_lists(scores, key, given)
    elif targets and nontargets and not (scores or key or given.columns or given.labels):
        entry = from_classes(targets, nontargets, **given.arguments())
        study = Study()
        study.extend(studies.announced([entry]))
    else:
        raise InputError(
            "Give score lists (ipdf eval SCORES --key KEY), or else one file for each class "
            "(ipdf eval --targets FILE --nontargets FILE)."
        )
    studies.arrange(
        study,
        chosen,
        where,
        common,
        name,
        sets=sets,
        metadata=metadata,
        equalise=equalise,
        strict=strict,
    )
    studies.show(study, question, out=out, figures=figure, save=save, as_json=as_json)
