"""Whatever goes wrong, a visitor sees a sentence and a way on."""

import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st

from ipdf_core.common.errors import InputError, explaining_shortages
from ipdf_core.study.filtering import Filter
from pages.widgets.common import address
from pages.widgets.common.markup import text

_UNEXPECTED = (
    "This part could not be shown, because of a fault in IPDF Lab. Your work is safe, and the "
    "server's log has the details. Other choices, or another page, may work."
)


@contextmanager
def messages() -> Iterator[None]:
    """Show a failure as a message in place, and go on with the page."""
    try:
        with explaining_shortages():
            yield
    except InputError as error:
        st.error(text(error))
    except OSError as error:
        st.error(text(f"{error.filename or 'A file'}: {error.strerror or error}."))
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        st.error(_UNEXPECTED)
        st.button("Go back to the usual choices", uuid.uuid4().hex, on_click=_usual_choices)


def safely(action: Callable[..., Any]) -> Callable[..., Any]:
    """For a callback, which runs before the page. Its message is shown at the top."""
    return messages()(action)


def _usual_choices() -> None:
    address.go(replace(address.view(), filter=Filter(), enroll_by="id", choices=()))
