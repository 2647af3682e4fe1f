"""A calibration as JSON can hold it."""

from dataclasses import asdict, replace

import numpy as np

from ipdf_core.calibration.calibration import Calibration, Quality
from ipdf_core.calibration.logistic import Fusion

FORMAT, VERSION = "ipdf-calibration", 2


def record_of(calibration: Calibration) -> dict[str, object]:
    quantiles = calibration.quantiles  # one that was read from format 1 has none
    return {
        "format": FORMAT,
        "version": VERSION,
        "systems": list(calibration.systems),
        "qualities": [asdict(quality) for quality in calibration.qualities],
        "prior": calibration.prior,
        "lower_is_better": calibration.lower_is_better,
        "scale": calibration.scale,
        "terms": calibration.terms,
        "weights": calibration.fusion.weights.tolist(),
        "bias": calibration.fusion.bias,
        "speakers": list(calibration.speakers),
        "quantiles": None if quantiles is None else quantiles.tolist(),
    }


def calibration_of(record: dict) -> Calibration:
    qualities = tuple(
        Quality(str(each["name"]), int(each["sides"]), float(each["low"]), float(each["high"]))
        for each in record["qualities"]
    )
    fusion = Fusion(np.array(record["weights"], float), float(record["bias"]))
    systems, flipped = tuple(map(str, record["systems"])), bool(record["lower_is_better"])
    prior, speakers = float(record["prior"]), tuple(map(str, record["speakers"]))
    made = Calibration(systems, qualities, prior, fusion, speakers, flipped, record["scale"])
    numbers = np.append(fusion.weights, fusion.bias)
    if fusion.weights.shape != (len(made.terms),) or not np.isfinite(numbers).all():
        raise ValueError("there must be one finite weight a term")
    if record.get("quantiles") is None:
        return made
    quantiles = np.array(record["quantiles"], float)
    if quantiles.shape[:-1] != (len(systems), 2) or not quantiles.size:
        raise ValueError("there must be quantiles of both classes for each system")
    return replace(made, quantiles=np.sort(np.asarray_chkfinite(quantiles)))
