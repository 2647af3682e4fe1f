"""Each dialect is written with drawn ids and scores, stored some way, and read back."""

import gzip
import re
from functools import partial
from itertools import product
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ipdf_core.io.models.embeddings import read_speakers
from ipdf_core.io.source import Source
from ipdf_core.io.tables.dialects import DIALECTS
from ipdf_core.io.tables.loading import read_table
from ipdf_core.io.tables.manifest import utterances
from ipdf_core.io.tables.reading import told
from ipdf_core.io.tables.review import review
from ipdf_core.io.tables.rules import RULES
from ipdf_core.io.tables.scores import read_key
from ipdf_core.io.tables.vocabulary import UTTERANCE_TITLES
from tests.read_tables import read_lists, read_trial_list
from tests.stored_tables import as_json_lines, as_parquet, as_text, as_workbook

quick = settings(
    max_examples=4, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
NAMES = st.text("abZë話_\\", min_size=1, max_size=5).map("v{}".format)
SPEAKERS = st.lists(NAMES, min_size=3, max_size=3, unique=True)
SCORES = st.lists(st.integers(-9999, 9999), min_size=18, max_size=18, unique=True)
TEXT = st.builds(
    partial,
    st.just(as_text),
    separator=st.sampled_from(" \t,;|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
UNTITLED = TEXT | st.sampled_from([as_workbook, lambda rows: gzip.compress(as_text(rows))])
TITLED = UNTITLED | st.sampled_from([as_json_lines, as_parquet])


def each(kind):
    found = [dialect for dialect in DIALECTS if kind in dialect.kinds]
    return pytest.mark.parametrize("dialect", found, ids=lambda d: f"{d.name} {d.columns}")


def roles_of(dialect):
    return [part.rpartition("=")[2] for part in dialect.columns.split() if part != "..."]


def trials_of(dialect, speakers, scores):
    """Every cell that a dialect may want of each trial."""
    one_sided = {"test", "attack"} <= set(roles_of(dialect))
    words = ("spoof", "bonafide") if one_sided else ("nontarget", "target")
    trials = []
    for number, (first, second, take) in enumerate(product(speakers, speakers, "12")):
        enroll, test = f"{first}/0", f"clip{number}" if one_sided else f"{second}/{take}"
        target = first == second
        trials.append(
            {"enroll": enroll, "test": test, "pair": f"{enroll}*{test}", "target": target}
            | {"enroll_speaker": first, "test_speaker": second, "label": words[target]}
            | {"score": scores[number] / 16 + 0.03125, "decision": "ft"[scores[number] > 0]}
            | {"attack": "-" if target or not one_sided else f"A0{take}", "side": "a"}
            | {"image": f"{first}.jpg", "-": "core", "*": "none"}
        )
    return trials


def in_dialect(dialect, items, store):
    rows = [[item[role] for role in roles_of(dialect)] for item in items]
    titles = [part.partition("=")[0].rstrip("?") for part in dialect.columns.split()]
    return Source("table", store([titles, *rows] if dialect.is_titled else rows))


def stored(dialect, trials, data):
    return in_dialect(dialect, trials, data.draw(TITLED if dialect.is_titled else UNTITLED))


def plain(trials, *roles):
    return Source("plain", as_text([[trial[role] for role in roles] for trial in trials[::-1]]))


def check(trials, scores, key):
    (loaded,) = read_lists([scores], key)
    for target, found in ((True, loaded.trials.targets), (False, loaded.trials.nontargets)):
        assert sorted(found) == sorted(t["score"] for t in trials if t["target"] == target)


@each("scores")
@quick
@given(SPEAKERS, SCORES, st.data())
def test_score_lists(dialect, speakers, scores, data):
    trials = trials_of(dialect, speakers, scores)
    labelled = {"label", "test_speaker"} & set(roles_of(dialect))
    key = None if labelled else plain(trials, "enroll", "test", "label")
    file = stored(dialect, trials, data)
    reading = review(file, "scores", key and read_key(key)).reading
    assert reading.dialect == dialect.name
    check(trials, told(file, reading) if data.draw(st.booleans()) else file, key)


@each("key")
@quick
@given(SPEAKERS, SCORES, st.data())
def test_keys(dialect, speakers, scores, data):
    trials = trials_of(dialect, speakers, scores)
    ids = ["test"] if "attack" in roles_of(dialect) else ["enroll", "test"]
    key = stored(dialect, trials, data)
    reading = review(key, "key").reading
    assert reading.dialect == dialect.name
    key = told(key, reading) if data.draw(st.booleans()) else key
    check(trials, plain(trials, *ids, "score"), key)


@each("trials")
@quick
@given(SPEAKERS, SCORES, st.data())
def test_trial_lists(dialect, speakers, scores, data):
    trials = trials_of(dialect, speakers, scores)
    found = read_trial_list(stored(dialect, trials, data))
    assert found.to_numpy().tolist() == [[t["enroll"], t["test"], t["target"]] for t in trials]


@quick
@given(SPEAKERS, UNTITLED)
def test_kaldis_labels(speakers, store):
    rows = [[f"{speaker}-{take}", speaker] for speaker in speakers for take in range(2)]
    assert read_speakers(Source("utt2spk", store(rows))).table.to_numpy().tolist() == rows


@each("manifest")
@quick
@given(SPEAKERS, st.lists(st.integers(1, 999), min_size=6, max_size=6), TITLED)
def test_manifests(dialect, speakers, places, store):
    clips = [
        {"id": f"u{at}", "path": f"{speaker}{at}.wav", "speaker": speaker, "label": speaker}
        | {"start": place / 8, "start_sample": 1000 * place, "end_sample": 2000 * place, "-": 2}
        for at, (speaker, place) in enumerate(zip(speakers * 2, places, strict=True))
    ]
    file = in_dialect(dialect, clips, store)
    assert review(file, "manifest").reading.dialect == dialect.name
    found = utterances(read_table(file, UTTERANCE_TITLES), "manifest")[0]
    for role in {*roles_of(dialect)} - {"-"}:
        assert found[role].tolist() == [clip[role] for clip in clips]


def printed(heading):
    text = (Path(__file__).parents[2] / "docs/formats.md").read_text()
    return text.split(f"### {heading}\n")[1].split("\n#")[0]


def test_the_manual_prints_every_dialect():
    rows = re.findall(r"^\| (.+) \| (.+) \| `(.+)` \|$", printed("Dialects"), re.M)
    assert [(name, kinds.replace(",", ""), roles) for name, kinds, roles in rows] == DIALECTS


@pytest.mark.parametrize(
    ("heading", "kind"), [("Rules for trials", "scores"), ("Rules for utterances", "manifest")]
)
def test_the_manual_prints_every_rule_in_its_order(heading, kind):
    items = re.findall(r"^\d+\. (.*(?:\n   .*)*)", printed(heading), re.M)
    assert [item.split() for item in items] == [rule.__doc__.split() for rule in RULES[kind]]
