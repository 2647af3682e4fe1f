"""The paper's four findings, each judged on the open workspace."""

from functools import partial

import streamlit as st

from ipdf_core.paper.findings import FINDINGS, Finding, Judgement, judged_on
from ipdf_core.paper.published import TABLE_1
from ipdf_core.study.figures.tables import lead_figure
from ipdf_core.workspace.score_store import score_store
from pages.widgets.common import session
from pages.widgets.common.markup import text
from pages.widgets.common.shell import show
from pages.widgets.tables.survey import Choices, Jobs, filling_in

_BADGES = {
    "supported": ":green-badge[:material/check: Supported]",
    "contradicted": ":red-badge[:material/close: Contradicted]",
    "undecided": ":gray-badge[:material/question_mark: Undecided]",
}


def findings(choices: Choices) -> None:
    keys = {finding: (finding, choices.norm, choices.condition, choices.on) for finding in FINDINGS}
    summary = partial(score_store().summary, session.workspace())
    jobs: Jobs = {}
    for finding, key in keys.items():
        pair = [choices.system(finding.system), choices.system(finding.rival)]
        jobs[key] = partial(summary, pair, judged_on, finding, choices.condition)
    with filling_in(jobs, "Testing findings") as found:
        known = {key: Judgement(**fields) for key, fields in found.items()}
        reaches = (v for j in known.values() for v in (j.lead, j.needed, *(j.interval or ())))
        widest = max([0.001, *map(abs, reaches)])
        for finding, key in keys.items():
            _row(finding, known.get(key), widest)
        st.caption(
            "A finding is supported when the 95% interval of its lead lies right of the dotted "
            "line, and contradicted when it lies left. The paired test resamples speakers."
        )


def _row(finding: Finding, judgement: Judgement | None, widest: float) -> None:
    claim, evidence, plot = st.columns([4, 5, 3], gap="medium")
    badge = _BADGES[judgement.verdict] if judgement else ""
    claim.markdown(f"**{finding.title}** {badge}  \n{finding.claim}")
    if judgement:
        evidence.markdown(f"**Here.** {text(judgement.evidence)}  \n{_in_the_paper(finding)}")
        show(lead_figure(judgement, widest), f"lead-{FINDINGS.index(finding) + 1}", plot)


def _in_the_paper(finding: Finding) -> str:
    rows = [name for name in (finding.system, finding.rival) if name in TABLE_1]
    rates = " against ".join(f"{TABLE_1[name].eer:.2f}% for {name}" for name in rows)
    missing = "" if finding.rival in rows else f"; it has no row for {finding.rival}"
    return f"**The paper.** {rates}{missing}."
