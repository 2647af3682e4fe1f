import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def require():
    """Skips where an optional input is absent, but never in CI."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared(require):
    folder = Path(os.environ.get("IPDF_REFERENCE_DATA", ROOT.parent / "shared"))
    require((folder / "conformance").is_dir(), "no reference data: set IPDF_REFERENCE_DATA")
    return folder
