"""Scoring a trial list from the visitor's embeddings. The scores join the study."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.folders import unwrapped
from ipdf_core.io.embeddings.back_end import BackEnd
from ipdf_core.io.embeddings.scoring import embedding_scores
from ipdf_core.io.source import Source
from ipdf_core.io.unpacking import unpack
from ipdf_core.study.computed import from_embeddings
from ipdf_core.study.export.scores import score_lines
from pages.widgets.common import controls, edits
from pages.widgets.common.choices import norm_label
from pages.widgets.common.markup import warn
from pages.widgets.common.results import download_button
from pages.widgets.common.shell import progress_bar
from pages.widgets.data.inputs import Way, files, one_file, one_table, way_picker

_VECTORS = "Kaldi archives or scripts, npz, or a zip of npy files. No speaker labels are needed."
_TRIALS = "Enrolment id, test id and perhaps label, as from Kaldi, VoxCeleb, NIST or a table."
_MODELS = "Kaldi's spk2utt: a model and then its utterances on each line. They are averaged."
_OTHERS = "Embeddings of speakers who are not in the trials."
_LABELS = "Kaldi's utt2spk, or a table with id and speaker."
_OVERLAP = (
    "Keeps the trials' speakers in the training set and the cohort. Error rates are then "
    "optimistic."
)

Sets = dict[str, list[Source]]  # the files of each set of embeddings, by its name in a BackEnd


def embeddings_form() -> None:
    way = way_picker("embeddings way")
    sets = {"embeddings": files("Embeddings", "vectors", way, _VECTORS, several=True)}
    trials = one_table("Trial list", "vector trials", way, _TRIALS, "trials")
    st.caption("A score is the plain cosine, unless you add a step below.")
    with st.expander("Models of several utterances"):
        enroll = one_file("Enrolment list", "spk2utt", way, _MODELS)
    steps = _mean_and_cohort(way, sets) | _learning(way, sets) | _kaldi(way)
    if not st.button("Score the trials", type="primary", icon=":material/play_arrow:"):
        return
    if not sets["embeddings"] or trials is None:
        raise InputError("Choose the embeddings and the trial list first.")
    inputs = [*(file for each in sets.values() for file in each), trials, enroll, *steps.values()]
    with progress_bar() as progress, TemporaryDirectory(prefix="ipdf-") as scratch:
        progress("Reading", 0, 1)
        within = None if way == "Path" else Path(scratch).resolve()
        steps |= {role: _paths(each, role, within) for role, each in sets.items() if each}
        embeddings, back_end = steps.pop("embeddings"), BackEnd(**steps)
        scores = embedding_scores(back_end, embeddings, trials, enroll, within, progress)
    if "label" not in scores:
        _offer(scores)
        return
    given = [each for each in inputs if isinstance(each, Source)]
    edits.add_lists([from_embeddings(scores, back_end, given)])
    st.rerun()  # the files stay, so that other steps can be tried on them


def _offer(scores: pd.DataFrame) -> None:
    st.info("The trial list has no labels, so errors cannot be counted. Download the scores.")
    warn(*scores.attrs["warnings"])
    download_button("Scores", partial(score_lines, scores), "scores.txt")


def _mean_and_cohort(way: Way, sets: Sets) -> dict[str, Any]:
    with st.expander("Subtract a mean, and normalise against a cohort"):
        about = "One vector, such as mean.vec, or embeddings to average."
        sets["mean"] = files("Mean", "mean", way, about, several=True)
        sets["cohort"] = files("Cohort", "cohort", way, _OTHERS, several=True)
        labels = one_table(
            "Its labels, to average it by speaker", "cohort labels", way, _LABELS, "labels"
        )
        (left, right), unused = st.columns(2), not sets["cohort"]
        look = {"on": left, "format_func": norm_label, "disabled": unused}
        norm = controls.select("Cohort normalisation", ["s", "z", "t", "zt"], "cohort_norm", **look)
        about = "S-norm on only the closest is adaptive S-norm. WeSpeaker uses 300."
        label = "Closest members to use"
        top = controls.count(label, "cohort_top", "All", right, 2, help=about, disabled=unused)
    norm = "as" if norm == "s" and top else norm
    return {"cohort_labels": labels} | ({"norm": norm, "top": top} if sets["cohort"] else {})


def _learning(way: Way, sets: Sets) -> dict[str, Any]:
    with st.expander("Learn NAP, LDA or PLDA"):
        sets["train"] = files("Training set", "train vectors", way, _OTHERS, several=True)
        labels = one_table("Its labels", "train labels", way, _LABELS, "labels")
        left, right = st.columns(2)
        return {
            "train_labels": labels,
            "nap": controls.count("NAP: rank to remove", "nap", "Off", left),
            "lda": controls.count("LDA: rank to keep", "lda", "Off", right),
            "plda": controls.checkbox("Score by PLDA", "plda"),
            "allow_overlap": controls.checkbox("Allow overlap", "allow_overlap", help=_OVERLAP),
        }


def _kaldi(way: Way) -> dict[str, Any]:
    with st.expander("Use Kaldi's LDA and PLDA"):
        st.caption("Give the recipe's mean.vec as the mean, above.")
        return {
            "lda_file": one_file("transform.mat", "lda file", way, "Text or binary."),
            "plda_file": one_file("plda", "plda file", way, "Text or binary."),
        }


def _paths(sources: Iterable[Source], role: str, within: Path | None) -> list[Path]:
    """Uploads are written to a folder for their role, where a script can find its archives."""
    if within is None:
        return [source.content for source in sources if isinstance(source.content, Path)]
    unpack(list(sources), within / role)
    found = [path for path in (within / role).rglob("*") if path.is_file()]
    return found if len(found) == 1 else [unwrapped(within / role)]
