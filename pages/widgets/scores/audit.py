"""The Audit tab: what the headline hides."""

import streamlit as st

from ipdf_core.evaluation.audit.findings import Audit
from ipdf_core.io.source import Source
from ipdf_core.study import auditing
from pages.widgets.common.markup import text
from pages.widgets.data.inputs import one_file, way_picker
from pages.widgets.scores.selection import Selection

_LISTED = 200  # of a finding's ids
_TRAINED_ON = "The speakers or recordings that trained the system, one a line, or an utt2spk."


def audit(view: Selection) -> None:
    findings = st.container()
    audits = auditing.audits(view.analysis, trained_on=training_file(), first=view.system)
    with st.spinner("Auditing the trials", show_time=True), findings:
        for number, found in enumerate(audits):
            with st.expander(text(found.summary)) if number else st.container():
                _findings(found)


def training_file() -> Source | None:
    """One field for this tab and the report, so that both give the same audit."""
    with st.expander("Check for leakage from training"):
        return one_file("Training ids", "trained on", way_picker("trained way"), _TRAINED_ON)


def _findings(found: Audit) -> None:
    st.markdown(
        f"**{text(found.summary)}**" + " The most important comes first." * (len(found) > 1)
    )
    for number, finding in enumerate(found, 1):
        with st.container(border=True):
            st.markdown(f"**{number}.** {text(finding)}")
            if len(finding.ids) > 1:
                with st.expander(f"The first {_LISTED}" if finding.ids[_LISTED:] else "Which ones"):
                    st.code("\n".join(finding.ids[:_LISTED]), None)
    st.caption(f"Checked: {'; '.join(found.checked)}.")
    for gap in found.gaps:
        st.caption(gap)
