"""A calibration as a JSON file, to be applied to other lists later."""

import json
from pathlib import Path

from ipdf_core.calibration.calibration import Calibration
from ipdf_core.calibration.records import FORMAT, VERSION, calibration_of, record_of
from ipdf_core.common.errors import InputError
from ipdf_core.io.source import Source
from ipdf_core.workspace.outputs import writing

_LARGEST = 1 << 27  # bytes, which hold the names of a million speakers


def write_calibration(path: Path, calibration: Calibration) -> None:
    with writing(path) as file:
        file.write(json.dumps(record_of(calibration), indent=2).encode() + b"\n")


def read_calibration(file: Source | Path) -> Calibration:
    source = Source.of(file)
    content = source.head(_LARGEST)
    try:
        record = json.loads(content)
        if record["format"] != FORMAT or (version := record["version"]) is None:
            raise ValueError("this is another kind of file")
        if version in (1, VERSION):
            return calibration_of(record)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            f"{source.name} is not a saved calibration, or is damaged. Fit and save it again."
        ) from error
    raise InputError(
        f"{source.name} has calibration format {version}, and this IPDF Lab reads formats "
        f"up to {VERSION}. Upgrade IPDF Lab."
    )
