"""The Supervectors page's choices, and what is computed from them for all visitors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import counting
from ipdf_core.lessons.samples import sample_rows
from ipdf_core.lessons.space import LAYOUTS, Picture, Space, facing, share, spectra
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.products import FORMS
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import COPY, SIMULATED_CHANNEL, SIMULATION
from ipdf_core.stress.stored import has_channels
from ipdf_core.study.figures.supervectors import points_figure, score_matrix_figure, spectra_figure
from pages.widgets.common import address, controls, session
from pages.widgets.common.choices import card, coded_choice, named
from pages.widgets.common.shell import progress_bar, show
from pages.widgets.common.systems import key_for, representation_row

_EACH = 16  # utterances of a speaker
_MAX_SPEAKERS = 40
_TIES = "Grey lines tie each speaker's utterances to their mean, so short lines are good."
_DRAWN = " Speakers who were heard through three or more channels are drawn first."
_SUPERVISED = " (supervised: fitted to these speakers)"
_AXES = {"2-D": 2, "3-D": 3}
_NOT_CONDITIONS = ("id", "path", "start", "end", "speaker", "session", COPY, SIMULATION)


@dataclass(frozen=True)
class Choice:
    """All that decides the points."""

    speakers: int
    draw: int
    comparison: str
    compensation: str
    representation: Representation

    @cached_property
    def rows(self) -> Array:
        workspace = session.workspace()
        return sample_rows(
            workspace.utterances, self.speakers, _EACH, self.draw - 1, has_channels(workspace)
        )

    @property
    def table(self) -> pd.DataFrame:
        return session.workspace().utterances.iloc[self.rows]

    @property
    def sides(self) -> dict[str, "Choice"]:
        return {"before": replace(self, compensation="none"), "after": self}

    @property
    def titles(self) -> dict[str, str]:
        after = named(self.compensation, COMPENSATIONS[self.compensation])
        return {"before": "Before compensation", "after": f"After {after}"}

    def scores(self) -> Array:
        return _scores(self.representation, self)

    def space(self) -> Space:
        return Space(self.representation, self.rows, self.comparison, self.compensation)


def choices() -> tuple[Choice, str, int, str]:
    """The choice of points, the view, its number of axes and the column to colour by."""
    workspace = session.workspace()
    on, row = representation_row("space_on", [12, 11, 11, 7, 10, 6])
    forms = {name: form for name, form in FORMS.items() if not form.svm}
    usual = ("cosine", "nap") if on.holds_vectors else ("gm-cosine", "fa")
    comparison = coded_choice(row[0], "Comparison", forms, usual[0], key_for("metric", on))
    compensation = coded_choice(
        row[1], "Compensation", COMPENSATIONS, usual[1], key_for("after", on)
    )
    linked = address.view().word("view").split(" (")[0]  # as links name it; on Scores that is a tab
    view = coded_choice(row[2], "View", LAYOUTS, linked if linked in LAYOUTS else "PCA", "layout")
    with row[3]:
        axes = _AXES[controls.switch("Axes", _AXES, "axes")]
    facts = workspace.utterances.select_dtypes(exclude=float)  # a length has too many values
    conditions = [name for name in facts if name not in _NOT_CONDITIONS]
    first = [SIMULATED_CHANNEL] * has_channels(workspace)
    offered = dict.fromkeys([*first, "speaker", "session", *conditions])
    key = "channel_colour" if first else "colour"
    colour = controls.select("Colour by", offered, key, on=row[4])
    with row[5].popover("Speakers", width="stretch"):
        speakers = controls.slider("How many", "speakers", 2, _MAX_SPEAKERS, 8)
        draw = controls.number("Random draw", "draw", 1, 9999, 1)
        st.caption(f"Up to {_EACH} utterances of each, from all their sessions.")
    return Choice(speakers, draw, comparison, compensation, on), view, axes, colour


def pictures(choice: Choice, view: str, axes: int, colour: str, marked: list[int]) -> None:
    """Side by side. A selection in either changes the `selected` utterances, which both mark."""
    with progress_bar() as progress:
        sides = counting(choice.sides.values(), "Laying out the points", progress)
        found = [_picture(side.representation, side, view, axes) for side in sides]
    table, before = choice.table, found[0].coordinates
    ids, groups = list(table["id"]), [str(value) for value in table[colour].fillna("")]
    speakers = list(table["speaker"]) if colour != "speaker" else None
    shared = LAYOUTS[view].same_axes
    for column, name, picture in zip(st.columns(2, gap="medium"), choice.sides, found, strict=True):
        points = picture.coordinates if shared else facing(picture.coordinates, before)
        extent = np.vstack([each.coordinates for each in found]) if shared else None
        figure = points_figure(points, groups, ids, LAYOUTS[view].axis, extent, speakers, marked)
        title, key = choice.titles[name], f"{name}-compensation"
        column.markdown(f"**{title}**" + _SUPERVISED * picture.supervised)
        show(figure, key, column, on_select="rerun")  # which offers the lasso
        column.caption(_variances(picture, colour, groups))
    if speakers and axes == 2:
        st.caption(_TIES + _DRAWN * has_channels(session.workspace()))


def score_matrices(choice: Choice) -> None:
    speakers = list(choice.table["speaker"])
    for column, (name, side) in zip(st.columns(2, gap="medium"), choice.sides.items(), strict=True):
        column.markdown(f"**{choice.titles[name]}**")
        show(score_matrix_figure(side.scores(), speakers), f"scores-{name}", column)
    st.caption("Ordered by speaker, then session. A good system leaves only the diagonal blocks.")


def subspace_spectra(choice: Choice) -> None:
    representation = choice.representation
    show(spectra_figure(spectra(representation.model), representation.nuisance_rank), "spectra")
    st.caption("A steep spectrum means that a few directions hold most of the variation.")


def formulas(choice: Choice, view: str) -> None:
    st.markdown(card(choice.comparison, FORMS[choice.comparison]))
    st.markdown(card(choice.compensation, COMPENSATIONS[choice.compensation]))
    st.markdown(card(view, LAYOUTS[view]))


@memoised(8)
def _scores(owner: Representation, choice: Choice) -> Array:
    return choice.space().scores()


@memoised(128)
def _picture(owner: Representation, choice: Choice, view: str, axes: int) -> Picture:
    return choice.space().picture(view, axes)


def _variances(picture: Picture, colour: str, groups: list[str]) -> str:
    if not sum(picture.shown):
        return "No variance is left on these axes."
    others = f", and **{picture.between(groups):.0%}** between the colours" * (colour != "speaker")
    return (
        f"These axes: **{share(*picture.shown):.0%}** of the variance is between speakers{others}."
        f"  \nAll axes: {share(*picture.whole):.0%} is between speakers."
    )
