"""Showing how a table's file will be read, and taking the visitor's corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import Memo, file_state
from ipdf_core.io.containers import names_its_arrays
from ipdf_core.io.source import Source
from ipdf_core.io.tables.dialects import MATRIX, dialect_names
from ipdf_core.io.tables.listing import Listing
from ipdf_core.io.tables.reading import SEPARATORS, SUFFIX, Kind, Reading, Told, said_of, told
from ipdf_core.io.tables.review import OPEN, Review, review, roles_of, shortened
from ipdf_core.io.tables.scores import read_key
from ipdf_core.io.tables.vocabulary import IGNORE
from ipdf_core.io.tables.workbooks import sheet_names
from pages.widgets.common import controls
from pages.widgets.common.failures import messages
from pages.widgets.common.markup import text
from pages.widgets.common.results import download_button
from pages.widgets.common.visitor import memory

_COLUMNS_A_ROW, _MOST_COLUMNS, _CELL = 3, 60, 18
_MOST_REMEMBERED = 200  # files of one browser
_NAME = "Choose a role, or type any other name to make it a condition."


@dataclass(eq=False)
class _Correction:
    """What one browser has said of one file. It outlives a reload, as the file does."""

    reading: Reading | None = None
    reviews: Memo = field(default_factory=lambda: Memo(1))


def checked(
    form: str, kind: Kind, files: Sequence[Source], key: Source | None = None, **options: Any
) -> list[Source]:
    """Draw the switch for a `form`, and give its files with their corrections.

    A score list's `key` comes last. `options` are fields of a reading that the form sets for all.
    """
    tables, keys = _paired(files), [key] if key else []
    given = [*((file, kind) for file in tables), *((file, "key") for file in keys)]
    if not given:
        return []
    shown = st.toggle("Check how the files are read", **controls.kept(f"check {form}"))
    own = [_corrected(file, kind) for file, kind in given]
    keys = [told(file, labels=options.get("labels")) for file in own[len(tables) :]]
    tables = [told(file, **options) for file in own[: len(tables)]]
    if shown:
        names, at = dict(enumerate(file.name for file, _ in given)), 0
        if len(names) > 1:
            at = st.selectbox("File", names, format_func=names.__getitem__, key=f"of {form}")
        with st.container(border=True), messages():
            own_key = next(iter(keys), None) if at < len(tables) else None
            _panel([*tables, *keys][at], said_of(own[at]), given[at][1], own_key, f"{form} {at}")
    elif changed := [file.name for file, kind in given if _is_corrected(file, kind)]:
        st.caption(f"Your corrections apply to {text(', '.join(changed))}.")
    return [*tables, *keys]


def _paired(files: Sequence[Source]) -> list[Source]:
    """A saved reading that comes with its table is applied to it."""
    saved = {file.name: file for file in files if file.name.endswith(SUFFIX)}
    own = {file.name: saved.pop(file.name + SUFFIX, None) for file in files}
    return [
        told(file, Reading.open(reading)) if (reading := own[file.name]) else file
        for file in files
        if not file.name.endswith(SUFFIX) or file.name in saved
    ]


def identity(file: Source) -> tuple[object, ...]:
    """A file that is rewritten is another file."""
    if isinstance(file.content, bytes):
        return file.name, hash(file.content)
    return file.name, file.content, file_state(file.content)


def _correction(file: Source, kind: str) -> _Correction:
    known = memory().setdefault("readings", Memo(_MOST_REMEMBERED))
    return known.get((identity(file), kind), _Correction)


def _is_corrected(file: Source, kind: str) -> bool:
    return _correction(file, kind).reading not in (None, Reading())


def _corrected(file: Source, kind: str) -> Source:
    reading = _correction(file, kind).reading
    return file if reading is None else Told(file.name, file.content, reading)


def _panel(file: Source, said: Reading, kind: str, key: Source | None, place: str) -> None:
    """`said` is what was said of this file alone, without the form's options."""
    if names_its_arrays(file):
        st.caption(f"{text(file.name)} names its own arrays, so there is nothing to choose.")
        return
    state = _correction(file, kind)
    about = (said_of(file), key and (identity(key), said_of(key)))
    with st.spinner("Reading", show_time=True):
        found = state.reviews.get(about, lambda: review(file, kind, _listing(key)))
    # A new reading makes new controls, which then show what follows from it.
    form = _Form(state, found, said, f"{place} {hash((identity(file), about))}")
    form.layout(sheet_names(file), kind)
    if found.question:
        st.warning(text(found.question.cause))
    else:
        st.success(text(found.account))
    form.extras(kind)
    form.columns(roles_of(kind))
    form.keeping(file)


def _listing(key: Source | None) -> Listing | None:
    """A key that cannot be read yet must not hide how its lists are."""
    try:
        return read_key(key) if key else None
    except InputError:
        return None


