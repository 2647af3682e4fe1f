"""Augmented models: what score-spaces add to a GMM or an HMM."""

from pages.widgets.augmented.clips import labelled_clips
from pages.widgets.augmented.examples import density, dependence, link, two_classes
from pages.widgets.common import controls
from pages.widgets.common.shell import page

_TABS = {
    "Density": density,
    "Two classes": two_classes,
    "Dependent frames": dependence,
    "Labelled clips": labelled_clips,
    "Link to IPDFs": link,
}

with page("Augmented models", "What do score-spaces add to a GMM or an HMM?"):
    controls.tabbed(_TABS, "example")
