"""The extractors by name, plug-ins' among them, and the form in which a workspace stores one."""

import hashlib
import json
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.memo import memoised
from ipdf_core.common.plugins import IF_ABSENT, Plugin, Registry, blaming, check_name, checked
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.extractor import Extractor, Unusable
from ipdf_core.frontend.features import Cepstra
from ipdf_core.frontend.synthetic import synthetic_voice
from ipdf_core.io.networks.network import Network
from ipdf_core.scoring.system import OWN

Kind = TypeVar("Kind", bound=type[Extractor])

_BUILT_IN: dict[str, type[Extractor]] = {kind.name: kind for kind in (Cepstra, Network)}
EXTRACTORS = Registry[Plugin]({})  # each one's code is its class
_KEPT, _TOLERANCE = 16, 0.01  # numbers of an answer; their error, as a share of their length


def register_extractor(kind: Kind) -> Kind:
    """Add a subclass of `Extractor` under its `name`. This also works as a decorator.

        register_extractor(Spectrum)
        workspace = train("recordings", "mine", extractor="spectrum")
        workspace.run("cosine/nap/nap,on=spectrum")

    The workspace keeps what it extracted, and scores that without the plug-in. It analyses new
    recordings only with the same plug-in, unchanged.
    """
    if not (isinstance(kind, type) and issubclass(kind, Extractor)):
        raise InputError(f"The plug-in {kind!r} is not a subclass of Extractor. Give the class.")
    if not hasattr(kind, "name") or not isinstance(getattr(kind, "gives_vectors", None), bool):
        raise InputError(
            f"The plug-in {kind.__name__} needs a name, and gives_vectors = True or False."
        )
    check_name(kind.name, {OWN, *_BUILT_IN})
    EXTRACTORS.added[kind.name] = Plugin(kind.name, kind)
    return kind


@dataclass(frozen=True)
class FromPlugin(Extractor):
    """Stands for a plug-in's extractor as it was when it filled a representation.

    The plug-in is needed only for new audio, and is refused if it has changed since. The digest of
    its code tells that. So does its answer to a fixed signal, which also follows any files that it
    reads.
    """

    record: str  # what the workspace stores, as JSON
    sent: bytes = field(default=b"", repr=False, compare=False)  # the plug-in's own, in a worker

    @classmethod
    def of(cls, given: Extractor | str) -> "FromPlugin":
        """From a registered name, or an instance with other settings than its defaults."""
        name = given if isinstance(given, str) else getattr(given, "name", repr(given))
        plugin = EXTRACTORS.get(name)
        if plugin is None or not isinstance(given, str | plugin.code):
            offered = f" Choose from {', '.join(EXTRACTORS)}." * bool(EXTRACTORS)
            raise InputError(f"No extractor is registered as {name!r}.{offered} {IF_ABSENT}")
        with blaming(name):
            settings = json.dumps((plugin.code() if isinstance(given, str) else given).settings())
        return cls(json.dumps(_tried(plugin, settings)[1]))

    @cached_property
    def stored(self) -> dict[str, Any]:
        return json.loads(self.record)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.stored["name"]

    @property
    def gives_vectors(self) -> bool:  # type: ignore[override]
        return self.stored["gives_vectors"]

    @property
    def label(self) -> str:
        return f"the plug-in {self.name}"

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.record.encode()).hexdigest()

    def settings(self) -> dict[str, Any]:
        return self.stored["settings"]

    @property
    def at_hand(self) -> bool:
        with suppress(InputError):
            return bool(self._own())
        return False

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.name not in EXTRACTORS or self.at_hand:
            return ()
        return (f"These scores are of what {self.label} extracted before it was changed.",)

    def __call__(self, audio: Audio) -> Array:
        return _extracted(self.name, self._own(), audio, self.stored.get("dimensions"))

    def extract(self, audio: Audio, name: str) -> Array:
        self._own()  # its absence is no fault of the recording's
        try:
            return super().extract(audio, name)
        except InputError as error:
            raise error if isinstance(error, Unusable) else error.about(name) from None

    def __reduce__(self) -> tuple[type, tuple[str, bytes]]:
        """A worker has registered nothing, so the plug-in's code goes along."""
        return FromPlugin, (self.record, self.sent or self._packed)

    @cached_property
    def _packed(self) -> bytes:
        """Or why it cannot go, for the worker to say: a pool would hide an error raised here."""
        import cloudpickle

        try:
            own = self._own()
            with blaming(f"{self.name}, which must be copied to other processes,"):
                return cloudpickle.dumps(own)
        except InputError as error:
            return pickle.dumps(f"{error} Use --jobs 1, and no --scheduler.")

    def _own(self) -> Extractor:
        if self.sent:
            with blaming(f"{self.name}, on a worker that must have all that it imports,"):
                found = _received(self.sent)
            if isinstance(found, str):
                raise InputError(found)
            return found
        if (plugin := EXTRACTORS.get(self.name)) is None:
            raise InputError(
                f"New recordings cannot be analysed without {self.label}.",
                Remedy("Give its --plugin.", "Start the dashboard with its --plugin."),
            )
        extractor, now = _tried(plugin, json.dumps(self.settings()))
        if not _alike(self.stored, now):
            raise InputError(
                f"The plug-in {self.name} has changed since it analysed the workspace's "
                "recordings, so new ones could not be compared with them. Restore it, or give "
                "the new one another name."
            )
        return extractor


