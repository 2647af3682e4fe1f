"""Which utterances are of one session, where a corpus does not say."""

import pandas as pd

from ipdf_core.common.wording import EXTENSION
from ipdf_core.evaluation.trials import GUESSED_SESSIONS, UNKNOWN_SESSIONS

_LAST_PART = r"[-_/\\ .(#]+[^-_/\\ .(#]*$"


def with_sessions(
    table: pd.DataFrame, recordings: pd.Series | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """With the sessions that the names and files tell, and sentences that say how sure they are.

    `recordings` names the one that each row is cut from, if its `path` does not. Where nothing
    groups the rows, the table is left as it is.
    """
    given = table.get("session", pd.Series("", table.index))
    if (rows := table[given == ""]).empty:
        return table, []
    files = rows.get("path", rows["id"]) if recordings is None else recordings
    # A recording is named after its first utterance, since a path would tie it to one computer.
    firsts = rows["id"].groupby(files).transform("first")
    own = firsts if recordings is None else recordings
    cut = files.duplicated(keep=False).mean() > 0.5  # a recording that is cut up is a whole session
    found, notes, doubts = own, [], [] if cut else [UNKNOWN_SESSIONS]
    for names in (own, firsts, _short(rows.get("path", own))):
        if (stems := _stems(names, rows["speaker"])) is not None:
            found, doubts = _of_speakers(stems, rows["speaker"])
            example = f"{stems.iloc[0]!r} from {names.iloc[0]!r}"
            notes = [f"Took the sessions from the names, as {example}."]
            break
    if "split" in rows and (rows["split"] == "train").all():
        doubts = []
    if "session" in table or not found.equals(rows["id"]):
        table = table.assign(session=given.mask(given == "", found))
    return table, notes + doubts


def _short(paths: pd.Series) -> pd.Series:
    """As much of each as can be speaker/session/clip."""
    return paths.str.replace(r"^.*[/\\]((?:[^/\\]+[/\\]){2}[^/\\]+)$", r"\1", regex=True)


def _stems(names: pd.Series, speakers: pd.Series) -> pd.Series | None:
    """The names less the parts that number their clips, if that leaves more than the speaker."""
    clips = names.groupby(speakers).nunique().sum()
    stems = names.str.replace(EXTENSION, "", regex=True)
    while (counts := stems.groupby(speakers).nunique()).sum() == clips:
        if (shorter := stems.str.replace(_LAST_PART, "", regex=True)).equals(stems):
            return None
        stems = shorter
    return stems if (counts > 1).sum() > 1 else None


def _of_speakers(stems: pd.Series, speakers: pd.Series) -> tuple[pd.Series, list[str]]:
    """A video is one speaker's own. What many have, such as day1 or yes, may not be a session."""
    pairs = list(zip(stems, speakers, strict=True))
    rest = pd.Series([stem.replace(speaker, "") for stem, speaker in pairs], stems.index)
    shared = speakers.groupby(rest).transform("nunique") > 1
    named = stems.where(rest != stems, speakers + "/" + stems)
    return named, [GUESSED_SESSIONS] if shared.mean() > 0.5 else []
