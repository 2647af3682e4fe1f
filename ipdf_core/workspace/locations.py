"""Where the dashboard and the demos are, and the names of a workspace's files."""

from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the dashboard inside the package; a checkout has it beside.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DEMO = APP_FOLDER / "assets" / "demo"
RESULTS = APP_FOLDER / "assets" / "demo-results"
FIRST_VISIT = ":channels"  # the demo that the dashboard opens on, since compensation matters there


@dataclass(frozen=True)
class Demo:
    name: str  # it stands for the folder in commands, in Python and in URLs
    title: str
    summary: str
    folder: Path


_DEMOS = (
    Demo(":demo", "Clean speech", "Audiobooks, whose sessions hardly differ.", DEMO),
    Demo(
        ":channels",
        "Mixed channels",
        "The same speakers, with each session clean or through a simulated telephone, room, babble "
        "or noise.",
        APP_FOLDER / "assets" / "demo-channels",
    ),
)
DEMOS = {demo.name: demo for demo in _DEMOS}


def folder_named(given: Path) -> Path:
    """The folder that a demo's name stands for; any other path is left as it is."""
    return DEMOS[str(given)].folder if str(given) in DEMOS else given


def demo_in(folder: Path) -> Demo | None:
    return next((demo for demo in DEMOS.values() if demo.folder == folder), None)


HEADER = "workspace.json"
DESCRIPTION = "representation.json"
ADDED = "representations"
VECTORS = "vectors.npy"
UTTERANCES = "utterances.parquet"
LOCK = ".lock"
RECORDINGS = "recordings.parquet"
MOVED = "moved.json"
STUDY_HEADER = "study.json"

# By the header that marks a folder as a workspace or a study: the names that are not the user's.
OWN_FILES = {
    HEADER: (
        *(DESCRIPTION, ADDED, VECTORS, UTTERANCES, LOCK, RECORDINGS, MOVED, "*.sha256"),
        *("model", "statistics", "features", "work", "views", "results/*.json", "results/*.npz"),
    ),
    STUDY_HEADER: (LOCK, "scores"),
}
