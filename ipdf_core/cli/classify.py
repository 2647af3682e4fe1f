"""ipdf classify: train, test, save and apply a sequence classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ipdf_core.cli.console import note, print_frame, print_json, progress_bars, warn
from ipdf_core.cli.options import REQUIRED, ChannelOption, ForceFlag, JsonFlag, Whole, up_to
from ipdf_core.common.errors import InputError

if TYPE_CHECKING:
    from ipdf_core.augmented.runs import ClassifierRun


def classify(
    *corpus: Annotated[Path, REQUIRED],
    states: Annotated[Whole, up_to(64)] = 8,
    mixtures: Annotated[Whole, up_to(512)] = 2,
    ergodic: bool = False,
    order: Annotated[Whole, up_to(2)] = 1,
    names: Annotated[str, Parameter(metavar="FORM", allow_leading_hyphen=True)] = "",
    check: bool = False,
    by_speaker: Annotated[bool, Parameter("--leave-one-speaker-out")] = False,
    channel: ChannelOption = None,
    save: Path | None = None,
    apply: Path | None = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Classify clips with HMMs, and with augmented models trained by maximum margin and CML.

    Args:
        corpus: A manifest or a folder of class folders. With --apply, also any recordings or
            folders.
        states: HMM states, up to 64; 1 is a GMM.
        mixtures: Gaussians in a state, up to 512.
        ergodic: Any state may follow any other.
        order: 1, or 2 to add second derivatives.
        names: Read the class from file names of this form, such as speaker-class-take.
        check: Only list the classes that the corpus has.
        by_speaker: Test on each speaker in turn.
        save: Write the classifier to this file.
        apply: Label clips with a saved classifier.
    """
    from ipdf_core.augmented.classes import class_summary, class_table, read_classes
    from ipdf_core.augmented.classifier import Settings
    from ipdf_core.augmented.classifier_file import classifier_bytes
    from ipdf_core.augmented.runs import run_classifier
    from ipdf_core.augmented.spaces import ScoreSpace
    from ipdf_core.io.audio.calls import from_zero
    from ipdf_core.models.hmm_training import Topology
    from ipdf_core.workspace.outputs import check_output, writing

    settings = Settings(Topology(states, mixtures, ergodic), ScoreSpace(order=order))
    side = from_zero(channel)
    if apply:
        if save or by_speaker or names or check or settings != Settings():
            raise InputError("--apply uses the classifier as it was saved. Drop the other options.")
        return _apply(apply, corpus, side, as_json)
    if len(corpus) > 1:
        raise InputError("Train on one corpus, or label these files with --apply CLASSIFIER.")
    if save and by_speaker:
        raise InputError("Leaving speakers out trains several classifiers. Save without it.")
    if save and (save.is_dir() or not save.parent.is_dir()):
        raise InputError(f"Cannot write {save}. Name a file in a folder that exists.")
    listed = read_classes(corpus[0], names=names)
    if save:
        check_output(save, map(Path, listed.table["path"]))
    warn(listed.warnings)
    note(class_summary(listed))
    if check:
        table = class_table(listed)
        rows = table.rename(columns=str.lower).assign(warnings=[listed.warnings] * len(table))
        return print_json(rows.to_dict("records")) if as_json else print_frame(table)
    try:
        with progress_bars() as progress:
            experiment = run_classifier(listed.table, settings, by_speaker, progress, side)
    except InputError as error:
        raise error.about(corpus[0]) from error
    _report(experiment, listed.warnings, as_json)
    if save and experiment.classifier:
        with writing(save) as file:
            file.write(classifier_bytes(experiment.classifier, experiment.front_end))
        note(f"Saved {save}. Use it with: ipdf classify --apply FILE CLIP...")
    return None


def _report(experiment: "ClassifierRun", warnings: Sequence[str], as_json: bool) -> None:
    from ipdf_core.augmented.outcome import verdict

    outcome = experiment.outcome
    note(experiment.division)
    if experiment.classifier:
        chosen = "max-margin {:g}, cml {:g}".format(*experiment.classifier.penalties)
        note(f"Penalties, by cross-validation on the training clips: {chosen}.")
    note(verdict(outcome))
    rows = [{"name": n, "error": outcome.error(n), "warnings": warnings} for n in outcome.decisions]
    return print_json(rows) if as_json else print_frame(outcome.table())


def _apply(file: Path, paths: Sequence[Path], side: int | None, as_json: bool) -> None:
    from ipdf_core.augmented.classifier_file import load_classifier
    from ipdf_core.augmented.labels import labelled, new_clips
    from ipdf_core.augmented.runs import clip_readers

    classifier, front_end = load_classifier(file)
    clips = new_clips(paths, side)
    with progress_bars() as progress:
        labels = labelled(classifier, front_end, clip_readers(clips, progress))
    warn(labels.warnings)
    return print_json(labels.records) if as_json else print_frame(labels.table(), labels.note())
