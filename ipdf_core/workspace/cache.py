"""Results, kept on disk as JSON. A cache that is missing, damaged or full only costs time."""

import hashlib
import json
import os
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

from ipdf_core.common.parallel import cores
from ipdf_core.common.serving import HOME_VARIABLE
from ipdf_core.workspace.files import replacing

MOST_BYTES = 256 * 2**20
_DISK_BLOCK = 4096  # the least that a file takes
_SUFFIX = ".result"
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas")


def folder() -> Path:
    home = os.environ.get(HOME_VARIABLE)
    return (Path(home, "cache") if home else platformdirs.user_cache_path("ipdf-lab")) / "results"


def recall(key: str) -> Any:
    """What this code kept under `key` on this machine, or None."""
    path = _path(key)
    try:
        checksum, _, content = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    if checksum != _digest(content).encode():
        return None
    with suppress(OSError):
        os.utime(path)
    return json.loads(content)


def keep(key: str, value: Any) -> None:
    """Past the size limit, the results that have gone unused for longest are removed."""
    content = json.dumps(value).encode()
    with suppress(OSError):
        with replacing(_path(key)) as file:
            file.write(_digest(content).encode() + b"\n" + content)
        _trim()


@cache
def code_version() -> str:
    """Changes with any line of the core, and with the libraries that do its arithmetic."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    libraries = " ".join(map(version, _LIBRARIES)).encode()
    return _digest(b"\0".join([libraries, *(source.read_bytes() for source in sources)]))


def _path(key: str) -> Path:
    # Results hold compute times, and several machines may share a home folder.
    whole = json.dumps([code_version(), platform.node(), cores(), key])
    return folder() / (_digest(whole.encode()) + _SUFFIX)


def _trim() -> None:
    files = {path: path.stat() for path in folder().glob(f"*{_SUFFIX}")}
    used = 0
    for path in sorted(files, key=lambda path: -files[path].st_mtime_ns):
        used += max(files[path].st_size, _DISK_BLOCK)
        if used > MOST_BYTES:
            path.unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
