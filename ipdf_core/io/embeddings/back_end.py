"""What a back end does to embeddings, as the user chose it."""

from dataclasses import dataclass
from numbers import Integral

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.io.models.embeddings import EmbeddingsLike, LabelsLike
from ipdf_core.io.source import SourceLike
from ipdf_core.scoring.normalisation import NORMS
from ipdf_core.scoring.system import System


@dataclass(frozen=True)
class BackEnd:
    """The steps are in the order of the fields. With none of them, a score is a plain cosine."""

    mean: EmbeddingsLike | None = None  # a vector, or embeddings to average
    lda_file: SourceLike | None = None
    train: EmbeddingsLike | None = None
    train_labels: LabelsLike | None = None
    nap: int | None = None  # directions to remove
    lda: int | None = None  # directions to keep
    plda: bool = False
    plda_file: SourceLike | None = None
    cohort: EmbeddingsLike | None = None
    cohort_labels: LabelsLike | None = None  # with these, the cohort is its speakers' averages
    norm: str | None = None
    top: int | None = None
    allow_overlap: bool = False

    def __post_init__(self) -> None:
        for name, value in (("nap", self.nap), ("lda", self.lda)):
            if value is not None and not (isinstance(value, Integral) and int(value) >= 1):
                raise InputError(f"{name} is {value!r}. Give a whole number of at least 1.")
        self._check_training()
        self._check_cohort()

    @property
    def system(self) -> System:
        """What scores the vectors, once the mean, NAP and LDA have transformed them."""
        name = "plda" if self.plda or self.plda_file is not None else "cosine/none/none"
        usual = "none" if self.cohort is None else "as" if self.top else "s"
        return System(name, str(self.norm or usual), top=self.top)

    @property
    def description(self) -> str:
        """Such as "mean, cosine, adaptive S-norm of the top 300"."""
        norm = NORMS[str(self.system.norm)]
        top = f" of the top {closest}" if (closest := self.top or norm.closest) else ""
        averaged = " against speakers' averages" * (self.cohort_labels is not None)
        steps = {
            "mean": self.mean is not None or self.train is not None,
            "given LDA": self.lda_file is not None,
            f"NAP of rank {self.nap}": self.nap,
            f"LDA to {self.lda}": self.lda,
            "PLDA" if self.plda else "cosine" if self.plda_file is None else "given PLDA": True,
            norm.label + top + averaged: self.cohort is not None,
        }
        return ", ".join(step for step, taken in steps.items() if taken)

    def _check_training(self) -> None:
        learns = bool(self.nap or self.lda or self.plda)
        if self.train is None and (learns or self.train_labels is not None):
            raise InputError(
                "NAP, LDA and PLDA are learnt from labelled embeddings of other speakers.",
                Remedy("Give them with --train and --train-labels.", "Add a training set."),
            )
        if self.train is not None and not learns:
            raise InputError(
                "Nothing would be learnt from the training set.",
                Remedy(
                    "Add --nap, --lda or --plda. For its mean alone, give it as --mean.",
                    "Choose NAP, LDA or PLDA, or remove it.",
                ),
            )
        if self.plda_file is not None and learns:
            raise InputError(
                "A PLDA file holds only for vectors like those that it was trained on, so nothing "
                "else can be learnt before it.",
                Remedy("Give either --plda-file or --train.", "Remove it or the training set."),
            )

    def _check_cohort(self) -> None:
        normalised = self.system.norm != "none"
        if self.cohort is None and (normalised or self.top or self.cohort_labels is not None):
            raise InputError(
                "Score normalisation needs a cohort: embeddings of other speakers.",
                Remedy("Give them with --cohort.", "Add a cohort."),
            )
        if self.cohort is not None and not normalised:
            raise InputError(
                "The cohort would not be used.",
                Remedy(
                    "Leave out --cohort or --norm none.", "Choose a normalisation, or remove it."
                ),
            )
