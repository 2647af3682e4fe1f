"""A system's name gives one result, in every command, on every page and in Python."""

import json
import shlex
import shutil
from html import unescape
from pathlib import Path

import pytest

from ipdf_core import Study, Workspace, evaluate
from ipdf_core.io.embeddings.back_end import BackEnd
from ipdf_core.scoring.system import System
from ipdf_core.scoring.trials.run import run
from ipdf_core.workspace.files import read_json, write_json
from ipdf_core.workspace.tuned import Term, Tuned, write_tuned
from tests.pages.saved_work import save
from tests.visits import page

TESTS = Path(__file__).parents[1]
VECTORS = "cosine/none/none,on=mean"
# A text, the normalisation that it is scored with, and the name of its result.
CASES = [
    (VECTORS, "none", VECTORS),
    (VECTORS, "zt", f"{VECTORS},norm=zt"),
    ("gm/nap/nap", "zt", "gm/nap/nap"),
    ("gm/nap/nap,u=1", "none", "gm/nap/nap,norm=none,u=1"),
    ("kl/fa/fa,relevance=0.1234567", "s", "kl/fa/fa,norm=s,relevance=0.1234567"),
]
NAMES = [name for *_, name in CASES]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """It has a GMM of its own, and vectors named "mean"."""
    folder = tmp_path_factory.mktemp("names") / "format-2"
    shutil.copytree(TESTS / "workspace" / "format-2", folder)
    about = folder / "representations" / "mean" / "representation.json"
    write_json(about, read_json(about) | {"extractor": None})  # as if they were imported
    return Workspace.open(folder)


@pytest.fixture(scope="module")
def costs(workspace):
    """Cllr, from systems that leave nothing to a default. So few trials all give one EER."""
    systems = {name: System.parse(text, norm) for text, norm, name in CASES}
    found = {
        name: cllr(run(workspace.representation(system.on), system))
        for name, system in systems.items()
    }
    assert found[VECTORS] != found[f"{VECTORS},norm=zt"]
    return found


def cllr(result):
    return evaluate(result.targets, result.nontargets).cllr


def shown(app):
    return app.dataframe[0].value.set_index("System")["Cllr"].to_dict()


def printed(ipdf, *words):
    status, output, messages = ipdf(*words, "--json")
    assert status == 0, messages
    return json.loads(output)


@pytest.mark.parametrize(("text", "norm", "name"), CASES)
def test_commands_and_python_name_a_result_by_what_is_unusual(
    text, norm, name, workspace, costs, ipdf, tmp_path
):
    for given in (["--system", text, "--norm", norm], ["--system", name]):
        (row,) = printed(ipdf, "table", workspace.folder, *given)
        assert (row["name"], row["cllr"]) == (name, pytest.approx(costs[name]))
        out = ["--out", tmp_path / "scores"]
        assert printed(ipdf, "score", workspace.folder, *given, *out)["name"] == name
    for system in (name, System.parse(name), f"{text},norm={norm}"):
        result = workspace.run(system)
        assert (result.name, cllr(result)) == (name, costs[name])


def test_the_dashboard_and_the_study_that_it_saves_agree_with_them(workspace, costs, home, ipdf):
    spelt_out = [f"{text},norm={norm}" for text, norm, _ in CASES]
    assert shown(page("compare", workspace=workspace.folder, system=spelt_out)) == pytest.approx(
        costs
    )
    app = page("compare", workspace=workspace.folder, system=NAMES)
    assert shown(save(app, "paper")) == pytest.approx(costs)
    rows = printed(ipdf, "eval", home / "studies" / "paper")
    assert {row["name"]: row["cllr"] for row in rows} == pytest.approx(costs)


def test_a_commands_study_opens_as_systems_and_its_report_can_be_made_again(
    workspace, costs, ipdf, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    systems = ["--system", VECTORS, "--system", "gm/nap/nap", "--norm", "zt"]
    printed(ipdf, "table", workspace.folder, *systems, "--save", "paper")
    app = page("scores", study=tmp_path / "paper", view="Export")
    assert app.query_params["system"] == NAMES[1:3]
    assert ipdf(*shlex.split(app.code[0].value)[1:])[0] == 0
    report = unescape(Path("report.html").read_text())
    assert all(f"trials of {name}, computed" in report for name in NAMES[1:3])


def test_the_papers_table_and_the_timing_name_their_settings(workspace, ipdf):
    app = page("tables", workspace=workspace.folder, on="mean", norm_mean="s")
    errors = app.dataframe[0].value.iloc[:, 0]
    name = "gm/nap/nap,on=mean,norm=s"
    assert errors[name] == 100 * workspace.run(name).curve.eer
    timings = printed(ipdf, "timing", workspace.folder, "--on", "mean")
    assert timings[0]["name"] == "q/jfa/fa,on=mean"


def test_the_terms_that_tuning_prints_add_up_to_the_tuned_system(workspace, ipdf, tmp_path):
    folder = shutil.copytree(workspace.folder, tmp_path / "tuned")
    terms = [Term("mean", "cosine/none/none", 2), Term("mean", "cosine/nap/nap,norm=none", 3)]
    write_tuned(folder, Tuned(terms, 0.0, 0.0, 0.0, tried=workspace.representations[1:]))
    names = [term["system"] for term in printed(ipdf, "tune", folder)]
    assert names == [f"{VECTORS},norm=zt", "cosine/nap/nap,on=mean"]
    first, second, tuned = (Workspace.open(folder).run(n).table["score"] for n in (*names, "tuned"))
    assert tuned.tolist() == pytest.approx((2 * first + 3 * second).tolist())


def test_a_study_of_an_earlier_release_keeps_its_figures_under_names_that_are_true(
    workspace, home, monkeypatch
):
    """Saved by bf1e9fb: three as its dashboard named them, and the last as `--norm s` did."""
    folder = shutil.copytree(TESTS / "study" / "earlier-names", home / "studies" / "paper")
    names = ["gm/nap/nap", "plda,on=mean,norm=none", f"{VECTORS},norm=zt", "gm/fa/fa,norm=s"]
    study = Study.open(folder)
    assert study.names == names
    for entry in study.entries:
        again = workspace.run(entry.name).table["score"]
        assert entry.result.table["score"].tolist() == pytest.approx(again.tolist(), abs=1e-3)
    then = {workspace.system(e.name).text(): cllr(e.result) for e in study.entries}

    monkeypatch.setenv("IPDF_WORKSPACE", str(workspace.folder))
    assert shown(page("compare", study="paper")) == pytest.approx(then)
    link = {"workspace": ":start", "cost": "sre06", "system": [*names[:2], VECTORS]}
    app = page("compare", study="paper", **link)
    today = then | {VECTORS: cllr(workspace.run(VECTORS))}
    assert shown(app) == shown(save(app, "paper")) == pytest.approx(today)


def test_a_cohort_of_speakers_averages_is_named():
    plain, averaged = BackEnd(cohort="c.npz"), BackEnd(cohort="c.npz", cohort_labels="utt2spk")
    assert averaged.description == f"{plain.description} against speakers' averages"
