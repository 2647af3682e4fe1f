"""How long each utterance is, as far as that follows from what a workspace stores."""

import pandas as pd

from ipdf_core.common.memo import memoised
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.frontend.features import Cepstra
from ipdf_core.scoring.trials.lists import DURATION, FRAMES, SPEECH
from ipdf_core.workspace.blocks import StoredBlocks
from ipdf_core.workspace.representation import StoredRepresentation


@memoised()
def with_lengths(own: StoredRepresentation) -> pd.DataFrame:
    """Its utterances. A column that they have already stays as it is.

    Another toolkit's frames may have any step and may hold pauses, so they are only counted.
    """
    table, found = own.utterances, {}
    if "end" in table and table["end"].notna().all():
        found[DURATION] = (table["end"] - table.get("start", table["end"] * 0).fillna(0)).round(6)
    if isinstance(own.data, StoredBlocks):
        frames = own.data.lengths()
        if isinstance(own.extractor, Cepstra) and own.extractor.front_end.vad:
            found[SPEECH] = (frames * HOP_SECONDS).round(2)
        else:
            found[FRAMES] = frames
    return table.assign(**{name: found[name] for name in found if name not in table})
