import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def require(present, reason):
    """Skip where an optional input is absent, but never in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("IPDF_REFERENCE_DATA", ROOT.parent / "shared"))
    require((folder / "conformance").is_dir(), "no reference data: set IPDF_REFERENCE_DATA")
    return folder
