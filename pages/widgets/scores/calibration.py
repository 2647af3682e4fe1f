"""The Calibration and fusion tab. No weight is fitted on the trials that it is judged on."""

import json

import streamlit as st

from ipdf_core.calibration.calibration import qualities_in
from ipdf_core.common.memo import memoised
from ipdf_core.study.calibration_file import read_calibration, record_of
from ipdf_core.study.export import explanations
from ipdf_core.study.fusion import Calibrated, calibrate
from ipdf_core.study.plots import Plots
from ipdf_core.study.results import results
from ipdf_core.study.rows import Question
from pages.widgets.common import address, controls, edits, session
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text, warn
from pages.widgets.common.results import beside_a_table, download_button, show_sheet
from pages.widgets.common.shell import show
from pages.widgets.data.inputs import one_file, way_picker
from pages.widgets.scores.selection import Selection

_ACROSS, _SEPARATE = "Other speakers (cross-validation)", "A separate list"
_SAVED = "Nothing: apply a saved calibration"
_FORMULA = r"""Logistic regression turns scores into natural-log likelihood ratios.
One system is calibrated; several are fused.

$$\mathrm{LLR}=b+\textstyle\sum_k w_k\,s_k$$"""
_QUALITY = "A column of numbers, such as a duration, in the lists or a table of utterances."
_SHOWN = Question(show=("eer", "min_dcf", "act_dcf", "cllr", "min_cllr"))
_fitted = memoised(size=4)(calibrate)  # kept on the analysis, across reruns


def calibration(view: Selection) -> None:
    offered = [name for name in view.analysis.names if name != view.system]
    left, right = st.columns(2, gap="medium")
    others = controls.several(
        "Fuse with", offered, "fuse", on=left, placeholder="Nothing: calibrate only", help=_FORMULA
    )
    inputs, made = (view.system, *others), None
    with left.container(horizontal=True):
        prior = controls.number(
            "Target prior of the fit", "fit_prior", 1e-4, 0.9999, 0.5, step=0.05
        )
        measured = qualities_in(view.result.table)
        quality = controls.several(
            "Quality", measured, "quality", help=_QUALITY, disabled=not measured
        )
    with right, messages():
        made = _fit(view, inputs, prior, tuple(quality))
    if made:
        st.markdown(f"**{made.sentence}** {text(' '.join(made.entry.origin.account))}")
    shown = made.beside if made else view.analysis.of_only(inputs)
    plots = Plots(shown, session.colours(shown.names))
    left, right = st.columns(2, gap="medium")
    show(plots.cost_by_prior().update_layout(height=380), "cost-by-prior", left, explanations.COST)
    show(plots.tippett().update_layout(height=380), "tippett", right, explanations.TIPPETT)
    weights, table = beside_a_table("calibration")
    with table:
        show_sheet(results(shown, _SHOWN).sheet(), "calibration")
    if made:
        with weights:
            _outcome(made, view)


def _fit(
    view: Selection, inputs: tuple[str, ...], prior: float, quality: tuple[str, ...]
) -> Calibrated | None:
    """None while a development list or a file is still to be chosen."""
    development, source = [], controls.select("Fit on", [_ACROSS, _SEPARATE, _SAVED], "fit_on")
    if source == _SAVED:
        about = "The JSON file from this tab or from ipdf calibrate --save. It has its own prior."
        file = one_file("Calibration", "calibration", way_picker("calibration way"), about)
        return calibrate(view.analysis, inputs, saved=read_calibration(file)) if file else None
    if source == _SEPARATE:
        unset = "Add it on Data and models, then choose it here"
        for name in inputs:
            label = f"Development list of {text(name)}"
            others = [other for other in view.analysis.names if other != name]
            development.append(controls.optional(label, others, f"development {name}", unset))
    if not all(development):
        return None
    with st.spinner("Fitting", show_time=True):
        return _fitted(view.analysis, inputs, tuple(development), prior, quality)


def _outcome(made: Calibrated, view: Selection) -> None:
    if made.verdict:
        st.markdown(text(made.verdict))
    warn(*made.entry.result.warnings)
    show_sheet(made.weights, "weights")
    buttons = st.container(horizontal=True)
    with buttons:
        about = "ipdf calibrate --load applies it to other lists."
        content = json.dumps(record_of(made.calibration), indent=2)
        download_button("Calibration (JSON)", content, "calibration.json", help=about)
    if buttons.button("Keep as a system", help="It joins the study, with all its trials."):
        edits.keep_as_system(made.entry)
        address.choose(of=[view.system])  # or the new system, being the best, would be fused next
        st.toast(f"{text(session.names()[-1])} is now on Compare systems.", icon=":material/add:")
        st.rerun()
