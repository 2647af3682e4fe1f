"""The secret by which a dashboard knows its owner's browser."""

import hashlib
import os
import re
import secrets
from collections.abc import Mapping

from filelock import FileLock

from ipdf_core.common.serving import SECRET_VARIABLE, application_data


def new_secret() -> str:
    return secrets.token_hex(24)


def stored_secret() -> str:
    """One for all of this user's servers, so that a browser stays the owner after a restart."""
    path = application_data() / "owner-secret"
    path.parent.mkdir(parents=True, exist_ok=True)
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
