"""This visitor's background job: starting it, its progress, and what to do with its workspace."""

from pathlib import Path

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.paper.findings import TABLE_1
from ipdf_core.scoring.catalogue import FOR_EMBEDDINGS
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.study.opening import load_workspace, network_systems
from ipdf_core.workspace.training import jobs
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common import controls, edits, places, session, visitor
from pages.widgets.common.choices import norm_label
from pages.widgets.common.markup import text, warn
from pages.widgets.common.shell import show_progress
from pages.widgets.data.workspace import model_sentence


def check_idle() -> None:
    if (job := _own_job()) and not job.ended.is_set():
        raise InputError("Your last job is still running. Wait for it, or stop it.")


def begin(title: str, work: jobs.Work) -> None:
    visitor.memory()["job"] = jobs.start(title, work, places.journal()).token


def job_panel() -> None:
    job = _own_job()
    if job is None or (job.folder and not job.folder.is_dir()):
        return
    with st.container(border=True, gap="xsmall"):
        if not job.ended.is_set():
            _progress(job)
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{text(job.title)} {'is done' if job.folder else 'ended'}**", width="stretch"
            )
            st.button("Dismiss", type="tertiary", on_click=visitor.memory().pop, args=["job", ""])
        if job.folder is None:
            st.error(text(job.error))
            return
        warn(*job.warnings)
        _outcome(job.folder)


def _own_job() -> jobs.Job | None:
    return jobs.find(visitor.memory().get("job", ""))


@st.fragment(run_every=1)
def _progress(job: jobs.Job) -> None:
    if job.ended.is_set():
        st.rerun()
    stage, done, total = job.stage
    show_progress(st, f"{job.title}. {stage}", done, total)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("It goes on if you leave or reload the page.", width="stretch")
        st.button("Stop", on_click=job.stop)


def _outcome(folder: Path) -> None:
    """The workspace can replace the open one, or put its scores beside that one's."""
    made = load_workspace(folder.resolve())
    skipped = f" {len(made.skipped):,} could not be used." if made.skipped else ""
    st.markdown(f"{len(made.utterances):,} utterances.{skipped} {model_sentence(made)}")
    st.caption("It is listed under Saved work.")
    if session.workspace().folder != made.folder:
        controls.action("Open this workspace", edits.open_workspace, made.folder, type="primary")
        _offer_scores(made)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link("pages/compare.py", label="See its DET curves", icon=":material/ssid_chart:")
        for system in network_systems(made):
            if system not in session.systems():
                controls.action("Plot the network too", edits.add_system, system)


def _offer_scores(made: Workspace) -> None:
    names = list(FOR_EMBEDDINGS if made.kind == "embeddings" else TABLE_1)
    usual = names[:2] if made.kind == "embeddings" else ["gm/nap/nap"]
    networks = [system.text() for system in network_systems(made)]
    with st.expander("Or add its scores to the study, as lists"):
        left, right = st.columns([2, 1])
        chosen = left.multiselect("Systems", [*names, *networks], [*usual, *networks])
        norm = right.selectbox("Normalisation", NORMS, None, norm_label, placeholder="The usual")
        if st.button("Add its scores to the plots", disabled=not chosen):
            entries = [session.computed(made.system(name, norm), on=made) for name in chosen]
            edits.add_lists(entry.named(f"{made.folder.name}: {entry.name}") for entry in entries)
