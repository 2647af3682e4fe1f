"""The frame around every page: the menu, the title, figures and progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ipdf_core.common.progress import Progress
from ipdf_core.workspace.locations import APP_FOLDER
from ipdf_core.workspace.training import jobs
from pages.widgets.common import address, controls, edits, places, session, visitor
from pages.widgets.common.dialogs import show_dialog
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text, warn
from pages.widgets.common.sidebar import sidebar

# File (and URL) name, title and icon, in the menu's order.
PAGES = [
    ("compare", "Compare systems", "ssid_chart"),
    ("family", "One family", "blur_on"),
    ("data", "Data and models", "folder_open"),
    ("tables", "Paper's tables", "table_chart"),
    ("scores", "Scores", "balance"),
    ("supervectors", "Supervectors", "scatter_plot"),
    ("breaks", "What breaks it?", "noise_aware"),
    ("voices", "Two voices", "record_voice_over"),
    ("speakers", "Who is speaking", "groups"),
    ("geometry", "Geometry", "architecture"),
    ("augmented", "Augmented models", "timeline"),
]

_STYLE = Path(__file__).with_name("style.css")
_SCRIPT = """<script>
if (!window.ipdfGuarded) {
  window.ipdfGuarded = true;

  // After the first click of two, the next thing to remove slides under the pointer. That
  // holds for chips, and inside any container or button whose key starts with "remove".
  document.addEventListener("click", (event) => {
    const removers = "[class*=st-key-remove], [data-testid=stMultiSelect]";
    if (event.detail > 1 && event.target.closest(removers)) event.stopPropagation();
  }, true);

  // A figure's camera copies its layout as the click is handled. Lend it one for white paper, in a
  // font that other programs have too: in a wider one they would cut the legend.
  document.addEventListener("click", (event) => {
    const plot = event.target.closest("[data-title^=Download]")?.closest(".js-plotly-plot");
    if (!plot) return;
    const shown = plot.layout;
    const inked = (key, value) => /font$/.test(key)
      ? { ...value, color: "#222222", family: "Arial, Helvetica, sans-serif" } : value;
    const paper = JSON.parse(JSON.stringify({ font: {}, ...shown }, inked));
    plot.layout = { ...paper, paper_bgcolor: "white", plot_bgcolor: "white" };
    setTimeout(() => { plot.layout = shown; });
  }, true);

  // Streamlit adds a step to the history for each change to the URL, and the menu makes two. Back
  // would stop at the half-made one. One action makes one step.
  let acted = false;
  for (const action of ["click", "keydown"]) {
    document.addEventListener(action, () => { acted = true; }, true);
  }
  const push = history.pushState.bind(history);
  history.pushState = (...step) => {
    if (acted) push(...step); else history.replaceState(...step);
    acted = false;
  };
}
</script>"""


def navigate() -> None:
    icon = str(APP_FOLDER / "assets" / "icon.svg")  # a Material icon here would be fetched
    st.set_page_config("IPDF Lab", icon, layout="wide")
    st.session_state["routed"] = True
    st.logo(str(APP_FOLDER / "assets" / "logo.svg"), size="large")
    home, menu = PAGES[0][0], []
    for name, title, symbol in PAGES:
        script, path = APP_FOLDER / "pages" / f"{name}.py", "home" if name == home else name
        menu.append(st.Page(script, title=title, icon=f":material/{symbol}:", url_path=path))

    def go_home() -> None:
        st.switch_page(menu[0], query_params=address.query())

    # Streamlit serves the first page at the root alone; its own name should lead there too.
    alias = st.Page(go_home, url_path=home, visibility="hidden")
    st.navigation([*menu, alias], expanded=True).run()


@contextmanager
def page(title: str, question: str) -> Iterator[None]:
    """Wrap a page's whole body in this. A failure inside it becomes one message."""
    if "routed" not in st.session_state:
        # A deep link that is the server's first request skips app.py.
        navigate()
        st.stop()
    st.set_page_config(f"{title} · IPDF Lab")
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False, width="content")
        st.caption(question)
    with st.sidebar.container(key="scripts"):
        visitor.give_cookie()
        st.html(_SCRIPT, unsafe_allow_javascript=True)
    if not visitor.is_local():
        st.sidebar.caption(
            "**You are a class visitor.** The owner gets in by the link that `ipdf app` prints."
        )
    if not _opened(title):  # nothing else may stand in for what the link names
        controls.action("Go on without it", edits.drop_what_is_missing)
        st.stop()
    with st.sidebar, messages():
        sidebar()
    with st.container(), messages():  # always there, so that a remark redraws nothing
        warn(*address.remarks())
        _jobs_cut_short()
        show_dialog()
    with messages():
        yield
    address.publish()


def _opened(title: str) -> bool:
    """Whether all that the view names is there."""
    with messages():
        address.arrive(title, title == PAGES[0][1])
        address.publish()
        session.study_folder()
        session.workspace()
        return True
    return False


def _jobs_cut_short() -> None:
    for note, title in jobs.cut_short(places.journal()).items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"**{text(title)}** was cut short when the server stopped. To do it again, give "
                "its files on Data and models."
            )
            st.button("Dismiss", f"dismiss {note.stem}", on_click=jobs.forget, args=[note])


def show(figure: go.Figure, key: str, on: Any = st, caption: str = "", **options: Any) -> None:
    """Draw a figure. Its camera button saves the format chosen in the sidebar."""
    kind, scale = ("png", 3) if address.view().word("figure_format") == "PNG" else ("svg", 1)
    camera = {"format": kind, "filename": key, "scale": scale}
    config = {"displaylogo": False, "toImageButtonOptions": camera}
    on.plotly_chart(figure, key=key, config=config, **options)
    if caption:
        on.caption(caption)


def show_progress(on: Any, stage: str, done: int, total: int) -> None:
    on.progress(min(done / max(total, 1), 1.0), f"{text(stage)}: {done} of {total}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that appears with the first report, and goes when the work is done."""
    slot = st.empty()
    try:
        yield partial(show_progress, slot)
    finally:
        slot.empty()
