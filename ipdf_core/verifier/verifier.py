"""A model, a reference and enrolled speakers: all that is asked of voices, from Python."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ipdf_core.common.errors import InputError, as_path
from ipdf_core.common.memo import file_state
from ipdf_core.common.parallel import in_threads
from ipdf_core.common.progress import Progress, silent
from ipdf_core.io.audio.calls import from_zero, read_voice
from ipdf_core.io.networks.front_ends import FrontEndChoice
from ipdf_core.verifier import voiceprints
from ipdf_core.verifier.identification import Ranking, Rule, rank
from ipdf_core.verifier.model import (
    Reference,
    VoiceModel,
    bare_workspace,
    model_of,
    workspace_or_network,
)
from ipdf_core.verifier.recordings import Recordings, named
from ipdf_core.verifier.turns import Turn, find_turns
from ipdf_core.verifier.verification import Verdict, verify
from ipdf_core.workspace.files import replacing
from ipdf_core.workspace.outputs import check_output
from ipdf_core.workspace.workspace import Workspace

if TYPE_CHECKING:  # the readers of corpora load when they are needed, which a pair never does
    from ipdf_core.io.models.embeddings import LabelsLike
    from ipdf_core.verifier.collection import Collection

Named = Path | str
# Recordings, folders, corpora or files of embeddings; or embeddings, as an array or by their ids.
Given = Named | Sequence[Named] | np.ndarray | Mapping[str, Any]


class Verifier:
    """Compares recordings, and names the speakers that have been enrolled in it.

        verifier = Verifier(reference="other-people")
        print(verifier.compare("a.wav", "b.wav").sentence)
        verifier.enroll("ann", ["ann1.wav", "ann2.wav"])
        print(verifier.identify("who.wav").speaker)
        verifier.save("family")

    The model is a `workspace`'s or a `network`, named as for `train`. With neither it is the
    demo's, unless the verifier is first given embeddings. `reference` is a corpus of other people
    who were recorded in the same way. Without one, no verdict on a pair goes beyond 10:1.

    A `channel` counts from 1, and is the side to use of a call. `warn` is called with each warning.
    No result is forensic evidence.
    """

    def __init__(
        self,
        workspace: Workspace | Named | None = None,
        network: Named | None = None,
        reference: Named | None = None,
        *,
        network_front_end: str | None = None,
        network_rate: int | None = None,
        progress: Progress = silent,
        warn: Callable[[str], object] = warnings.warn,
    ) -> None:
        choice = FrontEndChoice(network_front_end, network_rate)
        chosen = workspace is not None or network is not None or choice != FrontEndChoice()
        self._workspace = workspace_or_network(workspace, network, choice) if chosen else None
        self._reference_name = None if reference is None else str(as_path(reference, "A reference"))
        self.progress, self._warn = progress, warn
        self.enrolled: Recordings | None = None
        self._seen: object = None  # the state of the file that it last read or wrote

    @classmethod
    def open(cls, folder: Named, *arguments: Any, **named: Any) -> "Verifier":
        """The one saved in `folder`. Other arguments are a new one's, as for a moved model."""
        verifier = cls(*arguments, **named)
        if not verifier.load(folder):
            raise InputError(f"{folder} holds no voiceprints. Make them with ipdf enroll.")
        return verifier

    @property
    def speakers(self) -> list[str]:
        """The names of those who are enrolled."""
        return [] if self.enrolled is None else self.enrolled.names.tolist()

    def compare(self, a: Named, b: Named, channel: int | tuple[int, int] | None = None) -> Verdict:
        """Are two recordings of one speaker? Each is a file, or an utterance's id."""
        is_pair = isinstance(channel, tuple | list) and len(channel) == 2
        sides: Any = channel if is_pair else [channel] * 2
        model, names = self.model, [str(as_path(name, "A recording")) for name in (a, b)]
        both = zip(names, map(from_zero, sides), strict=True)
        first, second = in_threads(lambda each: named(model, *each), both)
        verdict = verify(self.model, first, second, self.reference)
        self.warn(*first.warnings, *second.warnings, *verdict.warnings)
        return verdict

    def enroll(
        self,
        name: str | None,
        recordings: Given,
        *,
        channel: int | None = None,
        labels: "LabelsLike | None" = None,
    ) -> None:
        """Add recordings to a speaker's voiceprint. With None for a name, they say whose they are.

        `labels` gives the speakers of embeddings. Enrolling a recording again gives it more weight.
        """
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise InputError(f"A speaker's name is text, not {name!r}.")
        found = self.collect(recordings, channel, labels)
        given, source = found.recordings, str(recordings)[:200]
        names, notes = (np.full(len(given), name), []) if name else found.speakers(source)
        self.warn(*notes, *(line for own in given.warnings.values() for line in own))
        new, refusals = replace(given, names=names)[~given.several_voices], given.mixed()
        if not len(new):
            raise refusals[0]
        self.warn(*(f"Left out: {error}" for error in refusals))
        both = new if self.enrolled is None else Recordings.joined([self.enrolled, new])
        self.enrolled = both.pooled(both.names)

    def remove(self, name: str) -> None:
        """Forget an enrolled speaker."""
        if self.enrolled is None or name not in self.enrolled.names:
            raise InputError(
                f"Nobody called {name!r} is enrolled. There are: {', '.join(self.speakers[:20])}."
            )
        self.enrolled = self.enrolled[self.enrolled.names != name]

    def identify(self, recording: Given, **options: Any) -> Ranking:
        """Which enrolled speaker is this, if any? The `options` are those of `identify_all`."""
        first, *others = self.identify_all(recording, **options)
        if others:
            raise InputError(f"These are {len(others) + 1} recordings. Use identify_all.")
        return first

    def identify_all(
        self,
        recordings: Given,
        *,
        threshold: float | None = None,
        false_alarm: float | None = None,
        channel: int | None = None,
    ) -> Iterator[Ranking]:
        """The ranking of each. A name needs an LLR of `threshold`, or ln N among N speakers.

        `false_alarm` sets it instead, so that about that share of strangers get a name.
        """
        rule, enrolled = Rule(threshold, false_alarm), self._known()
        asked = self.collect(recordings, channel).recordings
        return rank(self.model, enrolled, asked, self.reference, rule)

    def turns(self, recording: Named, *, channel: int | None = None) -> list[Turn]:
        """Who speaks when. Each has `start`, `end` and `speaker`, which is None for a stranger."""
        enrolled, path = self._known(), as_path(recording, "A recording")
        audio = read_voice(path, from_zero(channel), str(path))
        return find_turns(self.model, enrolled, audio, str(path), self.reference, self.progress)

    def save(self, folder: Named) -> None:
        """Keep the voiceprints and the reference, without audio.

        It refuses to lose a speaker whom another verifier has saved there.
        """
        from filelock import FileLock

        check_output(folder := as_path(folder, "A folder of voiceprints"))
        content = voiceprints.content(self.model, self._known(), self._reference)
        file = folder / voiceprints.FILE
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            theirs = None if self._seen == file_state(file) else voiceprints.saved_in(folder)
            if theirs and (lost := set(theirs.enrolled.names).difference(self.speakers)):
                raise InputError(
                    f"{folder} has other voiceprints, such as {min(lost)!r}, so nothing was saved. "
                    "Open it and add to it, or choose another folder."
                )
            with replacing(file) as stream:
                stream.write(content)
            self._seen = file_state(file)

    # What follows serves the commands, and is not public.

    @cached_property
    def model(self) -> VoiceModel:
        model = model_of(self._workspace or Workspace.open(), self.progress)
        self._workspace = model.workspace
        self.warn(*model.warnings)
        return model

    @property
    def reference(self) -> Reference | None:
        return None if self._reference is None else self._reference.as_reference(self.model)

    def load(self, given: Named) -> bool:
        """Enrol the voiceprints that are saved there, if there are any."""
        path = as_path(given, "A folder of voiceprints")
        self._seen = file_state(path / voiceprints.FILE)
        if saved := voiceprints.saved_in(path):
            self._workspace = self._workspace or saved.workspace()
            self.enrolled = saved.check(self.model).enrolled
            if self._reference_name is None:
                self._reference = saved.reference
        return saved is not None

    def collect(
        self, given: Given, channel: int | None = None, labels: "LabelsLike | None" = None
    ) -> "Collection":
        from ipdf_core.io.models.embeddings import read_embeddings
        from ipdf_core.verifier import collection

        vectors: Any = given
        if not isinstance(given, np.ndarray | Mapping):
            each = [given] if isinstance(given, str | PathLike) else given
            names = [str(as_path(name, "A recording")) for name in each]
            vectors = names if any(map(collection.holds_embeddings, names)) else None
        if vectors is None:
            found = collection.collect(self.model, names, from_zero(channel), self.progress)
        else:
            embeddings = read_embeddings(vectors)
            self._workspace = self._workspace or bare_workspace(None, embeddings.vectors.shape[1])
            found = collection.of_embeddings(self.model, embeddings, labels)
        self.warn(*found.warnings)
        return found

    def warn(self, *messages: str) -> None:
        for message in messages:
            self._warn(message)

    @cached_property
    def _reference(self) -> Recordings | None:
        if self._reference_name is None:
            return None
        from ipdf_core.verifier.collection import read_reference

        found, notes = read_reference(self.model, self._reference_name, self.progress)
        self.warn(*notes)
        return found

    def _known(self) -> Recordings:
        if self.enrolled is None:
            raise InputError("Nobody is enrolled. Enrol a speaker first.")
        return self.enrolled
