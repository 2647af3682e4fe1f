"""Open a workspace: a folder with a table of utterances, and representations of them."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.errors import InputError, Remedy, as_path
from ipdf_core.common.progress import Progress, silent
from ipdf_core.evaluation.trials import Leakage, ScoredTrials, session_doubts
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.cepstral import Cepstra
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.frontend.features import FrontEnd
from ipdf_core.io.trial_lists import TrialsLike, read_trials
from ipdf_core.scoring.fusions import Fusion
from ipdf_core.scoring.model import AnyModel
from ipdf_core.scoring.parameters import adjusted
from ipdf_core.scoring.system import OWN, System
from ipdf_core.scoring.trials.experiment import Experiment
from ipdf_core.scoring.trials.leakage import kept_out, overlap
from ipdf_core.scoring.trials.lists import TrialList
from ipdf_core.workspace.files import reading
from ipdf_core.workspace.fusions import weighted_terms
from ipdf_core.workspace.headers import WORKSPACE, fingerprint_of, read_header
from ipdf_core.workspace.listed import ListedTrials, listed_trials
from ipdf_core.workspace.locations import DEMO, HEADER, UTTERANCES, demo_in, folder_named
from ipdf_core.workspace.moves import as_moved
from ipdf_core.workspace.recordings import read_utterance
from ipdf_core.workspace.representation import Representation, added_folders, read_description
from ipdf_core.workspace.tuned import tuned_path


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
    extractor: Extractor | None  # of its own representation; None where that was imported
    experiment: Experiment  # likewise
    notes: tuple[str, ...]  # how it was divided, and which defaults were adapted
    skipped: dict[str, str]  # utterance id: why it was left out
    credit: str
    fingerprint: str  # differs whenever the table or its own representation does
    listed: ListedTrials | None = None  # the user's own trials; see `on_trials`
    _added: dict[tuple[str, str], Representation] = field(default_factory=dict)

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
        with reading(folder / UTTERANCES):
            utterances = pd.read_parquet(
                WORKSPACE.checksums(folder, header).checked(folder / UTTERANCES)
            )
        own = Representation.open(OWN, folder, as_moved(folder, utterances))
        with reading(folder / HEADER):
            return cls(
                folder,
                header["kind"],
                own.extractor,
                own.experiment,
                tuple(header["notes"]),
                header["skipped"],
                header["credit"],
                fingerprint_of(header, read_description(folder)),
            )

    def __repr__(self) -> str:
        names = ", ".join(self.representations)
        return f"Workspace({str(self.folder)!r}: {len(self.utterances):,} utterances; {names})"

    @property
    def is_demo(self) -> bool:
        return demo_in(self.folder) is not None

    @property
    def revision(self) -> str:
        """A key for caches: it changes whenever a system's scores might."""
        tuned = tuned_path(self.folder)
        added = [read_description(f)["fingerprint"] for f in added_folders(self.folder).values()]
        changed = tuned.exists() and tuned.stat().st_mtime_ns
        listed = [self.listed.name, self.listed.digest] if self.listed else []
        return " ".join(map(str, [self.folder, self.fingerprint, changed, *added, *listed]))

    @property
    def utterances(self) -> pd.DataFrame:
        """A row an utterance: `id`, `speaker`, `session`, `split` and any conditions."""
        return self.experiment.utterances

    @property
    def doubts(self) -> tuple[str, ...]:
        """The notes that go with every error rate: that its sessions are unknown, or a guess."""
        return session_doubts(self.notes)

    @property
    def front_end(self) -> FrontEnd | None:
        """None where the features came from elsewhere."""
        return self.extractor.front_end if isinstance(self.extractor, Cepstra) else None

    @property
    def model(self) -> AnyModel:
        """The model that commands use. Its U is cut to the rank that systems use by default."""
        return adjusted(self.experiment.model, None, self.experiment.nuisance_rank, None)

    @property
    def representations(self) -> list[str]:
        """Their names, with "own" first."""
        return [OWN, *added_folders(self.folder)]

    def representation(self, name: str | None = None) -> Representation:
        """By its name; None is the workspace's own."""
        if name is None or name == OWN:
            return Representation(OWN, self.folder, self.experiment, self.extractor)
        if (folder := added_folders(self.folder).get(name)) is None:
            raise InputError(
                f"This workspace has no representation {name!r}; it has "
                f"{', '.join(self.representations)}.",
                Remedy(
                    "A network is added with: ipdf train CORPUS --out WORKSPACE --network MODEL",
                    "A network is added on the Data page.",
                ),
            )
        key = (name, str(read_description(folder)))
        if key not in self._added:
            self._added[key] = Representation.open(name, folder, self.utterances)
        return self._added[key]

    def system(self, system: System | str, norm: str | None = None) -> System:
        """As results name it: with its normalisation only if that is not the usual one here.

        `norm` is for a text that gives none.
        """
        system = system if isinstance(system, System) else System.parse(system, norm)
        with suppress(InputError):  # a missing representation is refused when it is scored
            usual = self.representation(system.on).experiment.usual_norm
            if system.norm == usual or system.method.normalised_already:
                return replace(system, norm=None)
        return system

    def on_trials(self, trials: TrialsLike, enroll_by: str = "id") -> "Workspace":
        """The same workspace, with your own trial list in place of all that its splits allow.

        `trials` is a file, or a DataFrame with the columns enroll, test and perhaps label. Its
        enrolment ids may name utterances, speakers or sessions, or the values of `enroll_by`.
        """
        listed = listed_trials(self.utterances, read_trials(trials), enroll_by, self.skipped)
        return replace(self, listed=listed)

    def trials(self, enroll_by: str = "id") -> TrialList:
        """Those of its list, which has its own models; or else all that the splits allow."""
        return self.listed.trials if self.listed else self.experiment.trials_by(enroll_by)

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
        experiment = self.representation(system.on).experiment
        if not isinstance(system.method, Fusion):
            experiment, overlaps = kept_out(experiment, system, trials)
            result = experiment.run(system, trials, progress, sharing=True)
            return replace(result, warnings=(*overlaps, *result.warnings, *self.doubts))
        return self._fused(system, trials, progress)

    def audio(self, row: int) -> Audio | None:
        """An utterance's recording, if it is still where training found it."""
        utterance = self.utterances.iloc[row]
        if not Path(utterance.get("path", "")).is_file():
            return None
        return read_utterance(utterance.to_dict())

    def terms(self, system: System) -> tuple[list[tuple[System, float]], float]:
        """The systems that `system` adds up, each with its weight, and the constant added."""
        if not isinstance(system.method, Fusion):
            return [(system, 1.0)], 0.0
        return weighted_terms(system, self.folder, self.representation)

    def _fused(self, system: System, trials: TrialList, progress: Progress) -> ScoredTrials:
        terms, bias = self.terms(system)
        scores, seconds, warnings = np.full(len(trials.table), bias), 0.0, list[str]()
        for term, weight in terms:
            part = self.run(term, trials, progress)
            scores += weight * part.table["score"].to_numpy()
            seconds += part.seconds or 0
            warnings += part.warnings
        if found := overlap(self.utterances, trials):
            warnings.append(Leakage(f"Leakage: {found}, on whom the fusion was tuned."))
        table = trials.table.assign(score=scores)
        return ScoredTrials(system.text(), table, seconds, tuple(dict.fromkeys(warnings)))
