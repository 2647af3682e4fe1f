"""A speaker-embedding network in an ONNX file, behind the front end that its makers used."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstra import Filterbank
from ipdf_core.frontend.extractor import Extractor, Unusable
from ipdf_core.io.networks.front_ends import FrontEndChoice, UnknownFrontEnd, front_end_of
from ipdf_core.io.networks.hub import SUGGESTED, find_model
from ipdf_core.io.networks.onnx_files import files_of, session_of

UNCHOSEN = FrontEndChoice()
WINDOW_SECONDS = 30
_SHORTEST = 0.1  # seconds
_FEWEST_FRAMES = 50  # fewer are repeated, since pooling a single step has no deviation
_SILENCE = 1e-4  # of full scale


@dataclass(frozen=True)
class Network(Extractor):
    name = "network"
    gives_vectors = True

    sha256: str  # of the graph, and then of any files that hold its weights
    filterbank: Filterbank
    path: str = field(repr=False, compare=False)  # the same network may move
    title: str = field(repr=False, compare=False)
    source: str = field(default="", repr=False, compare=False)  # OWNER/NAME@COMMIT/FILE on the hub

    @classmethod
    def open(
        cls, model: Path | str, choice: FrontEndChoice = UNCHOSEN, known: "Network | None" = None
    ) -> Self:
        """From an ONNX file, a folder with one, or a Hugging Face name.

        If it is the `known` network in a new place, its front end need not be given again.
        """
        path, source = find_model(model)
        files = files_of(path)
        session = session_of(files)
        try:
            filterbank = front_end_of(path, session, _filters(session, path.name), choice)
        except UnknownFrontEnd:
            if known is None or known.sha256 != files.sha256 or choice != UNCHOSEN:
                raise
            filterbank = known.filterbank
        return cls(files.sha256, filterbank, str(path), path.name, source)

    @classmethod
    def restored(cls, settings: dict[str, Any]) -> Self:
        return cls(**{**settings, "filterbank": Filterbank(**settings["filterbank"])})

    @property
    def label(self) -> str:
        return f"the network {self.title}"

    def __call__(self, audio: Audio) -> Array:
        """The mean over equal windows, leaving out silent ones, so that memory is bounded."""
        windows = np.array_split(audio.samples, max(math.ceil(audio.seconds / WINDOW_SECONDS), 1))
        if audio.seconds < _SHORTEST or not (windows := [w for w in windows if w.std() > _SILENCE]):
            raise Unusable(f"is silent or too short: under {_SHORTEST:g} s of sound.")
        session = self._session()
        frames = (self.filterbank(Audio(window, audio.rate)) for window in windows)
        vector = np.mean([_run(session, each)[0] for each in frames], axis=0)
        if not np.isfinite(vector).all():
            raise Unusable(f"makes {self.label} give numbers that are not finite.")
        return vector

    def _session(self) -> Any:
        again = Remedy(
            f"Restore it, or give it again: ipdf train WORKSPACE --network {self.source or 'FILE'}",
            f"Restore it, or add {self.source or 'it'} again on the Data page.",
        )
        if not self.path:
            raise InputError(
                "This workspace was shared without its network's file, so it cannot analyse new "
                "recordings with it.",
                again,
            )
        if not Path(self.path).is_file():
            raise InputError(f"The workspace's network, {self.path}, is not there any more.", again)
        if (files := files_of(Path(self.path))).sha256 != self.sha256:
            weights = "".join(f", with {path.name}," for path in files.paths[1:2])
            raise InputError(
                f"{self.path}{weights} is not the network that the workspace's vectors came from, "
                "so its vectors could not be compared with them.",
                again,
            )
        return session_of(files)


def _run(session: Any, frames: Array) -> Array:
    repeated = np.tile(frames, (math.ceil(_FEWEST_FRAMES / len(frames)), 1))
    return session.run(None, {session.get_inputs()[0].name: repeated[None]})[-1]


def _filters(session: Any, name: str) -> int:
    """How many filters the network takes, once it has turned two lengths into one size."""
    inputs = session.get_inputs()
    filters = inputs[0].shape[-1] if len(inputs) == 1 and len(inputs[0].shape) == 3 else None
    if isinstance(filters, int) and 20 <= filters <= 128:
        noise = np.random.default_rng(0).standard_normal((160, filters), np.float32)
        try:
            short, long = (_run(session, noise[:length]).shape for length in (80, 160))
        except Exception:
            short, long = (), ()
        if short == long and len(short) == 2 and short[0] == 1 < short[1]:
            return filters
    takes = ", ".join(f"{given.name} {given.shape}" for given in inputs)
    raise InputError(
        f"{name} is not a speaker model that can be run here: it takes {takes}. A speaker model "
        f"turns any number of filterbank frames into one vector, as {SUGGESTED} does."
    )
