"""What `ipdf app` tells the dashboard that it starts."""

import os
from pathlib import Path

import platformdirs

LOOPBACK = ("127.0.0.1", "localhost", "::1")
WORKSPACE_VARIABLE = "IPDF_WORKSPACE"
HOME_VARIABLE = "IPDF_HOME"  # where saved work and the cache go, in place of the usual folders
STUDY_VARIABLE = "IPDF_STUDY"
SECRET_VARIABLE = "IPDF_SECRET"  # the owner's; a server that has none has no owner


def application_data() -> Path:
    """The user's own folder. It may not exist yet."""
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_path("ipdf-lab"))
