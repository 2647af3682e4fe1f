"""A trained sequence classifier and its front end, as one npz of plain arrays and a JSON header."""

import io
import json
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from ipdf_core.augmented.classifier import SYSTEMS, Classifier
from ipdf_core.augmented.cml import CML
from ipdf_core.augmented.confidence import Confidence
from ipdf_core.augmented.margin import MaxMargin
from ipdf_core.augmented.novelty import Novelty
from ipdf_core.augmented.spaces import ScoreSpace
from ipdf_core.common.arrays import Array
from ipdf_core.frontend.audio import RATES
from ipdf_core.frontend.features import WordFrontEnd
from ipdf_core.io.containers import is_container, numeric, read_arrays
from ipdf_core.io.source import Source, SourceLike
from ipdf_core.models.hmm import HMM

FORMAT = 2  # format 1 has no confidence and no novelty
_KIND = "ipdf-lab classifier"
_HMM_PARTS = [part.name for part in fields(HMM)]
_MOST_FILTERS = 256


def classifier_bytes(classifier: Classifier, front_end: WordFrontEnd) -> bytes:
    header = {
        "kind": _KIND,
        "format": FORMAT if classifier.novelty else 1,
        "classes": classifier.classes,
        "front_end": asdict(front_end),
        "space": asdict(classifier.space),
        "penalties": classifier.penalties,
    }
    arrays: dict[str, Any] = {
        **{part: np.stack([getattr(m, part) for m in classifier.models]) for part in _HMM_PARTS},
        "log_priors": classifier.log_priors,
        "margin_weights": classifier.max_margin.weights,
        "margin_biases": classifier.max_margin.biases,
        "cml_alphas": classifier.cml.alphas,
        "cml_biases": classifier.cml.biases,
    }
    if classifier.confidence and classifier.novelty:
        arrays |= asdict(classifier.confidence) | asdict(classifier.novelty)
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, header=json.dumps(header), **arrays)
    return file.getvalue()


def load_classifier(file: SourceLike) -> tuple[Classifier, WordFrontEnd]:
    source = Source.of(file)
    arrays = read_arrays(source) if is_container(source) else {}
    header = _header(arrays.pop("header", ""), source)
    arrays = {name: numeric(values, name, source) for name, values in arrays.items()}
    try:
        return _built(header, arrays)
    except (KeyError, TypeError, ValueError) as error:
        damage = f"the classifier is damaged ({error}). Train and save it again."
        raise source.error(damage) from error


def _header(text: Array | str, source: Source) -> dict[str, Any]:
    try:
        header = json.loads(str(text))
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("kind") != _KIND:
        raise source.error("this is not a saved classifier. Make one with ipdf classify --save.")
    if header.get("format") not in range(1, FORMAT + 1):
        raise source.error(
            f"the classifier is of format {header.get('format')}, and this version reads formats "
            f"1 to {FORMAT}. Upgrade IPDF Lab."
        )
    return header


def _built(header: dict[str, Any], arrays: dict[str, Array]) -> tuple[Classifier, WordFrontEnd]:
    front_end = WordFrontEnd(**header["front_end"])
    counts = (front_end.cepstra, front_end.filters, front_end.deltas, front_end.margin)
    whole = all(isinstance(count, int) and 0 <= count <= _MOST_FILTERS for count in counts)
    if not (whole and front_end.rate in RATES and front_end.trim_db > 0):
        raise ValueError("its front end is impossible")
    space = ScoreSpace(**header["space"] | {"parameters": tuple(header["space"]["parameters"])})
    classes = tuple(map(str, header["classes"]))
    _check(arrays, len(classes), front_end.analysis.dimensions, space, header["format"])
    for_margin, for_cml = map(float, header["penalties"])
    models = tuple(map(HMM, *(arrays[part] for part in _HMM_PARTS)))
    svm = MaxMargin(arrays["margin_weights"], arrays["margin_biases"])
    cml, penalties = CML(arrays["cml_alphas"], arrays["cml_biases"]), (for_margin, for_cml)
    classifier = Classifier(classes, models, arrays["log_priors"], space, svm, cml, penalties)
    if header["format"] > 1:
        confidence = Confidence(arrays["held_leads"], arrays["held_right"])
        novelty = Novelty(arrays["least_fits"], arrays["most_frames"])
        classifier = replace(classifier, confidence=confidence, novelty=novelty)
    return classifier, front_end


def _check(
    arrays: dict[str, Array], classes: int, dimensions: int, space: ScoreSpace, version: int
) -> None:
    _, states, mixtures = arrays["weights"].shape
    size, pairs = space.size(states * mixtures, dimensions), classes * (classes - 1) // 2
    shapes = {
        **dict.fromkeys(("start", "end"), (classes, states)),
        **dict.fromkeys(("means", "variances"), (classes, states, mixtures, dimensions)),
        **dict.fromkeys(("log_priors", "cml_biases"), (classes,)),
        "transitions": (classes, states, states),
        "weights": (classes, states, mixtures),
        "margin_weights": (pairs, 1 + 2 * size),
        "margin_biases": (pairs,),
        "cml_alphas": (classes, size),
    }
    if version > 1:
        shapes |= dict.fromkeys(("least_fits", "most_frames"), (classes,))
        held = len(SYSTEMS), arrays["held_leads"].size // len(SYSTEMS)
        shapes |= dict.fromkeys(("held_leads", "held_right"), held)
    for name, shape in shapes.items():
        if arrays[name].shape != shape or not arrays[name].size:
            raise ValueError(f"{name} has shape {arrays[name].shape}, not {shape}")
    chances = (arrays[name].min() for name in ("start", "transitions", "end", "weights"))
    if min(chances) < 0 or arrays["variances"].min() <= 0:
        raise ValueError("a probability or a variance is out of range")
