"""Choices that have a code, such as `nap`, and a plain name to stand beside it."""

from collections.abc import Mapping
from typing import Any, Protocol

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.compensations import COMPENSATIONS
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.products import FORMS
from pages.widgets.common import controls


class Titled(Protocol):
    @property
    def title(self) -> str: ...


class Explained(Titled, Protocol):
    @property
    def formula(self) -> str: ...

    @property
    def sentence(self) -> str: ...


def named(code: str, choice: Titled) -> str:
    return f"{code} ({choice.title})" if choice.title else code


def norm_label(code: str) -> str:
    return NORMS[code].label


def card(code: str, choice: Explained) -> str:
    """Markdown with its sentence and its formula."""
    return f"**{named(code, choice)}.** {choice.sentence}  \n${choice.formula}$"


def glossary() -> None:
    """For a page that names systems without offering their parts as choices."""
    with st.expander("What the systems' names mean"):
        st.markdown(
            "A name is `comparison/enrolment compensation/test compensation`. The enrolment is the "
            "known speaker's recording, and the test is the recording in question."
        )
        comparisons = {code: FORMS[code] for code in (*COMPARISONS, "svm", "cosine")}
        both: list[Mapping[str, Explained]] = [comparisons, COMPENSATIONS]
        for column, choices in zip(st.columns(2), both, strict=True):
            lines = (f"- **{named(code, c)}.** {c.sentence}" for code, c in choices.items())
            column.markdown("\n".join(lines))


def coded_choice(
    on: DeltaGenerator, label: str, choices: Mapping[str, Titled], usual: str, key: str, **more: Any
) -> str:
    """Gives the code."""
    box = on.container(key=f"coded_{key}")
    titles = {code: named(code, choice) for code, choice in choices.items()}
    return controls.select(label, choices, key, usual, box, format_func=titles.get, **more)
