"""Uploads that outlive a tab, a page, Back and a reload.

Streamlit forgets a widget that is off the screen, and a whole session at a reload. So an uploader
is only a letter box: what comes through it moves to a shelf, which belongs to the browser.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ipdf_core.io.source import GB, MAX_BYTES, Source
from pages.widgets.common.failures import safely
from pages.widgets.common.markup import text
from pages.widgets.common.visitor import memory

_IN_SIGHT = 6  # files; more of them scroll

_GUARDS = """<script>
if (!window.ipdfGuarded) {
  window.ipdfGuarded = true;

  // After the first click of two, the next thing to remove slides under the pointer.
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


@dataclass(eq=False)
class Upload:
    name: str
    path: Path  # named for a digest of the name and the content, so it can key a cache
    size: int
    label: str = ""  # what the visitor has typed beside it

    @property
    def source(self) -> Source:
        return Source(self.name, self.path)


@dataclass(eq=False)
class Shelf:
    """Up to `most` files, on disk until the browser is forgotten.

    A new file takes the place of an earlier one of its name, unless `namesakes` may stand side by
    side. On a shelf of one, it takes the place of any.
    """

    key: str
    most: int
    namesakes: bool = False
    uploads: list[Upload] = field(default_factory=list)
    _folder: TemporaryDirectory[str] = field(
        default_factory=partial(TemporaryDirectory, prefix="ipdf-")
    )

    def letter_box(self, widget: Callable[..., Any], label: str, **options: Any) -> None:
        """Draw `st.file_uploader` or `st.audio_input`. A new key empties it after each delivery."""
        key = f"{self.key}_{st.session_state.get(f'{self.key}_deliveries', 0)}"
        widget(label, key=key, on_change=safely(self._receive), args=[key], **options)
        if remark := st.session_state.pop(f"{self.key}_remark", ""):
            st.warning(text(remark))

    def contents(self) -> None:
        """Draw a button for each file, which removes it."""
        if not self.uploads:
            return
        with st.container(
            horizontal=True,
            gap="xsmall",
            height=130 if len(self.uploads) > _IN_SIGHT else "content",
            key=f"remove-{self.key}",
        ):
            if len(self.uploads) > 1:
                label = f"Remove all {len(self.uploads):,}"
                st.button(label, f"{self.key}-all", on_click=self._remove, args=[*self.uploads])
            for upload in self.uploads:
                st.button(
                    text(upload.name),
                    f"{self.key}-{upload.path.name}",
                    on_click=self._remove,
                    args=[upload],
                    icon=":material/close:",
                    icon_position="right",
                )

    def clear(self) -> None:
        self._remove(*self.uploads)

    def _receive(self, key: str) -> None:
        given = st.session_state[key] or []
        counter = f"{self.key}_deliveries"
        st.session_state[counter] = st.session_state.get(counter, 0) + 1
        files = given if isinstance(given, list) else [given]
        new = {self._place(file): file for file in files}
        names = set() if self.namesakes else {file.name for file in files}
        others = [upload for upload in self.uploads if new and upload.path not in new]
        leaving = [upload for upload in others if self.most == 1 or upload.name in names]
        new = {path: file for path, file in new.items() if not path.exists()}
        staying = [upload for upload in self.uploads if upload not in leaving]
        if refusal := self._refusal(staying, list(new.values())):
            st.session_state[f"{self.key}_remark"] = f"{refusal} Nothing was added."
            return
        if leaving and self.most > 1:
            earlier = ", ".join(upload.name for upload in leaving[:_IN_SIGHT])
            st.session_state[f"{self.key}_remark"] = f"This replaces the earlier {earlier}."
        self._remove(*leaving)
        for path, file in new.items():
            path.write_bytes(file.getbuffer())
            self.uploads.append(Upload(file.name, path, file.size))

    def _place(self, file: UploadedFile) -> Path:
        digest = hashlib.sha256(file.name.encode())
        digest.update(file.getbuffer())
        return Path(self._folder.name, digest.hexdigest()[:32])

    def _refusal(self, staying: Sequence[Upload], files: Sequence[UploadedFile]) -> str:
        size = sum(file.size for file in files)
        held = sum(upload.size for upload in staying)
        if len(staying) + len(files) > self.most or held + size > MAX_BYTES:
            return (
                f"This takes {self.most:,} files and {MAX_BYTES / GB:g} GB in all. For more, use "
                "the ipdf command."
            )
        if 2 * size > shutil.disk_usage(self._folder.name).free:
            return "The server's disk has too little room."
        return ""

    def _remove(self, *unwanted: Upload) -> None:
        self.uploads = [upload for upload in self.uploads if upload not in unwanted]
        for upload in unwanted:
            upload.path.unlink(missing_ok=True)


def shelf(key: str, most: int = 1, namesakes: bool = False) -> Shelf:
    """This browser's shelf of that name."""
    shelves: dict[str, Shelf] = memory().setdefault("shelves", {})
    if key not in shelves:
        shelves[key] = Shelf(key, most, namesakes)
    return shelves[key]


def existing_shelves(keys: Iterable[str]) -> list[Shelf]:
    shelves: dict[str, Shelf] = memory().get("shelves", {})
    return [shelves[key] for key in keys if key in shelves]


def guard_browser() -> None:
    """Make a saved figure suit paper, Back undo one action, and a double click remove one thing.

    The last holds for chips, and inside any container or button whose key starts with "remove".
    """
    st.html(_GUARDS, unsafe_allow_javascript=True)
