"""The paper's two tables and four findings, each beside what the open workspace gives."""

from dataclasses import replace
from functools import partial
from itertools import product

import pandas as pd
import streamlit as st

from ipdf_core.evaluation.costs import PRESETS
from ipdf_core.paper.findings import FINDINGS, TABLE_1, Finding, Judgement, judgement_of
from ipdf_core.paper.survey import Outline
from ipdf_core.paper.timing import REPEATS, Timing, time_paper_size, time_workspace
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.system import OWN, System
from ipdf_core.study.export.explanations import meaning
from ipdf_core.study.export.sheets import Sheet
from ipdf_core.study.figures.tables import lead_figure, timing_figure
from ipdf_core.workspace.score_store import Summary
from pages.widgets.common import controls, session
from pages.widgets.common.markup import text
from pages.widgets.common.results import export_row, show_table, tooltips
from pages.widgets.common.shell import progress_bar, show
from pages.widgets.common.surveys import (
    MEASURES,
    Choices,
    fill_in,
    outlines,
    results_so_far,
    summary,
)

_PAPER = ("The paper, all", "The paper, English")
_NAMING = "Comparison/enrolment compensation/test compensation; the names are explained below"
_SIZES = {
    "This workspace": "the open workspace's trials",
    "The paper's size": "synthetic statistics of 512 × 60, with U of rank 100, V of rank 300, "
    "1,000 + 1,000 utterances and 25,000 trials",
}
_BADGES = {
    "supported": ":green-badge[:material/check: Supported]",
    "contradicted": ":red-badge[:material/close: Contradicted]",
    "undecided": ":gray-badge[:material/question_mark: Undecided]",
}


def table_1(choices: Choices) -> None:
    systems = [choices.system(name) for name in TABLE_1]

    def table_of(known: dict[System, Outline]) -> pd.DataFrame:
        columns: dict[tuple[str, str], list[float]] = {}
        for condition, measure in product(dict.fromkeys([None, choices.condition]), MEASURES):
            label = "Here, {} = {}".format(*condition) if condition else "Here, all"
            wanted = replace(choices, condition=condition, measure=measure)
            columns[label, measure] = [wanted.error(known.get(system)) for system in systems]
        table = pd.DataFrame(columns, pd.Index([s.text() for s in systems], name="System"))
        table[list(product(_PAPER, MEASURES))] = list(TABLE_1.values())
        return table

    known = fill_in(outlines(systems), lambda known, _: _whole_table(table_of(known)))
    _export(table_of(known), choices)


def table_2(choices: Choices) -> None:
    """Timing involves no normalisation and no condition, so only the representation counts."""
    with st.container(horizontal=True, vertical_alignment="center"):
        size = controls.switch("Time on", list(_SIZES), "size")
        waiting = st.container(width="stretch")
    representation = choices.representation
    measure = (
        partial(time_workspace, representation) if size == "This workspace" else time_paper_size
    )
    own = tuple(system for system in session.systems() if (system.on or OWN) == choices.on)
    figure, key, found = st.empty(), (size, choices.on, own), results_so_far()
    if key not in found:
        show(timing_figure([]), "table-2-paper", figure)
        with waiting, progress_bar() as progress:
            progress("Timing", 0, 1)
            found[key] = measure(own, progress=progress)
    show(timing_figure(timings := found[key]), "table-2-ratios", figure)
    waiting.caption(
        f"Compensation and inner product on {_SIZES[size]}. JFA pays most for each utterance but "
        "least for each trial, so it gains where ranks are low and trials are many."
    )
    show_table(
        pd.DataFrame(map(_timing_row, timings)),
        "table-2",
        f"Seconds are the median of {REPEATS} runs on this server, without normalisation or "
        "precomputation. Your own systems follow the paper's four. Paper: Campbell, Karam and "
        "Sturim's ratios.",
    )


def _timing_row(timing: Timing) -> dict[str, object]:
    return {
        "System": timing.name,
        "Seconds": timing.seconds,
        "Fastest": timing.fastest,
        "Slowest": timing.slowest,
        "Relative": timing.relative,
        "Paper": timing.published,
        "GFLOP": timing.operations and timing.operations / 1e9,
        "Relative GFLOP": timing.relative_operations,
        "Precomputation, s": timing.precompute_seconds,
    }


def _whole_table(table: pd.DataFrame) -> None:
    """All fifteen rows in sight, with the paper's columns shaded and each column's best in bold."""
    styled = (
        table.style.format("{:.2f}", na_rep="")
        .set_properties(list(_PAPER), **{"background-color": "rgba(128, 128, 128, 0.12)"})
        .apply(lambda column: ["font-weight: bold" * best for best in column == column.min()])
    )
    width = 46 + 6 * max(map(len, table.index))  # pixels; settings lengthen the names
    names = tooltips({n: meaning(measure) for n, (_, measure) in enumerate(table.columns, 1)})
    names["_index"] = st.column_config.TextColumn(width=width, help=_NAMING)
    st.dataframe(styled, height="content", column_config=names, row_height=27, placeholder="")


def _export(table: pd.DataFrame, choices: Choices) -> None:
    table = table.set_axis([": ".join(pair) for pair in table.columns], axis=1).reset_index()
    norm, scope = NORMS[choices.norm].label, " ".join(choices.session_warnings)
    note = (
        f"Here: the open workspace, with {norm}. Paper: Campbell, Karam and Sturim's values on "
        "NIST SRE 2006, for all and for English trials. DCF is the minimum, at a miss cost of 10 "
        "and a prior of 0.01."
    )
    context = {"Representation": choices.representation.label, "Normalisation": norm}
    context |= {"Costs": str(PRESETS["sre06"])} | ({"Scope": scope} if scope else {})
    sheet = Sheet(table, note, context, compared=tuple(table.columns[1:]), footnote=scope)
    export_row(sheet, "table-1")


def findings(choices: Choices) -> None:
    wanted = {each: judgement_of(each, choices.system, choices.condition) for each in FINDINGS}

    def draw(found: dict[Summary, dict], ending: str) -> None:
        known = {key: Judgement(**fields) for key, fields in found.items()}
        reaches = (v for j in known.values() for v in (j.lead, j.needed, *(j.interval or ())))
        widest = max([0.001, *map(abs, reaches)])
        for number, (finding, key) in enumerate(wanted.items(), 1):
            _row(finding, known.get(key), widest, f"lead-{number}{ending}")

    fill_in({key: summary(key) for key in wanted.values()}, draw, "Testing findings")
    st.caption(
        "A finding is supported when the 95% interval of its lead lies right of the dotted line, "
        "and contradicted when it lies left. The paired test resamples speakers."
    )


def _row(finding: Finding, judgement: Judgement | None, widest: float, key: str) -> None:
    claim, evidence, plot = st.columns([4, 5, 3], gap="medium")
    badge = _BADGES[judgement.verdict] if judgement else ""
    claim.markdown(f"**{finding.title}** {badge}  \n{finding.claim}")
    if judgement:
        evidence.markdown(f"**Here.** {text(judgement.evidence)}  \n{_in_the_paper(finding)}")
        show(lead_figure(judgement, widest), key, plot)


def _in_the_paper(finding: Finding) -> str:
    rows = [name for name in (finding.system, finding.rival) if name in TABLE_1]
    rates = " against ".join(f"{TABLE_1[name].eer:.2f}% for {name}" for name in rows)
    missing = "" if finding.rival in rows else f"; it has no row for {finding.rival}"
    return f"**The paper.** {rates}{missing}."
