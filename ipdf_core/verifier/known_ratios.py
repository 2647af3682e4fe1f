"""Calibrations on several corpora or channels: those that ship, and those of `ipdf calibrate`.

A network is recognised by its answer to a fixed signal, so another export of it is recognised too,
and the same file behind another front end is not. A GMM is recognised by its means.
"""

import hashlib
from pathlib import Path

import numpy as np

from ipdf_core.calibration.ratios import Ratios
from ipdf_core.common.arrays import Array
from ipdf_core.common.serving import application_data
from ipdf_core.frontend.audio import Audio
from ipdf_core.io.networks.network import Network
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.workspace.files import read_json, reading, write_json

SHIPPED = Path(__file__).with_name("calibrations")
_KEPT, _TOLERANCE = 16, 0.02  # numbers of an answer; their error, as a share of their length


def fixed_signal() -> Audio:
    """Two seconds of a synthetic buzz, whose pitch and loudness sway."""
    time = np.arange(32_000) / 16_000
    cycles = np.cumsum(140 + 40 * np.sin(5 * time)) / 16_000
    return Audio(((cycles % 1 - 0.5) * (0.3 + 0.2 * np.sin(23 * time))).astype(np.float32), 16_000)


def known_ratios(representation: Representation) -> Ratios | None:
    """The user's own, or else the shipped ones."""
    answer = _answer(representation)
    for path in [*sorted(_own_folder().glob("*.json")), *sorted(SHIPPED.glob("*.json"))]:
        with reading(path):
            known = np.array((record := read_json(path))["answer"])
            if np.linalg.norm(known - answer) < _TOLERANCE * np.linalg.norm(answer):
                return Ratios.of_record(record)
    return None


def keep_ratios(representation: Representation, ratios: Ratios, path: Path | None = None) -> Path:
    """By default among the user's own, in place of any earlier ones of this model."""
    name = hashlib.sha256(repr(representation.extractor).encode()).hexdigest()[:16]
    path = path or _own_folder() / f"{name}.json"
    about = {"model": representation.label, "answer": _answer(representation).tolist()}
    write_json(path, about | ratios.record())
    return path


def _own_folder() -> Path:
    return application_data() / "calibrations"


def _answer(representation: Representation) -> Array:
    """Zeros, which match nothing, where the model is not at hand."""
    network, found = representation.extractor, np.zeros(1)
    if not representation.holds_vectors:
        found = representation.model.ubm.means
    elif isinstance(network, Network) and Path(network.path).is_file():
        found = network(fixed_signal())
    return np.resize(found, _KEPT).astype(float).round(5)
