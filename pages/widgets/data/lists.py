"""Adding score lists and keys, and showing how each was read."""

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.cautions import reversal_warnings
from ipdf_core.io.tables.reading import SCALES
from ipdf_core.study.entries import Entry, from_classes, from_lists
from pages.widgets.common import controls, edits, session
from pages.widgets.common.failures import safely
from pages.widgets.common.markup import text, warn
from pages.widgets.common.readings import checked
from pages.widgets.common.systems import undo_button
from pages.widgets.data.inputs import files, one_file, taken, way_picker

_LISTS = "Kaldi, WeSpeaker, SpeechBrain, NIST, bob, CSV, a workbook, JSON, Parquet or HDF5."
_KEY = "Says which trials are targets. Not needed if the lists carry their own labels."
_SCALE = "How likelihood ratios are written. It matters to Cllr and to decisions, not to the EER."
_LABELS = "What unusual labels mean. Words such as target and impostor, and 1 and 0, are known."


def list_form() -> None:
    form = controls.clearable("lists")
    with st.container(horizontal=True, vertical_alignment="center"):
        way = way_picker("lists way")
        by_class = st.toggle("One file a class", help="Target and non-target scores lie apart.")
    if by_class:
        targets = one_file("Target scores", "targets", way, "A score a line.")
        others = one_file("Non-target scores", "nontargets", way, "A score a line.")
        lists, key = [targets, others] if targets and others else [], None
    else:
        lists = files("Score lists", "lists", way, _LISTS, several=True)
        key = one_file("Key, if the lists have no labels", "key", way, _KEY)
    left, right = st.columns(2)
    titles = {name: title.capitalize() for name, title in SCALES.items()}
    look = controls.kept(f"scale of {form}", help=_SCALE, placeholder="As titled, or natural logs")
    scale = left.selectbox("Scale", titles, None, titles.__getitem__, **look)
    look = controls.kept(
        f"labels of {form}", help=_LABELS, placeholder="target=1,nontarget=2,spoof=0"
    )
    labels = right.text_input("Labels", disabled=by_class, **look)
    look = controls.kept(f"lower {form}")
    lower = st.checkbox("Lower is better: the scores are distances", **look)
    given = checked(form, "scores", lists, key, scale=scale, labels=labels)
    if not st.button("Add the lists", type="primary", icon=":material/add:"):
        return
    if not lists:
        raise InputError("Choose the score files first.")
    with st.spinner("Reading", show_time=True):
        if by_class:
            entries = [from_classes(*given, lower_is_better=lower)]
        else:
            key = given.pop() if key else None
            entries = from_lists(given, key, lower_is_better=lower)
    edits.add_lists(entries)
    taken("targets", "nontargets", "lists", "key")
    st.rerun()


def loaded_lists() -> None:
    entries = session.named_lists()
    undo_button()
    if not entries:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Score lists", anchor=False)
        st.page_link("pages/compare.py", label="DET curves", icon=":material/ssid_chart:")
        st.page_link("pages/scores.py", label="Which is better?", icon=":material/balance:")
    for entry in entries:
        with st.container(border=True, gap="xsmall"):
            _card(entry)


def _card(entry: Entry) -> None:
    name, result = entry.name, entry.result
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{text(name)}**: EER {result.curve.eer:.2%}", width="stretch")
        with st.popover("Rename", type="tertiary"):
            st.text_input(
                "Name in plots", name, key=f"as {name}", on_change=safely(_rename), args=(name,)
            )
        controls.action("Remove", edits.remove, name, key=f"remove {name}", type="tertiary")
    st.caption("  \n".join(map(text, entry.origin.account)))
    warn(*result.warnings, *reversal_warnings([result]))


def _rename(name: str) -> None:
    if new := st.session_state[f"as {name}"].strip():
        edits.rename(name, new)
