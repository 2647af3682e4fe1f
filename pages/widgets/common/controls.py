"""Widgets that are drawn from the view, and give a new one when they are changed.

Each has its key in the URL. A value that it cannot offer here, such as another workspace's rank,
shows as the default, and is left in the view for the pages that can use it. A widget gets its value
only as its state, never as Streamlit's default, since Back must be able to change it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from pages.widgets.common import address
from pages.widgets.common.failures import messages, safely

Value = TypeVar("Value")
FIRST: Any = object()  # as a default: the first option
SWITCH: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}


def select(
    label: str, options: Iterable[Any], key: str, default: Any = FIRST, on: Any = st, **more: Any
) -> Any:
    return _one_of(on.selectbox, label, options, key, default, **more)


def optional(
    label: str, options: Iterable[Any], key: str, unset: str, on: Any = st, **more: Any
) -> Any:
    """A choice that may be left out, which `unset` then explains."""
    return select(label, options, key, None, on, index=None, placeholder=unset, **more)


def radio(label: str, options: Iterable[str], key: str, on: Any = st) -> str:
    return _one_of(on.radio, label, options, key, FIRST)


def switch(label: str, options: Iterable[Any], key: str, default: Any = FIRST, **more: Any) -> Any:
    """A row of buttons of which one stays on."""
    return _one_of(st.segmented_control, label, options, key, default, **SWITCH | more)


def steps(label: str, options: Sequence[float], key: str, default: float, on: Any = st) -> Any:
    return _one_of(on.select_slider, label, options, key, default, format_func="{:g}".format)


def tabs(labels: Iterable[str], key: str) -> Sequence[Any]:
    labels = list(labels)
    first = labels[0]
    changed = driven(key, _chosen(labels, key, first), partial(_choose, key, first))["on_change"]
    return st.tabs(labels, key=key, on_change=changed)


def tabbed(
    drawers: Mapping[str, Callable[..., None]], key: str, *given: Any, as_fragments: bool = True
) -> None:
    """Only the tab in sight is drawn, so that no other computes anything."""
    for tab, draw in zip(tabs(drawers, key), drawers.values(), strict=True):
        if tab.open:
            with tab, messages():
                fragment(draw, *given) if as_fragments else draw(*given)


def fragment(draw: Callable[..., object], *given: Any) -> None:
    """A part of the page whose controls redraw it alone, unless they change what pages share."""
    shared = address.view().shared

    @st.fragment
    def part() -> None:
        if address.view().shared != shared:
            st.rerun()
        with messages():
            draw(*given)
        address.publish()

    part()


def several(
    label: str,
    options: Iterable[str],
    key: str,
    default: Sequence[str] = (),
    on: Any = st,
    **more: Any,
) -> list[str]:
    options, words = list(options), address.view().words(key)
    offered = [word for word in dict.fromkeys(words) if word in options]
    value = offered[: more.get("max_selections")] if offered or words == [""] else list(default)
    return _draw(on.multiselect, label, key, value, list(default), options=options, **more)


def slider(
    label: str, key: str, low: float, high: float, default: float, on: Any = st, **more: Any
) -> Any:
    value = number_in_view(key, low, high, default)
    return _draw(on.slider, label, key, value, default, min_value=low, max_value=high, **more)


def number(
    label: str,
    key: str,
    low: float | None,
    high: float | None,
    default: float | None,
    on: Any = st,
    **more: Any,
) -> Any:
    """Whole numbers if `low` is one. With a default of None, it can be cleared."""
    more |= {"min_value": low, "max_value": high, "value": None, "required": default is not None}
    more.setdefault("format", "%d" if isinstance(low, int) else "%g")
    value = number_in_view(key, low, high, default)
    return _draw(on.number_input, label, key, value, default, **more)


def count(label: str, key: str, unset: str, on: Any, least: int = 1, **more: Any) -> int | None:
    """A whole number that may be left out, which `unset` then explains."""
    return number(label, key, least, None, None, on, placeholder=unset, **more)


def checkbox(label: str, key: str, on: Any = st, **more: Any) -> bool:
    return _draw(on.checkbox, label, key, _is_on(key), False, **more)


def toggle(label: str, key: str, on: Any = st, **more: Any) -> bool:
    return _draw(on.toggle, label, key, _is_on(key), False, **more)


def line(label: str, key: str, **more: Any) -> str:
    return _draw(st.text_input, label, key, address.view().word(key), "", **more)


def action(label: str, do: Callable[..., Any], *given: Any, icon: str = "", **more: Any) -> None:
    """A button that calls `do` before the page is drawn again. `icon` is a Material symbol."""
    symbol = f":material/{icon}:" if icon else None
    st.button(label, icon=symbol, on_click=safely(do), args=given, **more)


def chip(label: str, remove: Callable[..., Any], *given: Any, **more: Any) -> None:
    action(label, remove, *given, icon="close", icon_position="right", **more)


def number_in_view(key: str, low: float | None, high: float | None, default: float | None) -> Any:
    try:
        value = (int if isinstance(low, int) else float)(address.view().word(key))
    except ValueError:
        return default
    limit = 2**53 - 1  # of a browser's numbers
    inside = (-limit if low is None else low) <= value <= (limit if high is None else high)
    return value if inside else default


def kept(key: str, **more: Any) -> dict[str, Any]:
    """The arguments of a widget that is not in the view, and keeps its value when out of sight."""
    return {"key": key, "persist_state": "session", **more}


def driven(
    key: str, value: object, changed: Callable[[Any], None], limits: object = None
) -> dict[str, Any]:
    """The arguments of a widget that shows `value`, and gives any new one to `changed`.

    Give the widget no default: Streamlit then sends the value again to a browser that has not drawn
    it yet, as in a closed popover. On another page, or with other `limits`, it is a new widget to
    the browser, which must be told the value too.
    """
    state, place = st.session_state, (address.page(), limits)
    if key not in state or state[key] != value or state.get(f"{key} place") != place:
        state.update({key: value, f"{key} place": place})
    return kept(key, on_change=lambda: changed(st.session_state[key]))


def clearable(name: str) -> str:
    """A key that `clear(name)` changes. Streamlit has no other way to empty an uploader."""
    return f"{name} {st.session_state.get(f'{name} cleared', 0)}"


def clear(name: str) -> None:
    st.session_state[f"{name} cleared"] = st.session_state.get(f"{name} cleared", 0) + 1


def _one_of(
    widget: Any, label: str, options: Iterable[Any], key: str, default: Any, **more: Any
) -> Any:
    options = list(options)
    default = options[0] if default is FIRST else default
    value = _chosen(options, key, default, more.get("format_func", str))
    return _draw(widget, label, key, value, default, options=options, **more)


def _is_on(key: str) -> bool:
    return address.view().word(key).lower() == "true"


def _chosen(options: list[Value], key: str, default: Value, label: Any = str) -> Value:
    """A link may name an option by its value or by its label."""
    word = address.view().word(key)
    return next((each for each in options if word in (str(each), label(each))), default)


def _draw(widget: Any, label: str, key: str, shown: Value, default: object, **more: Any) -> Value:
    limits = more.get("min_value"), more.get("max_value")
    widget(label, **driven(key, shown, partial(_choose, key, default), limits), **more)
    return shown


def _choose(key: str, default: object, new: Any) -> None:
    """A default is left out of the URL, and an empty word stands for an empty list."""
    words = new if isinstance(new, list) else ["true" if new is True else str(new)]
    address.choose(**{key: [] if new is None or new == default else words or [""]})
