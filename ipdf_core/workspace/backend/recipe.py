"""What a back end does to embeddings, as the user chose it."""

from dataclasses import dataclass, replace
from numbers import Integral

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.io.models.embeddings import EmbeddingsLike, LabelsLike
from ipdf_core.io.source import SourceLike
from ipdf_core.scoring.normalisation import NORMS, Norm


@dataclass(frozen=True)
class Recipe:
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
        for name, least in (("nap", 1), ("lda", 1), ("top", 2)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise InputError(f"{name} is {value!r}. Give a whole number of at least {least}.")
        if self._norm_name not in NORMS:
            raise InputError(
                f"There is no normalisation {self.norm!r}. Choose from {', '.join(NORMS)}."
            )
        self._check_training()
        self._check_cohort()

    @property
    def normalisation(self) -> Norm:
        """S-norm's deviations divide by the cohort's size, as WeSpeaker's do."""
        norm = NORMS[self._norm_name]
        return replace(norm, closest=self.top or norm.closest, ddof=0 if norm.symmetric else 1)

    @property
    def description(self) -> str:
        """Such as "mean, cosine, adaptive S-norm of the top 300"."""
        norm = self.normalisation
        top = f" of the top {norm.closest}" if norm.closest else ""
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

    @property
    def _norm_name(self) -> str:
        usual = "none" if self.cohort is None else "as" if self.top else "s"
        return str(self.norm or usual).lower()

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
        normalised = self._norm_name != "none"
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
