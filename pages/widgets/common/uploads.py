"""Uploads that outlive a tab, a page, Back and a reload.

Streamlit forgets a widget that is off the screen, and a whole session at a reload. So each file
moves from its uploader to a store on disk, which belongs to the browser.
"""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from ipdf_core.io.source import GB, MAX_BYTES, Source
from pages.widgets.common import controls
from pages.widgets.common.failures import safely
from pages.widgets.common.markup import text, warn
from pages.widgets.common.visitor import memory

_IN_SIGHT = 6  # files; more of them scroll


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
class UploadStore:
    """Up to `most` files, on disk until the browser is forgotten.

    A new file takes the place of an earlier one of its name, unless `same_names` are allowed. In a
    store for one file, it takes the place of any.
    """

    key: str
    most: int
    same_names: bool
    files: list[Upload] = field(default_factory=list)
    _folder: TemporaryDirectory[str] = field(
        default_factory=partial(TemporaryDirectory, prefix="ipdf-")
    )

    def draw(self, widget: Callable[..., Any], label: str, **options: Any) -> list[Upload]:
        """`st.file_uploader` or `st.audio_input`, and a button to remove each file. Gives them."""
        key = controls.clearable(self.key)
        widget(label, key=key, on_change=safely(self._receive), args=[key], **options)
        if remark := st.session_state.pop(f"{self.key} remark", ""):
            warn(remark)
        if self.files:
            self._remove_buttons()
        return self.files

    def clear(self) -> None:
        self._remove(*self.files)

    def _remove_buttons(self) -> None:
        height: Any = 130 if len(self.files) > _IN_SIGHT else "content"
        with st.container(horizontal=True, gap="xsmall", height=height, key=f"remove-{self.key}"):
            if len(self.files) > 1:
                label = f"Remove all {len(self.files):,}"
                controls.action(label, self._remove, *self.files, key=f"{self.key}-all")
            for file in self.files:
                key = f"{self.key}-{file.path.name}"
                controls.chip(text(file.name), self._remove, file, key=key)

    def _receive(self, key: str) -> None:
        given = st.session_state[key] or []
        controls.clear(self.key)
        remark = self._add(given if isinstance(given, list) else [given])
        st.session_state[f"{self.key} remark"] = remark

    def _add(self, given: Sequence[UploadedFile]) -> str:
        """All of them or none. Returns whatever the visitor should know."""
        new = {self._place(file): file for file in given}
        names = set() if self.same_names else {file.name for file in given}
        others = [file for file in self.files if new and file.path not in new]
        leaving = [file for file in others if self.most == 1 or file.name in names]
        staying = [file for file in self.files if file not in leaving]
        new = {path: file for path, file in new.items() if not path.exists()}
        size = sum(file.size for file in new.values())
        if len(staying) + len(new) > self.most or size + sum(f.size for f in staying) > MAX_BYTES:
            return (
                f"This takes {self.most:,} files and {MAX_BYTES / GB:g} GB in all. For more, use "
                "the ipdf command. Nothing was added."
            )
        if 2 * size > shutil.disk_usage(self._folder.name).free:
            return "The server's disk has too little room. Nothing was added."
        self._remove(*leaving)
        for path, file in new.items():
            path.write_bytes(file.getbuffer())
            self.files.append(Upload(file.name, path, file.size))
        earlier = ", ".join(file.name for file in leaving[:_IN_SIGHT])
        return f"This replaces the earlier {earlier}." if leaving and self.most > 1 else ""

    def _place(self, file: UploadedFile) -> Path:
        digest = hashlib.sha256(file.name.encode())
        digest.update(file.getbuffer())
        return Path(self._folder.name, digest.hexdigest()[:32])

    def _remove(self, *unwanted: Upload) -> None:
        self.files = [file for file in self.files if file not in unwanted]
        for file in unwanted:
            file.path.unlink(missing_ok=True)


def upload_store(key: str, most: int = 1, same_names: bool = False) -> UploadStore:
    """This browser's store of that name."""
    if key not in (stores := upload_stores()):
        stores[key] = UploadStore(key, most, same_names)
    return stores[key]


def upload_stores() -> dict[str, UploadStore]:
    return memory().setdefault("uploads", {})
