"""Choosing a side of a call. A recording of one source has no such control."""

from dataclasses import replace

from ipdf_core.io.audio.calls import from_zero, side_names, sides_of
from pages.widgets.common import controls
from pages.widgets.common.markup import text
from pages.widgets.common.uploads import Upload
from pages.widgets.voices.takes import Take


def chosen_side(upload: Upload, key: str) -> Take:
    """The choice is in the URL under the file's digest, so that no other call inherits it."""
    take = Take.of_upload(upload)
    if not (sides := sides_of(upload.path)):
        return take
    side = controls.switch(
        f"Side of {text(upload.name)}",
        [side + 1 for side in sides],
        f"{key}_side_{upload.path.name[:8]}",
        None,
        format_func=dict(zip((side + 1 for side in sides), side_names(sides), strict=True)).get,
        label_visibility="visible",
    )
    return replace(take, side=from_zero(side))
