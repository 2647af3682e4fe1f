"""What `ipdf app` tells the dashboard that it starts, with the secret of its owner's browser."""

import hashlib
import os
import re
import secrets
from collections.abc import Mapping
from pathlib import Path

import platformdirs

LOOPBACK = ("127.0.0.1", "localhost", "::1")
WORKSPACE_VARIABLE = "IPDF_WORKSPACE"
HOME_VARIABLE = "IPDF_HOME"  # where saved work and the cache go, in place of the usual folders
STUDY_VARIABLE = "IPDF_STUDY"
NETWORK_VARIABLE = "IPDF_NETWORK"  # the settings, as JSON, of the one that the voice pages use
SECRET_VARIABLE = "IPDF_SECRET"  # the owner's; a server that has none has no owner


def application_data() -> Path:
    """The user's own folder. It may not exist yet."""
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_path("ipdf-lab"))


def new_secret() -> str:
    return secrets.token_hex(24)


def stored_secret() -> str:
    """One for all of this user's servers, so that a browser stays the owner after a restart."""
    path = application_data() / "owner-secret"
    path.parent.mkdir(parents=True, exist_ok=True)
    from filelock import FileLock

    with FileLock(path.with_suffix(".lock")):  # two servers may start at once
        path.touch(0o600)
        path.chmod(0o600)
        if not re.fullmatch(b"[0-9a-f]{48}", path.read_bytes()):
            path.write_text(new_secret())
        return path.read_text()


def cookie_name(secret: str) -> str:
    """All ports of a host share its cookies, so each secret needs a name of its own."""
    return f"ipdf_owner_{hashlib.sha256(secret.encode()).hexdigest()[:8]}"


def matches(offered: str, secret: str) -> bool:
    """In constant time."""
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())


def is_owner(cookies: Mapping[str, str]) -> bool:
    secret = os.environ.get(SECRET_VARIABLE, "")
    return bool(secret) and matches(cookies.get(cookie_name(secret), ""), secret)
