"""One trial, taken apart."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import scipy.fft
from plotly.colors import sequential

from ipdf_core.common.arrays import Array
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.lessons.channel_trial import ChannelTrial
from ipdf_core.study.figures import marks
from ipdf_core.study.figures.style import GREY, NONTARGET, PALETTE, TARGET, new_figure
from ipdf_core.verifier.explanation import Explanation, Stretches
from ipdf_core.verifier.recordings import Sound

RANGE_DB = 70
_COLUMNS = 700
_WINDOW = 256
SIDES = {"First": PALETTE[2], "Second": PALETTE[3]}
_HEIGHT = 290
_BINS = 50


def envelope(audio: Audio) -> tuple[Array, Array, Array]:
    """Seconds, and the lowest and highest sample from each to the next; (columns,) each."""
    starts = np.unique(np.linspace(0, len(audio.samples), _COLUMNS, endpoint=False).astype(int))
    low, high = (extreme.reduceat(audio.samples, starts) for extreme in (np.minimum, np.maximum))
    return starts / audio.rate, low, high


def spectrogram(audio: Audio) -> tuple[Array, Array, Array]:
    """Seconds (columns,), hertz (bins,), and dB below the peak (bins, columns)."""
    samples = np.pad(audio.samples, _WINDOW // 2)
    centres = np.linspace(0, len(audio.samples) - 1, _COLUMNS).astype(int)
    frames = samples[centres[:, None] + np.arange(_WINDOW)] * np.hanning(_WINDOW)
    levels = 20 * np.log10(np.abs(scipy.fft.rfft(frames)).clip(1e-10))
    hertz = np.fft.rfftfreq(_WINDOW, 1 / audio.rate)
    return centres / audio.rate, hertz, (levels - levels.max()).clip(-RANGE_DB).T


def place_figure(targets: Array, nontargets: Array, score: float) -> go.Figure:
    """A log ratio among those of the calibration's trials."""
    figure = new_figure("Log ratio before the bound, among the calibration's pairs", "Density", 215)
    edges = np.histogram_bin_edges(np.concatenate([targets, nontargets]), _BINS)
    middles = (edges[1:] + edges[:-1]) / 2
    for name, scores, colour in (
        ("Two speakers", nontargets, NONTARGET),
        ("One speaker", targets, TARGET),
    ):
        y = np.histogram(scores, edges, density=True)[0]
        marks.area(figure, middles, y, colour, 0.35, name=name, line={"shape": "hvh"}, hover=False)
    top = max(trace.y.max() for trace in figure.data)
    return marks.line(figure, [score] * 2, [0, top], PALETTE[5], 3, name="This pair")


def channel_figure(trial: ChannelTrial, colours: Sequence[str]) -> go.Figure:
    """Each system's score, as recorded and through the channel."""
    scale = "Deviations above a stranger" if trial.normalised else "Raw score"
    figure = new_figure("", scale, 240, barmode="group")
    for title, system, scores, colour in zip(
        ("Without", "With"), trial.systems, trial.scores, colours, strict=True
    ):
        look = {"name": f"{title}: {system.name}", "texttemplate": "%{y:.2f}", "hover": False}
        marks.bars(figure, ["As recorded", "Through the channel"], scores, colour, **look)
    return figure


def component_figure(explanation: Explanation) -> go.Figure:
    """Each part's share of the cosine, largest first."""
    order = np.argsort(-explanation.shares)
    part = explanation.part.capitalize()
    figure = new_figure(f"{part}s, by share", "Share of the cosine", _HEIGHT, bargap=0)
    places, shares = np.arange(len(order)) + 1, explanation.shares[order]
    hover = {"customdata": order + 1, "hover": part + " %{customdata}: %{y:.5f}"}
    marks.bars(figure, places, shares, _by_sign(shares), name="", showlegend=False, **hover)
    name, without = "Without compensation", explanation.uncompensated[order]
    return marks.points(figure, places, without, GREY, 4, name=name, showlegend=True, **hover)


def weights_figure(weights: Array, ubm_weights: Array) -> go.Figure:
    """The two recordings' mixture weights (2, C), against the UBM's (C,)."""
    order = np.argsort(-ubm_weights)
    places = np.arange(len(order)) + 1
    figure = new_figure("Components, by weight in the UBM", "Weight λ", _HEIGHT)
    hover = {"customdata": order + 1, "hover": "Component %{customdata}: %{y:.4f}"}
    for (name, colour), values in zip(SIDES.items(), weights, strict=True):
        marker = {"symbol": "circle" if name == "First" else "diamond"}
        marks.points(figure, places, values[order], colour, 5, name=name, marker=marker, **hover)
    return marks.line(figure, places, ubm_weights[order], GREY, name="UBM", **hover)


def sound_figure(sound: Sound, stretches: Stretches, colour: str) -> go.Figure:
    """The waveform with its detected speech, the spectrogram, and each stretch's share."""
    figure = new_figure("Seconds", "Share", 340, bargap=0)
    axis = figure.layout.yaxis.to_plotly_json()
    figure.update_layout(
        xaxis_range=[0, sound.audio.seconds],
        yaxis={"domain": [0, 0.27], "nticks": 4},
        yaxis2={**axis, "domain": [0.32, 0.72], "title": "kHz", "showgrid": False},
        yaxis3={**axis, "domain": [0.77, 1], "title": "Level", "nticks": 3},
    )
    seconds, low, high = envelope(sound.audio)
    speech = sound.speech[(seconds / HOP_SECONDS).astype(int).clip(max=len(sound.speech) - 1)]
    for name, shade, where in (("Speech", colour, speech), ("Left out", GREY, ~speech)):
        strokes = np.column_stack([low, high, low * np.nan])[where].ravel()
        times = seconds[where].repeat(3).astype(np.float32)
        marks.line(figure, times, strokes, shade, 1.2, name=name, yaxis="y3", hover=False)
    seconds, hertz, levels = spectrogram(sound.audio)
    figure.add_heatmap(
        x=seconds,
        y=hertz / 1000,
        z=levels.astype(np.int8),
        yaxis="y2",
        zmin=-RANGE_DB,
        zmax=0,
        colorscale=sequential.Magma[1:],  # Streamlit swaps its first, #000004, for a theme colour
        showscale=False,
        hovertemplate="%{x:.2f} s, %{y:.2f} kHz: %{z} dB<extra></extra>",
    )
    edges, shares, hover = stretches.edges, stretches.shares, "%{y:.4f}<extra></extra>"
    spans = {"width": np.diff(edges), "offset": 0}
    return marks.bars(figure, edges[:-1], shares, _by_sign(shares), hover=hover, **spans)


def _by_sign(shares: Array) -> list[str]:
    return [TARGET if share >= 0 else NONTARGET for share in shares]
