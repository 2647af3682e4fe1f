"""Choosing a side of a call. A recording of one source has no such control."""

from ipdf_core.io.audio.calls import from_zero, side_names, sides_of
from pages.widgets.common import controls
from pages.widgets.common.markup import text
from pages.widgets.common.uploads import Upload
from pages.widgets.voices.takes import Take


def chosen_side(upload: Upload, key: str) -> Take:
    """The choice is in the URL under the file's digest, so that no other call inherits it."""
    if not (sides := sides_of(upload.path)):
        return Take(upload.name, upload.path)
    titles = dict(zip((side + 1 for side in sides), side_names(sides), strict=True))
    label, key = f"Side of {text(upload.name)}", f"{key}_side_{upload.path.name[:8]}"
    side = controls.switch(
        label, titles, key, None, format_func=titles.get, label_visibility="visible"
    )
    return Take(upload.name, upload.path, side=from_zero(side))
