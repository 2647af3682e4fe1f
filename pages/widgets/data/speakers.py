"""Who speaks in the recordings that were chosen, shown before anything is trained on them."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.corpus import Corpus, read_corpus, table_of
from ipdf_core.io.corpora.folders import unwrapped
from ipdf_core.io.corpora.sides import refuse_calls
from ipdf_core.io.source import Source, shown
from ipdf_core.io.tables.reading import Reading, Told, said_of
from ipdf_core.io.unpacking import is_packed, unpacked
from ipdf_core.workspace.training.screening import check_usable
from pages.widgets.common.markup import text, warn
from pages.widgets.common.readings import checked, identity
from pages.widgets.data.inputs import Way

_SAMPLE = 50  # recordings in which to look for calls; training looks in all


@dataclass(frozen=True)
class _Seen:
    about: object  # the files that were looked at
    table: Source | None  # their manifest, also if it lies in an archive or a folder
    reading: Reading | None
    corpus: Corpus | None
    refusal: str = ""  # why there is no corpus, or why it cannot be trained on


def are_in_place(sources: Sequence[Source], way: Way) -> bool:
    """Whether these are read where they lie. Uploads and archives are unpacked first."""
    return way == "Path" and not all(is_packed(Path(source.name)) for source in sources)


def speakers_found(sources: list[Source], way: Way, channel: int | None = None) -> Reading | None:
    """Show them, or why they cannot be told. Gives the visitor's reading of a manifest."""
    if not sources:
        return None
    about = (way, channel, [*map(identity, sources)])
    seen = st.session_state.get("corpus found")
    if seen is None or seen.about != about:
        seen = _look(about, sources, way, channel, None)
    elif way == "Path" and seen.refusal:  # a folder can be mended
        seen = _look(about, sources, way, channel, seen.reading)
    reading = said_of(checked("corpus", "manifest", [seen.table])[0]) if seen.table else None
    if reading != seen.reading:
        seen = _look(about, sources, way, channel, reading)
    st.session_state["corpus found"], found = seen, seen.corpus
    if seen.refusal:
        warn(seen.refusal)
    if found is None:
        return reading
    st.markdown(text(found.summary()))
    warn(*found.warnings)
    with st.expander("Every speaker"):
        st.dataframe(found.speakers().rename(columns=str.capitalize), hide_index=True)
    return reading


def _look(
    about: object, sources: list[Source], way: Way, channel: int | None, reading: Reading | None
) -> _Seen:
    table, corpus, refusal = None, None, ""
    with st.spinner("Finding the speakers", show_time=True), ExitStack() as stack:
        try:
            path, within = Path(sources[0].name), None
            if not are_in_place(sources, way):
                path = unwrapped(within := stack.enter_context(unpacked(sources)))
            if file := table_of(path, within):
                table = Source(shown(file, within), file)
                saved = said_of(table)
                reading = reading or saved
                if within:  # its folder is about to go
                    table = Told(table.name, file.read_bytes(), saved)
            corpus = read_corpus(path, within, reading).on_side(channel).understood()
            refuse_calls(corpus.table.iloc[:: len(corpus.table) // _SAMPLE + 1])
            check_usable(corpus.table)
        except InputError as error:
            refusal = error.for_page
    return _Seen(about, table, reading, corpus, refusal)
