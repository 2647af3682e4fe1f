"""What compensation buys on each demo."""

from collections.abc import Iterator
from contextlib import contextmanager

from ipdf_core.paper.survey import outline, title_of
from ipdf_core.scoring.system import System
from ipdf_core.stress.survey import contrast
from ipdf_core.workspace.locations import DEMOS, Demo
from ipdf_core.workspace.score_store import score_store
from pages.widgets.common import places, session
from pages.widgets.common.demos import beside_other_demo

_LEAD = (
    "**What compensation buys.** Removing what differs between one speaker's recordings takes "
    "the equal error rate"
)


@contextmanager
def gain_above() -> Iterator[None]:
    """The rates are computed after the rest of the page, so that no curve waits for them.

    A visitor with data of their own is shown nothing of the demos.
    """
    if not session.workspace().is_demo or session.added():
        yield
        return
    words = beside_other_demo(known := _sentence(compute=False))
    yield
    if (whole := _sentence(compute=True)) != known:
        words.markdown(whole)


def _sentence(compute: bool) -> str:
    return f"{_LEAD} {', and '.join(_change(demo, compute) for demo in DEMOS.values())}."


def _change(demo: Demo, compute: bool) -> str:
    workspace, store = places.load_workspace(demo.folder), score_store()
    found = (
        store.summary(workspace, [System(name)], outline, compute=compute)
        for name in contrast(workspace)
    )
    after, before = (f"{each[title_of(None)]['eer']:.1%}" if each else "…" for each in found)
    return f"from **{before}** to **{after}** on {demo.title.lower()}"
