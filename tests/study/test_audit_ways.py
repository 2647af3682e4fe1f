"""A planted defect is found however the list is given, and "checked" means checked."""

import json
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ipdf_core import Study, score_embeddings
from ipdf_core.evaluation.audit.checks import audit
from ipdf_core.evaluation.trials import LeftOut
from ipdf_core.study.entries import Entry
from ipdf_core.study.report import html_report
from ipdf_core.study.saving import HEADER
from pages.widgets.scores import export
from tests.small_workspaces import embedding_workspace
from tests.synthetic_trials import anonymous, synthetic
from tests.visits import labelled, page, ran, saved

IDS = ["enroll", "test"]


def sound():
    """Each pair of 48 synthetic recordings, one way round."""
    a, b = np.triu_indices(48, 1)
    name = np.array([f"s{n // 4}/r{n}.wav" for n in range(48)])
    label = (a // 4 == b // 4) * 1
    score = np.random.default_rng(0).normal(3 * label).round(4)
    return pd.DataFrame({"enroll": name[a], "test": name[b], "score": score, "label": label})


def planted():
    """With 20 repeated trials, 7 mirrored, and 5 self-trials of which one is mislabelled."""
    trials = sound()
    mirrored = trials[100:107].rename(columns={"enroll": "test", "test": "enroll"})
    own = trials[200:205].assign(enroll=lambda t: t["test"], score=9.0, label=[0, 1, 1, 1, 1])
    return pd.concat([trials, trials[:20], mirrored, own], ignore_index=True)


def counts(findings):
    kinds = ("repeated_trials", "mirrored_trials", "self_trials")
    return [sum(found.trials for found in findings if found.kind == kind) for kind in kinds]


@pytest.mark.parametrize("repeating", ["labelled list", "list", "key", "list and key"])
def test_surplus_trials_are_found_in_lists_keys_and_saved_studies(repeating, tmp_path):
    files = {
        part: planted() if part in repeating else planted().drop_duplicates()
        for part in ("list", "key")
    }
    study = Study()
    if repeating == "labelled list":
        study.add(planted())
    else:
        study.add(files["list"][[*IDS, "score"]], key=files["key"][[*IDS, "label"]])
    assert counts(study.audit()) == [20, 7, 5]
    study.save(tmp_path)
    assert counts(Study.open(tmp_path).audit()) == [20, 7, 5]


def test_left_out_trials_are_known_by_their_type_and_not_their_words(tmp_path):
    warning = LeftOut.of("self_trials", 3, f"Three of {tmp_path}/list are gone.")
    study = Study()
    study.extend([Entry(replace(synthetic(speakers=8), warnings=(warning,))).without_paths()])
    study.save(tmp_path)
    (found,) = (each for each in Study.open(tmp_path).audit() if each.kind == "self_trials")
    assert found.trials == 3 and found.sentence.startswith("Three of list are gone.")
    assert deepcopy(warning).trials == 3  # as a DataFrame copies its attrs


def test_a_study_from_before_those_types_keeps_its_findings(tmp_path):
    study = Study()
    study.add(planted().drop_duplicates()[[*IDS, "score"]], key=planted()[[*IDS, "label"]])
    study.save(tmp_path)
    header = json.loads((tmp_path / HEADER).read_text())
    del header["systems"][0]["left_out"]
    (tmp_path / HEADER).write_text(json.dumps(header))
    assert counts(Study.open(tmp_path).audit()) == [20, 7, 5]


def test_trials_that_scoring_left_out_are_found(tmp_path):
    ids, rng = pd.unique(sound()[IDS].to_numpy().ravel()), np.random.default_rng(0)
    vectors = dict(zip(ids, rng.normal(size=(48, 8)), strict=True))
    vectors["s11/r47.wav"] *= np.nan
    lines = (f"{name} [ {' '.join(map(str, vector))} ]\n" for name, vector in vectors.items())
    (tmp_path / "vectors.txt").write_text("".join(lines))
    study = Study()
    with pytest.warns(UserWarning):
        study.add(score_embeddings(tmp_path / "vectors.txt", planted()[[*IDS, "label"]]))
    found = study.audit()
    assert counts(found) == [20, 7, 5]
    assert [each.trials for each in found if each.kind == "missing_scores"] == [47]


def test_sides_that_are_numbered_apart_are_not_called_checked():
    table = synthetic(speakers=8).table
    ids = {side: table[side].cat.rename_categories(lambda name: name[1:]) for side in IDS}
    ids["test"] = ids["test"].cat.rename_categories(lambda name: str(31 - int(name)))
    found = audit([replace(synthetic(speakers=8), table=table.assign(**ids))])
    assert counts(found) == [0, 0, 0]
    assert {"self trials", "mirrored trials"} <= found.unchecked.keys()


def test_leakage_is_found_where_a_wrong_label_hides_the_speakers():
    study = Study()
    study.add(planted())
    for known, trials in (("s11", 4 * 44 + 6), ("s11/r47", 47)):
        (leak,) = (found for found in study.audit(trained_on=[known]) if found.kind == "leakage")
        assert (leak.ids, leak.trials) == ((known,), trials)
    unknown = audit([anonymous(synthetic(speakers=8))], trained_on=["s1"])
    assert "leakage from training" in unknown.unchecked


def test_the_worse_list_is_audited_and_the_report_takes_the_training_ids(ipdf, tmp_path):
    new, old, ids, report = (tmp_path / name for name in ("new", "old", "ids", "report.html"))
    sound().assign(score=lambda t: t["score"] + 2 * t["label"]).to_csv(new, index=False)
    pd.concat([sound(), sound()[:20]]).to_csv(old, index=False)
    found = json.loads(ipdf("audit", new, old, "--json")[1])
    assert [(f["system"], f["trials"]) for f in found if "repeat" in f["kind"]] == [("old", 20)]
    study = Study()
    study.add(new), study.add(old)
    assert counts(study.audit()) == [20, 0, 0]
    ids.write_text("s3\n")
    assert ipdf("report", new, old, "--trained-on", ids, "--out", report)[0] == 0
    for words in ("a second listing", "also used in training: s3", "--trained-on="):
        assert words in report.read_text()


def test_a_workspace_knows_its_training_speakers(tmp_path):
    workspace, study = embedding_workspace(tmp_path), Study()
    clean = study.add(workspace, system="cosine/nap/nap")
    found = study.audit(clean)
    assert "leakage from training" in found.checked and "leakage" not in [f.kind for f in found]
    ids = [f"e{row}" for row in range(180)]
    everyone = pd.DataFrame({"enroll": ids[::2] * 2, "test": ids[1::2] + ids[:0:-2]})
    everyone.loc[180] = ["e0", "e0"]
    leaky = study.add(workspace, system="cosine/nap/nap", trials=everyone)
    for more in (None, ["someone else"]):
        assert {"leakage", "self_trials"} <= {f.kind for f in study.audit(leaky, trained_on=more)}
    listed = study.add(study.entries[1].result.table)
    (leak,) = (f for f in study.audit(listed, trained_on=tmp_path) if f.kind == "leakage")
    assert set(workspace.utterances.query("split == 'train'")["speaker"]) <= set(leak.ids)


def test_the_pages_report_has_the_leakage_that_its_audit_found(tmp_path, monkeypatch):
    (tmp_path / "ids").write_text("s3\n")
    app = page("scores", study=saved(synthetic(speakers=8)), view="Audit")
    ran(app.segmented_control(key="trained way").set_value("Path"))
    ran(labelled(app.text_input, "Training ids").set_value(str(tmp_path / "ids")))
    assert any("also used in training" in each.value for each in app.markdown)
    downloads = {}
    monkeypatch.setattr(
        export, "partial", lambda make, *given: downloads.update({make: given}) or ""
    )
    app.session_state["tab view"] = app.session_state["tab view"].choosing(view=["Export"])
    ran(app)
    assert "also used in training: s3" in html_report(*downloads[html_report])
