"""Asking for files: by upload, or by path where the visitor owns the machine."""

from pathlib import Path
from typing import Any, Literal

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.io.audio.calls import from_zero, side_names
from ipdf_core.io.networks.front_ends import FRONT_ENDS, FrontEndChoice
from ipdf_core.io.source import Source
from ipdf_core.io.tables.reading import Kind
from pages.widgets.common import controls
from pages.widgets.common.readings import checked
from pages.widgets.common.uploads import UploadStore, upload_store, upload_stores
from pages.widgets.common.visitor import is_local

Way = Literal["Upload", "Upload a folder", "Path"]
_MOST_UPLOADS = 500
_SIDES = dict(enumerate(side_names((0, 1)), 1))
_RATES = (8000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)


def way_picker(key: str, folders: bool = False) -> Way:
    offered: dict[Way, bool] = {"Upload": True, "Upload a folder": folders, "Path": is_local()}
    ways = [way for way, possible in offered.items() if possible]
    if len(ways) == 1:
        return "Upload"
    look = controls.SWITCH | controls.kept(key)
    return st.segmented_control("From", ways, default="Upload", **look)


def files(label: str, key: str, way: Way, help: str, several: bool = False) -> list[Source]:
    """No file is filtered by its extension: real ones are named "scores"."""
    field_key = f"{controls.clearable(key)} {way}"
    if way == "Path" and is_local():
        field = st.text_area if several else st.text_input
        hint = "One path a line" if several else None
        typed = field(label, help=help, placeholder=hint, **controls.kept(field_key))
        return [Source.of(as_path(line)) for line in (typed or "").splitlines() if line.strip()]
    if way == "Upload a folder":  # too many files to list one by one
        given = st.file_uploader(label, accept_multiple_files="directory", key=field_key, help=help)
        return [Source(file.name, file.getvalue()) for file in given]
    store = upload_store(f"data {key}", _MOST_UPLOADS if several else 1)
    uploads = store.draw(st.file_uploader, label, accept_multiple_files=several, help=help)
    return [upload.source for upload in uploads]


def one_file(label: str, key: str, way: Way, help: str) -> Source | None:
    return next(iter(files(label, key, "Path" if way == "Path" else "Upload", help)), None)


def one_table(label: str, key: str, way: Way, help: str, kind: Kind) -> Source | None:
    """With the means to check and correct how it is read."""
    file = one_file(label, key, way, help)
    return checked(key, kind, [file])[0] if file else None


def taken(*keys: str) -> None:
    """Empty these fields, so that their files are not applied to whatever comes next."""
    for key in keys:
        controls.clear(key)
    for store in uploads_of(*keys):
        store.clear()


def uploads_of(*keys: str) -> list[UploadStore]:
    """For a background job, which can empty them only once it has read them."""
    return [store for key in keys if (store := upload_stores().get(f"data {key}"))]


def side_field(key: str, on: Any = st) -> int | None:
    """One side, from 0, for all the calls of a corpus."""
    about = (
        "Needed for recordings with a person on each side, unless a manifest names each one's "
        "side in a column `channel`, as A or B. Without it, stereo of one source is mixed."
    )
    look = {"format_func": _SIDES.get, "help": about}
    chosen = controls.optional("Side of calls", _SIDES, key, "Not chosen", on, **look)
    return from_zero(chosen)


def unquoted(typed: str) -> str:
    """File managers put quotes round a copied path."""
    return typed.strip().strip("\"'")


def as_path(typed: str) -> Path:
    try:
        return Path(unquoted(typed)).expanduser()
    except RuntimeError as error:
        raise InputError(f"{typed}: no such home folder. Check the path.") from error


def front_end_fields(disabled: bool = False) -> FrontEndChoice:
    left, right = st.columns(2)
    optional: dict[str, Any] = {"index": None, "placeholder": "As it shows", "disabled": disabled}
    about = "Needed only where its files do not show its maker."
    maker = left.selectbox("Its front end", list(FRONT_ENDS), help=about, **optional)
    about = "The sample rate that it was trained at, where its files do not state it."
    rate = right.selectbox("Its rate, in Hz", _RATES, help=about, **optional)
    return FrontEndChoice(maker, rate)
