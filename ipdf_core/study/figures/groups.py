"""Markers for more groups than there are colours."""

from collections.abc import Iterable
from itertools import cycle, product

from ipdf_core.study.figures.style import PALETTE

_SYMBOLS = ("circle", "diamond", "square", "cross", "circle-open", "diamond-open", "square-open")


def group_markers(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """A colour and a symbol for each name. Neighbours differ in both; all work in 3-D too."""
    styles = [
        {"color": PALETTE[colour], "symbol": _SYMBOLS[(colour % 3 + shift) % len(_SYMBOLS)]}
        for shift, colour in product(range(len(_SYMBOLS)), range(len(PALETTE)))
    ]
    return dict(zip(dict.fromkeys(names), cycle(styles)))
