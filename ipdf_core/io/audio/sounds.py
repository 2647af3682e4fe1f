"""A folder of noises or of rooms' impulse responses, for the channel simulator."""

from functools import partial
from pathlib import Path

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.channels.sounds import Sounds
from ipdf_core.io.audio.reading import decodes, read_audio

# A damaged file with one of these is refused when it is needed, and not passed over.
_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".sph", ".m4a", ".aac", ".webm", ".aiff"}
_LONGEST_SECONDS = 60


def sounds_in(folder: Path) -> Sounds:
    """The first minute of the first side of each recording in `folder` and its subfolders."""
    paths = sorted(
        path
        for path in folder.resolve().rglob("[!.]*")
        if path.is_file() and (path.suffix.lower() in _SUFFIXES or decodes(path))
    )
    if not paths:
        raise InputError(f"{folder} is not a folder with WAV, FLAC, Ogg or MP3 recordings.")
    read = partial(read_audio, channel=0, end=_LONGEST_SECONDS)
    root = folder.resolve()
    return Sounds({path.relative_to(root).as_posix(): partial(read, path) for path in paths})