def guarded(extractor: Extractor) -> Extractor:
    """As a workspace uses it."""
    ours = type(extractor) in (FromPlugin, *_BUILT_IN.values())
    return extractor if ours else FromPlugin.of(extractor)


def saved(extractor: Extractor) -> dict[str, Any]:
    if isinstance(extractor, FromPlugin):
        return extractor.stored
    return {"name": extractor.name, "settings": extractor.settings()}


def restored(stored: dict[str, Any]) -> Extractor:
    if (kind := _BUILT_IN.get(stored["name"])) is None:
        return FromPlugin(json.dumps(stored | {"settings": dict(stored["settings"])}))
    return kind.restored(stored["settings"])


@memoised()
def _tried(plugin: Plugin, settings: str) -> tuple[Extractor, dict[str, Any]]:
    """The plug-in's own extractor, and the record that tells it from others."""
    record = {"name": plugin.name, "settings": json.loads(settings), "code": plugin.first_version}
    record |= {"python": sys.implementation.cache_tag, "gives_vectors": plugin.code.gives_vectors}
    with blaming(plugin.name):
        extractor = plugin.code.restored(json.loads(settings))
    with suppress(Unusable):
        found = _extracted(plugin.name, extractor, synthetic_voice(), None)
        answer = np.random.RandomState(0).normal(size=(_KEPT, found.size)) @ found.ravel()
        record |= {"dimensions": found.shape[-1], "answer": answer.tolist()}
    return extractor, record


def _alike(then: dict[str, Any], now: dict[str, Any]) -> bool:
    """Digests are of compiled code, so only those of one version of Python can be compared."""
    if then.get("python") == now["python"] and then.get("code") != now["code"]:
        return False
    old, new = (np.array(record.get("answer", [])) for record in (then, now))
    return old.shape == new.shape and bool(
        np.linalg.norm(old - new) <= _TOLERANCE * np.linalg.norm(new)
    )


def _extracted(name: str, extractor: Extractor, audio: Audio, dimensions: int | None) -> Array:
    with blaming(name):
        try:
            found = extractor(audio)
        except InputError as error:
            refusal = error.cause
        else:
            shape = (dimensions,) if extractor.gives_vectors else (None, dimensions)
            return checked(found, "Its vector" if extractor.gives_vectors else "Its frames", shape)
    raise Unusable(f"is refused by the plug-in {name}: {refusal}")


@lru_cache(maxsize=4)
def _received(sent: bytes) -> Extractor | str:
    return pickle.loads(sent)  # from the process that started this work, and never from a file
