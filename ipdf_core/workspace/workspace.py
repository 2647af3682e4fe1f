"""Open a workspace: a folder with a table of utterances, and representations of them."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pyarrow.parquet import ParquetFile

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy, as_path
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, silent
from ipdf_core.evaluation.trials import ScoredTrials, session_warnings
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.frontend.features import Cepstra, FrontEnd
from ipdf_core.scoring.fusions import Fusion, SumAcross
from ipdf_core.scoring.ipdf import shares
from ipdf_core.scoring.model import AnyModel
from ipdf_core.scoring.parameters import adjusted
from ipdf_core.scoring.system import OWN, System
from ipdf_core.scoring.trials.folds import held_out_targets
from ipdf_core.scoring.trials.leakage import kept_out, overlap_warnings, training_overlap
from ipdf_core.scoring.trials.lists import TrialList, unscored_trials, with_numbers
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.run import held_out, run
from ipdf_core.workspace.files import read_json, reading
from ipdf_core.workspace.headers import WORKSPACE, fingerprint_of, read_header
from ipdf_core.workspace.lengths import with_lengths
from ipdf_core.workspace.locations import DEMO, HEADER, MOVED, UTTERANCES, demo_in, folder_named
from ipdf_core.workspace.recordings import moved, read_utterance
from ipdf_core.workspace.representation import StoredRepresentation, added_folders, read_description
from ipdf_core.workspace.tuned import read_tuned, tuned_path

if TYPE_CHECKING:  # the readers of tables load when a list is given
    from ipdf_core.io.trial_lists import TrialsLike
    from ipdf_core.workspace.listed import ListedTrials


@dataclass(frozen=True, eq=False, repr=False)
class Workspace:
    """A corpus that is ready to score: a table of utterances, and representations of them.

    A representation is a GMM's statistics under some front end, or fixed-length vectors such as a
    network's. The one that the workspace was made with is named "own", and a system uses it unless
    it names another with `on=`. `train` and `ipdf import` make workspaces.

        workspace = Workspace.open("mine")  # or Workspace.open() for the demo
        result = workspace.run("gm/nap/nap,norm=s")
        evaluate(result.targets, result.nontargets).eer
    """

    folder: Path
    kind: str  # what it was made from: audio, features, statistics or embeddings
    own: StoredRepresentation
    notes: tuple[str, ...]  # how it was divided, and which defaults were adapted
    skipped: dict[str, str]  # utterance id: why it was left out
    credit: str
    fingerprint: str  # differs whenever the table or its own representation does
    listed: "ListedTrials | None" = None  # the user's own trials; see `on_trials`
    untried: tuple[dict, ...] = ()  # the skipped utterances that trials would have had

    @classmethod
    def open(cls, folder: Path | str | None = None) -> "Workspace":
        """The workspace in `folder`, or the demo. ":channels" names the demo on mixed channels."""
        folder = DEMO if folder is None else folder_named(as_path(folder, "A workspace")).resolve()
        header = read_header(folder)
        if not header.get("complete"):
            raise InputError(
                f"{folder} is not fully trained.",
                Remedy(
                    "Wait for training, or run the same ipdf train command again to resume it.",
                    "Wait for training, or train again with the same name and settings to resume.",
                ),
            )
        with reading(table := folder / UTTERANCES):
            content = WORKSPACE.checksums(folder, header).checked(table).read_bytes()
            utterances = ParquetFile(BytesIO(content)).read().to_pandas()  # pandas loads more code
        if (folder / MOVED).exists():
            with reading(folder / MOVED):
                utterances = moved(utterances, **read_json(folder / MOVED))
        own = StoredRepresentation.open(OWN, folder, utterances)
        with reading(folder / HEADER):
            return cls(
                folder,
                header["kind"],
                own,
                tuple(header["notes"]),
                header["skipped"],
                header["credit"],
                fingerprint_of(header, read_description(folder)),
                untried=tuple(header.get("untried", ())),
            )

    def __repr__(self) -> str:
        names = ", ".join(self.representations)
        return f"Workspace({str(self.folder)!r}: {len(self.utterances):,} utterances; {names})"

    @property
    def is_demo(self) -> bool:
        return demo_in(self.folder) is not None

    @property
    def revision(self) -> str:
        """It changes whenever a system's scores might, and is the same wherever the folder lies."""
        tuned = tuned_path(self.folder)
        added = {name: read_description(at) for name, at in added_folders(self.folder).items()}
        content = [self.fingerprint, added, tuned.exists() and read_json(tuned)]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def file_states(self) -> list[tuple[int, int]]:
        """The size and time of each file that scores are computed from."""
        states = []
        for file in [self.folder / UTTERANCES, *sorted(self.folder.rglob("*.npy"))]:
            with suppress(OSError):  # another process may be tuning, and tidying up
                states.append(((now := file.stat()).st_size, now.st_mtime_ns))
        return states

    @property
    def extractor(self) -> Extractor | None:
        """Of its own representation; None where that was imported."""
        return self.own.extractor

    @property
    def utterances(self) -> pd.DataFrame:
        """A row an utterance: `id`, `speaker`, `session`, `split` and any conditions.

        Where they can be known, it also has `duration` and `speech_seconds`.
        """
        return with_lengths(self.own)

    @property
    def session_warnings(self) -> tuple[str, ...]:
        """The notes that go with every error rate: that its sessions are unknown, or a guess."""
        return session_warnings(self.notes)

    @property
    def front_end(self) -> FrontEnd | None:
        """None where the features came from elsewhere."""
        return self.extractor.front_end if isinstance(self.extractor, Cepstra) else None

    @property
    def model(self) -> AnyModel:
        """The model that commands use. Its U is cut to the rank that systems use by default."""
        return adjusted(self.own.model, None, self.own.nuisance_rank, None)

    @property
    def representations(self) -> list[str]:
        """Their names, with "own" first."""
        return [OWN, *added_folders(self.folder)]

    def representation(self, name: str | None = None) -> StoredRepresentation:
        """By its name; None is the workspace's own."""
        if name is None or name == OWN:
            return self.own
        if (folder := added_folders(self.folder).get(name)) is None:
            raise InputError(
                f"This workspace has no representation {name!r}; it has "
                f"{', '.join(self.representations)}.",
                Remedy(
                    "A network is added with: ipdf train CORPUS --out WORKSPACE --network MODEL",
                    "A network is added on the Data page.",
                ),
            )
        return _added(self.own, folder, json.dumps(read_description(folder)))

    def system(self, system: System | str, norm: str | None = None) -> System:
        """As results name it: with its normalisation only if that is not the usual one here.

        `norm` is for a text that gives none.
        """
        # A copy is parsed again, so a name means the plug-in that is registered now.
        system = replace(system) if isinstance(system, System) else System.parse(system, norm)
        with suppress(InputError):  # a missing representation is refused when it is scored
            usual = self.representation(system.on).usual_norm
            if system.norm == usual or system.method.normalised_already:
                return replace(system, norm=None)
        return system

    def on_trials(self, trials: "TrialsLike", enroll_by: str = "id") -> "Workspace":
        """The same workspace, with your own trial list in place of all that its splits allow.

        `trials` is a file, or a DataFrame with the columns enroll, test and perhaps label. Its
        enrolment ids may name utterances, speakers or sessions, or the values of `enroll_by`.
        """
        from ipdf_core.io.trial_lists import read_trials
        from ipdf_core.workspace.listed import listed_trials

        listed = listed_trials(self.own.utterances, read_trials(trials), enroll_by, self.skipped)
        return replace(self, listed=listed)

    def trials(self, enroll_by: str = "id") -> TrialList:
        """Those of its list, which has its own models; or else all that the splits allow."""
        if self.listed:
            return _listed(self.listed, self.own)
        return _trials(self.own, enroll_by, json.dumps(self.untried))

    def run(
        self, system: System | str, trials: TrialList | None = None, progress: Progress = silent
    ) -> ScoredTrials:
        """Score the workspace's trials with a system such as "gm/nap/nap".

        The result has a `table` with a row a trial, the scores as `targets` and `nontargets`, and
        `warnings`, as of speakers who are in both the trials and training.
        """
        system = self.system(system)
        if trials is not None and not isinstance(trials, TrialList):
            raise InputError("To score a list, use workspace.on_trials(list).run(system).")
        trials = trials or self.trials()
        terms, bias = self.terms(system)
        scores, seconds = np.full(len(trials.table), bias), 0.0
        for term, weight in terms:
            representation = kept_out(self.representation(term.on), term, trials.speakers)
            part = run(representation, term, trials, progress)
            scores += weight * part.table["score"].to_numpy()
            seconds += part.seconds or 0
        return self.scored(system, trials, scores, seconds)

    def scored(
        self, system: System, trials: TrialList, scores: Array, seconds: float | None
    ) -> ScoredTrials:
        table, warnings = trials.table.assign(score=scores), self.warnings(system, trials)
        return ScoredTrials(system.text(), table, seconds, warnings, unscored=trials.unscored)

    def warnings(self, system: System, trials: TrialList) -> tuple[str, ...]:
        """All that must go with a system's error rates on these trials."""
        found: list[str] = []
        for term in self.parts(system):
            used = self.representation(term.on)
            found += overlap_warnings(used, term, trials.speakers)
            found += used.extractor.warnings if used.extractor else ()
        fused = isinstance(system.method, Fusion)
        if fused and (shared := training_overlap(self.own, trials.speakers)):
            found.append(shared.leakage("on which the fusion was tuned."))
        return tuple(dict.fromkeys([*found, *trials.warnings, *self.session_warnings]))

    def audio(self, row: int) -> Audio | None:
        """An utterance's recording, if it is still where training found it."""
        utterance = self.utterances.iloc[row]
        if not Path(utterance.get("path", "")).is_file():
            return None
        return read_utterance(utterance.to_dict())

    def terms(self, system: System) -> tuple[list[tuple[System, float]], float]:
        """The systems that `system` adds up, each with its weight, and the constant added."""
        parts = self.parts(system)
        if isinstance(system.method, SumAcross):
            weights = _shares(self.own, tuple((p, self.representation(p.on)) for p in parts))
            return list(zip(parts, weights.tolist(), strict=True)), 0.0
        if isinstance(system.method, Fusion):
            tuned = read_tuned(self.folder)
            return [(term.parsed, term.weight) for term in tuned.terms], tuned.bias
        return [(system, 1.0)], 0.0

    def parts(self, system: System) -> list[System]:
        """As `terms`, without the work of learning their weights."""
        if isinstance(system.method, SumAcross):
            whole = self.representation(system.on).settled(system)  # its terms need one scale
            return [whole.term(method, on=on or system.on) for method, on in system.method.terms]
        if isinstance(system.method, Fusion):
            return [term.parsed for term in read_tuned(self.folder).terms]
        return [system]


@memoised()
def _trials(own: StoredRepresentation, enroll_by: str, untried: str) -> TrialList:
    utterances, lost = with_lengths(own), json.loads(untried)
    unscored = unscored_trials(utterances, lost, enroll_by) if lost else None
    return replace(with_numbers(own.trials_by(enroll_by), utterances), unscored=unscored)


@memoised(1)
def _listed(listed: "ListedTrials", own: StoredRepresentation) -> TrialList:
    """The numbers stay out of `listed`, whose digest saved studies hold."""
    return with_numbers(listed.trials, with_lengths(own))


@memoised(8)
def _added(own: Representation, folder: Path, description: str) -> StoredRepresentation:
    return StoredRepresentation.open(folder.name, folder, own.utterances)


@memoised()
def _shares(own: Representation, terms: tuple[tuple[System, Representation], ...]) -> Array:
    scores = [held_out(representation, [term])[0] for term, representation in terms]
    return shares(np.column_stack(scores), held_out_targets(own))