@dataclass(frozen=True)
class _Form:
    state: _Correction
    found: Review
    said: Reading
    place: str

    def control(self, name: str) -> dict[str, Any]:
        """The arguments of a widget that corrects this field of the reading."""
        key = f"{name} {self.place}"

        def correct() -> None:
            value = st.session_state[key]
            value = getattr(Reading(), name) if value is None else value
            shown = replace(self.said, **{name: getattr(self.found.reading, name)})
            self.state.reading = shown.but(**{name: value})

        return {"key": key, "on_change": correct}

    def choice(self, label: str, name: str, options: Sequence[str], unset: str) -> None:
        value = getattr(self.found.reading, name)
        at = options.index(value) if value in options else None
        st.selectbox(label, options, at, placeholder=unset, **self.control(name))

    def layout(self, sheets: Sequence[str], kind: str) -> None:
        reading, dialects = self.found.reading, dialect_names(kind)
        with st.container(horizontal=True):
            if sheets:
                self.choice("Sheet", "sheet", sheets, "Choose")
            elif reading.separator or self.found.rows.empty:
                self.choice("Split at", "separator", list(SEPARATORS), "By content")
            if sheets or reading.separator or self.found.rows.empty:
                about = "The line of the columns' titles, or 0 if there is none."
                st.number_input(
                    "Header line", 0, None, reading.header, help=about, **self.control("header")
                )
            if dialects:
                self.choice("Dialect", "dialect", dialects, "None")

    def columns(self, roles: Sequence[str]) -> None:
        if self.found.reading.dialect == MATRIX and not self.found.reading.columns:
            return
        shown = list(zip(self.found.rows.items(), self.found.names, strict=True))[:_MOST_COLUMNS]
        for at, ((title, cells), name) in enumerate(shown):
            if at % _COLUMNS_A_ROW == 0:
                row = st.columns(_COLUMNS_A_ROW)
            options = [n for n in dict.fromkeys([*roles, name, str(title), IGNORE]) if n != OPEN]
            with row[at % _COLUMNS_A_ROW].container(gap="xsmall"):
                st.selectbox(
                    text(title),
                    options,
                    None if name == OPEN else options.index(name),
                    lambda option: "(ignored)" if option == IGNORE else option,
                    key=(key := f"column {at} {self.place}"),
                    on_change=self._rename,
                    args=(at, key),
                    placeholder="Choose",
                    accept_new_options=True,
                )
                st.caption("  \n".join(text(shortened(cell, _CELL)) or "(empty)" for cell in cells))
        if shown:
            st.caption(_NAME)

    def _rename(self, at: int, key: str) -> None:
        """A name that another column has is swapped with it. Only scores may be several."""
        names = [IGNORE if name == OPEN else name for name in self.found.names]
        new = st.session_state[key] or IGNORE
        if new in names and new not in (IGNORE, "score"):
            names[names.index(new)] = names[at]
        names[at] = new
        self.state.reading = replace(self.said, columns=names, titles=self.found.reading.titles)

    def extras(self, kind: str) -> None:
        reading = self.found.reading
        if kind == "key":
            label = "It lists only the target trials"
            st.checkbox(label, reading.targets_only, **self.control("targets_only"))
        if kind == "trials":
            hint = "target=1,nontarget=2"
            st.text_input("Labels", reading.labels, placeholder=hint, **self.control("labels"))
        if reading.dialect == MATRIX:
            label, parts = "Parts of an id that name its speaker", reading.speaker_parts or None
            about = "For a matrix without a key. The speaker of site_ann_3.wav has two."
            st.number_input(label, 1, value=parts, help=about, **self.control("speaker_parts"))

    def keeping(self, file: Source) -> None:
        reading, stuck = self.found.reading, bool(self.found.question)
        with st.container(horizontal=True, gap="xsmall"):
            about = "Kept beside its table, this file is followed by every command and page."
            look = {"key": f"save {self.place}", "help": about, "disabled": stuck}
            name = PurePath(file.name).name + SUFFIX
            download_button("Save the reading", reading.as_json(), name, **look)
            with st.popover("Load one", icon=":material/upload:"):
                key = f"load {self.place}"
                st.file_uploader("A saved reading", key=key, on_change=self._load, args=[key])
            st.button("Start again", f"again {self.place}", on_click=self._forget)
        if refusal := st.session_state.pop("reading refusal", None):
            st.error(text(refusal))

    def _load(self, key: str) -> None:
        if upload := st.session_state[key]:
            try:
                self.state.reading = Reading.open(Source(upload.name, upload.getvalue()))
            except InputError as error:
                st.session_state["reading refusal"] = error

    def _forget(self) -> None:
        self.state.reading = Reading()
