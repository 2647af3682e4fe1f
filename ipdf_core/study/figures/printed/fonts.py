"""Installed fonts for the letters that Matplotlib's own lacks, such as those of Chinese names."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from ipdf_core.common.errors import InputError

_OWN = "DejaVu Sans"
_SHAPELESS = ("Cc", "Cf", "Zl", "Zp")  # controls, marks of direction, and ends of lines


def families_for(texts: Iterable[str]) -> list[str]:
    """Matplotlib takes each letter from the first of these that has it."""
    lacking = {ord(c) for text in texts for c in text if unicodedata.category(c) not in _SHAPELESS}
    lacking -= FT2Font(font_manager.findfont(_OWN)).get_charmap().keys()
    families = [_OWN]
    # Matplotlib's own list of fonts is cached, and lacks any that were installed since.
    for path in sorted(font_manager.findSystemFonts() if lacking else (), key=_preference):
        with suppress(OSError, RuntimeError, NotImplementedError):  # not every font can be read
            font = FT2Font(path)
            if font.scalable and (found := lacking & font.get_charmap().keys()):
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                lacking -= found
        if not lacking:
            break
    if lacking:
        letters = "".join(map(chr, sorted(lacking)[:10]))
        raise InputError(
            f"No installed font has the letters {letters}, so they would print as boxes. Install "
            "one that does, such as a Noto font for that script, or use other names."
        )
    return families


def _preference(path: str) -> tuple[bool, bool, bool, int, str]:
    """Upright and without serifs first, to match the figure; then TrueType, as publishers ask."""
    name = path.lower()
    styled = any(word in name for word in ("bold", "italic", "oblique", "light", "thin", "black"))
    return styled, "serif" in name, not name.endswith(".ttf"), len(path), path
