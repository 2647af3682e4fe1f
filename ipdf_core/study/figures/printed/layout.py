"""One column of a paper: panels above, then the legend, then the note. Sizes are in inches."""

import io
import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ipdf_core.study.figures.printed.fonts import families_for

WIDTH = 3.15  # 80 mm, the narrower of Interspeech's and the IEEE's columns
_TALLEST = 6.5  # of the panels; more of them go two abreast
_MARGIN, _HANDLE = 0.04, 0.5
_TEXT, _NOTE = 7, 6  # points
_STYLE = {
    "font.size": _TEXT,
    "axes.labelsize": 8,
    "figure.labelsize": 8,
    "axes.titlesize": _TEXT,
    "axes.titlepad": 3,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.88",
    "grid.linewidth": 0.4,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "lines.scale_dashes": False,
    "hatch.linewidth": 0.4,
    "text.parse_math": False,  # a $ in a system's name is a dollar
    "pdf.fonttype": 42,  # embedded TrueType; publishers refuse Type 3
    "svg.fonttype": "path",
    "svg.hashsalt": "ipdf",
    "savefig.dpi": 600,
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}  # so that reruns give equal files
# Font embedding, dashes, hatching and SVG ids can be set only in Matplotlib's global settings,
# and each visitor's page has a thread.
_drawing = Lock()

Key = Sequence[tuple[Artist, str]]


@contextmanager
def house_style(texts: Iterable[str]) -> Iterator[None]:
    """`texts` are the user's own, for whose letters it finds fonts."""
    with _drawing, matplotlib.style.context(["default", _STYLE]):
        matplotlib.rcParams["font.family"] = families_for(texts)
        yield


class Layout:
    """Panels with these titles, each `height` tall if there is room. Use within `house_style`."""

    def __init__(self, titles: Sequence[str], height: float, across: str, up: str) -> None:
        columns = 1 if len(titles) * height <= _TALLEST else 2
        rows = math.ceil(len(titles) / columns)
        self.narrow = columns > 1
        self._height = rows * max(height / columns, 0.75) + 0.35
        self.figure = Figure((WIDTH, self._height), layout="constrained")
        FigureCanvasAgg(self.figure)
        self.panels: list[Axes] = []
        for number, title in enumerate(titles, 1):
            self.panels.append(self.figure.add_subplot(rows, columns, number))
            self.panels[-1].set_title(_wrapped(title, WIDTH / columns - 0.6, _TEXT), loc="left")
        for axes in self.panels[-columns:]:
            axes.set_xlabel(_wrapped(across, WIDTH / columns - 0.4, 8))
        if len(self.panels) == 1:
            self.panels[0].set_ylabel(up)
        else:
            self._up = self.figure.supylabel(up)

    def finish(self, key: Key, note: str, file_format: str) -> bytes:
        """The figure grows by what the legend and the note measure, so neither is ever cut."""
        inches, room = self.figure.dpi_scale_trans, WIDTH - 2 * _MARGIN
        text = _wrapped(note, room, _NOTE)
        below = self.figure.text(_MARGIN, _MARGIN, text, size=_NOTE, va="bottom", transform=inches)
        bottom = self._top_of(below)
        names = [_wrapped(name, room - _HANDLE, _TEXT) for _, name in key]
        widest = max(_width(name, _TEXT) for name in names) + _HANDLE
        legend = self.figure.legend(
            [handle for handle, _ in key],
            names,
            loc="lower center",
            bbox_to_anchor=(WIDTH / 2, bottom),
            bbox_transform=inches,
            ncols=max(min(int(room / widest), len(names)), 1),
            frameon=False,
            handlelength=3.2,
            columnspacing=1,
            labelspacing=0.3,
            borderaxespad=0.2,
        )
        bottom = self._top_of(legend)
        self.figure.set_figheight(self._height + bottom)
        share = bottom / (self._height + bottom)
        self.figure.set_layout_engine("constrained", rect=(0, share, 1, 1 - share))
        if len(self.panels) > 1:
            self._up.set_y((1 + share) / 2)
        file = io.BytesIO()
        metadata: Any = _UNDATED.get(file_format)
        self.figure.savefig(file, format=file_format, metadata=metadata)
        return file.getvalue()

    def _top_of(self, artist: Artist) -> float:
        return float(artist.get_window_extent().y1 / self.figure.dpi)


def _width(text: str, size: float) -> float:
    font = FontProperties(size=size)
    lines = text.splitlines() or [""]
    return max(text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines) / 72


def _wrapped(text: str, room: float, size: float) -> str:
    """In lines that fit, broken inside a word where a name is one long word."""
    letters = max(len(text), 1)
    while (width := _width(lines := textwrap.fill(text, letters), size)) > room and letters > 1:
        letters = min(letters - 1, math.ceil(letters * room / width))
    return lines
