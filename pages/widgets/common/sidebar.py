"""The open workspace and study, on every page. Nothing else writes to a saved study."""

from dataclasses import replace
from functools import partial

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.study import saving
from ipdf_core.study.library import STUDIES
from ipdf_core.workspace.locations import DEMOS, demo_in
from pages.widgets.common import address, controls, dialogs, edits, places, session
from pages.widgets.common.failures import safely
from pages.widgets.common.markup import text, warn


def sidebar() -> None:
    workspace = session.workspace()
    table, demo = workspace.utterances, demo_in(workspace.folder)
    _save_button()
    if demo:
        opening = safely(lambda name: edits.open_workspace(DEMOS[name].folder))
        about = "\n\n".join(f"**{each.title}.** {each.summary}" for each in DEMOS.values())
        state = controls.driven("demo", demo.name, opening)
        st.radio("Demo", DEMOS, format_func=lambda name: DEMOS[name].title, help=about, **state)
    st.caption(
        f"**{demo.title if demo else text(places.library().title(workspace.folder))}**: "
        f"{counted(len(table), 'utterance')} of "
        f"{counted(table['speaker'].nunique(), 'speaker')}. "
        f"{text(workspace.credit)}"
    )
    look = {"help": "The camera button above a figure saves it.", "label_visibility": "visible"}
    controls.switch("Save figures as", ["SVG", "PNG"], "figure_format", **look)


def _save_button() -> None:
    """With the study's name, and whether what is on show differs from it."""
    now, saved = address.view(), session.study_folder()
    now = replace(now, systems=now.systems and tuple(session.systems()))  # as they are named here
    changed = saved is None or places.view_of_study(saved, now) != now
    if saved:
        state = ", with unsaved changes" * changed
        st.caption(f"**Study**: {text(places.library().title(saved))}{state}")
    about = "Keeps these systems' scores, the cost and the filter under a name."
    label, unfit = "Save the study", not session.names()
    asking = partial(dialogs.ask, label, partial(_name_form, []))
    controls.action(label, asking, icon="save", width="stretch", help=about, disabled=unfit)


def _name_form(given: list[str]) -> None:
    """`given` has the names submitted so far."""
    library, saved = places.library(), session.study_folder()
    with st.form("save the study", border=False):
        st.caption(f"It holds the scores of {text(', '.join(session.names()))}.")
        title = st.text_input("Name", library.title(saved) if saved else "", max_chars=80)
        if st.form_submit_button("Save", type="primary"):
            given.append(title.strip())
    if given:
        _save(given[-1])


def _save(title: str) -> None:
    """Asks first, if that would replace another study or cost this one any scores."""
    if not title:
        raise InputError("Give the study a name.")
    library, study = places.library(), session.study(quietly=True)
    if not study.entries:
        raise InputError("None of these systems has scores. Add one that runs, or a score list.")
    namesakes = (item for item in library.items(STUDIES) if item.inside and item.title == title)
    folder = next((item.folder for item in namesakes), None)
    lost = saving.lost_by(folder, study.entries) if folder else []
    if asked := bool(folder and (lost or folder != session.study_folder())):
        loss = f" It would lose its scores of {', '.join(lost)}." if lost else ""
        warn(f"A study called {title} is saved already.{loss} Another name keeps both.")
        if not st.button("Replace it"):
            return
    folder = folder or library.new_folder(STUDIES, title)
    with st.spinner("Saving", show_time=True):
        saving.write_study(folder, study.entries, study.filter, study.costs, replace=asked)
        library.enter(folder, title)
        places.drafts().supersede(address.view().draft, "")
        edits.open_study(folder)
    dialogs.answered()
