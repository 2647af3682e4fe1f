"""The readers of tables and of other toolkits' data, each as one call."""

from ipdf_core.io.models.utterances import Intake
from ipdf_core.io.source import Source
from ipdf_core.io.tables.reading import told
from ipdf_core.io.tables.scores import names_of, read_key, read_systems
from ipdf_core.io.tables.trials import read_listings


def read_lists(
    sources, key=None, *, lower_is_better=False, columns=None, key_columns=None, reading=None
):
    listing = None if key is None else read_key(told(key, columns=key_columns))
    files = [told(source, reading, columns=columns) for source in sources]
    return [
        loaded
        for file, name in zip(files, names_of(files), strict=True)
        for loaded in read_systems(file, listing, lower_is_better=lower_is_better, name=name)
    ]


def read_trial_list(path):
    """`enroll` and `test`, and `target` if every trial is labelled."""
    frame = read_listings(Source.of(path), "trials")[0].frame
    labelled = "label" in frame and frame["label"].isin((0, 1)).all()
    trials = frame[["enroll", "test"]]
    return trials.assign(target=frame["label"] == 1) if labelled else trials


def read_utterances(path, within=None):
    return Intake(within).read([path])
