"""Two voices, Supervectors and Who is speaking."""

import json
from base64 import b64decode

import numpy as np
import pytest
import soundfile

from ipdf_core import Verifier
from ipdf_core.common.serving import NETWORK_VARIABLE, WORKSPACE_VARIABLE
from ipdf_core.io.networks.network import Network
from ipdf_core.lessons.space import LAYOUTS
from pages.widgets.voices.input import MAX_FILES
from tests.small_workspaces import embedding_workspace, tiny_workspace
from tests.synthetic_calls import RATE, turns
from tests.synthetic_corpus import utterance
from tests.synthetic_networks import write_network
from tests.visits import labelled, page

SMALL = {
    "embeddings": embedding_workspace,
    "tiny": tiny_workspace,
    "no trials": lambda folder: tiny_workspace(folder, evaluated=0, takes=1),
}


@pytest.fixture
def visit(monkeypatch, trained):
    def opened(name, on=trained, browser=None, **query):
        monkeypatch.setenv(WORKSPACE_VARIABLE, str(on.folder))
        return page(name, browser, **query)

    return opened


def charts(app):
    assert not app.exception
    return len(app.get("plotly_chart"))


def upload(path):
    return path.name, path.read_bytes(), "audio/wav"


def give(app, shelf, files):
    box = next(box for box in app.file_uploader if box.key.startswith(shelf))
    assert not box.set_value(files).run().exception


def said(app, words):
    return any(words in line.value for line in [*app.markdown, *app.info])


@pytest.mark.parametrize("kind", SMALL)
@pytest.mark.slow
def test_unusual_workspaces_give_a_result_or_a_reason(visit, tmp_path, kind):
    workspace = SMALL[kind](tmp_path)
    app = visit("supervectors", workspace)
    assert charts(app) == 2
    app.segmented_control(key="axes").set_value("3-D")
    for view in reversed(LAYOUTS):
        assert charts(app.selectbox(key="layout").set_value(view).run()) == 2 or app.error
    app.multiselect(key="selected").select(app.multiselect(key="selected").options[0]).run()
    for tab in ("Score matrix", "Spectra of U and V"):
        assert charts(visit("supervectors", workspace, **{**app.query_params, "below": tab})) > 2
    assert charts(app.switch_page("pages/voices.py").run()) >= 2
    assert any("no likelihood ratio" in note.value for note in app.warning) == (
        kind != "embeddings"
    )
    assert charts(app.switch_page("pages/speakers.py").run()) == 2 or kind == "no trials"
    assert charts(app.segmented_control(key="task").set_value("Cluster").run()) == 1


def test_a_link_opens_its_pair_and_a_choice_replaces_it(visit):
    app = visit("voices", enroll="s13-0", test="s14-1")
    assert charts(app) == 5
    assert any("labels say two speakers" in line.value for line in app.caption)
    app.selectbox(key="test_box").set_value("s13-2").run()
    assert any("labels say one speaker" in line.value for line in app.caption)
    assert "s13-2" in app.query_params["test"]
    assert "not in this workspace" in visit("voices", enroll="absent").warning[1].value


def test_an_upload_is_scored_only_against_what_its_visitor_chose(visit, manifest):
    app = visit("voices")
    app.segmented_control(key="test_origin").set_value("upload").run()
    give(app, "test_upload", upload(manifest.parent / "s15-0.wav"))
    assert not app.metric
    app.segmented_control(key="enroll_origin").set_value("workspace").run()
    assert not app.metric
    score = app.selectbox(key="enroll_box").set_value("s12-0").run().metric[-1].value
    assert visit("voices", enroll="s12-0", test="s15-0").metric[-1].value == score
    assert visit("voices", browser=app).metric[-1].value == score
    assert not visit("voices", **app.query_params).metric  # another visitor has the link alone
    give(app, "test_upload", upload(manifest))
    assert "damaged" in app.error[0].value
    assert not app.metric


def test_a_channel_changes_the_trial_and_is_scored_both_ways(visit, trained):
    plain = visit("voices", enroll="s13-0", test="s13-2")
    app = visit("voices", enroll="s13-0", test="s13-2", test_channel="landline")
    assert charts(app) == charts(plain) + 1
    assert app.metric[1].value != plain.metric[1].value
    bars = json.loads(app.get("plotly_chart")[1].proto.spec)["data"]
    for bar, name in zip(bars, ("gm/none/none", "gm/nap/nap"), strict=True):
        trials = trained.run(f"{name},norm=s").table.set_index(["enroll", "test"])
        recorded, degraded = np.frombuffer(b64decode(bar["y"]["bdata"]), bar["y"]["dtype"])
        assert recorded == pytest.approx(trials["score"]["s13-0", "s13-2"], abs=1e-3)
        assert degraded != pytest.approx(recorded, abs=1e-3)


def test_noise_gets_a_reason_and_no_verdict(visit, tmp_path):
    noise = tmp_path / "noise.wav"
    soundfile.write(noise, np.random.default_rng(0).normal(0, 0.1, 48_000), 16_000)
    for name, query, shelf in (
        ("voices", {"enroll": "s12-0", "test_from": "upload"}, "test_upload"),
        ("speakers", {"known_from": "workspace", "who_from": "upload"}, "who_upload"),
    ):
        app = visit(name, **query)
        give(app, shelf, upload(noise))
        assert "no speech" in app.error[0].value
        assert charts(app) == len(app.metric) == 0


def test_uploads_are_enrolled_and_clustered(visit, manifest):
    files = [upload(path) for path in sorted(manifest.parent.glob("s1[23]-[23].wav"))]
    app = visit("speakers", known_from="upload")
    give(app, "known", files)
    assert charts(app) == 0
    app = visit("speakers", browser=app, who="s12-0", known_from="upload")
    assert said(app, "peaker s12")
    assert said(app.toggle(key="stranger").set_value(True).run(), "none of the 1 enrolled")
    app.segmented_control(key="task").set_value("Cluster").run()
    app.segmented_control(key="recordings_origin").set_value("upload").run()
    give(app, "unlabelled", [upload(manifest), files[0]])
    assert any("Left out" in warning.value for warning in app.warning)
    assert not app.metric
    give(app, "unlabelled", files)
    assert app.dataframe[0].value["Cluster"].tolist() == [1, 1, 2, 2]
    assert said(
        app.segmented_control(key="task").set_value("Identify").run(), "none of the 1 enrolled"
    )


def test_voiceprints_are_loaded_and_those_of_another_model_are_refused(
    visit, trained, manifest, tmp_path
):
    for name, workspace in (("ours", trained), ("demo", None)):
        verifier = Verifier(workspace, warn=print)
        verifier.enroll("ann", manifest.with_name("s12-1.wav"))
        verifier.save(tmp_path / name)
    app = visit("speakers", who="s12-0", known_from="upload")
    give(app, "voiceprints", upload(tmp_path / "ours/voiceprints.npz"))
    assert said(app, "peaker ann")
    give(app, "voiceprints", upload(tmp_path / "demo/voiceprints.npz"))
    assert "these voiceprints are of" in app.error[0].value and not charts(app)


def test_a_reference_lifts_the_bound_on_the_page(visit, manifest):
    app = visit("voices", enroll_from="upload", test_from="upload")
    give(app, "enroll", upload(manifest.with_name("s12-0.wav")))
    give(app, "test", upload(manifest.with_name("s12-1.wav")))
    assert said(app, "would allow more")
    give(app, "reference", [upload(manifest.with_name(f"s0{n}-0.wav")) for n in range(6)])
    assert said(app, "a reference of 6 other people")


def test_the_servers_network_serves_a_class_but_a_link_opens_its_utterances(
    visit, tmp_path, monkeypatch
):
    network = Network.open(write_network(tmp_path / "m.onnx"))
    monkeypatch.setenv(NETWORK_VARIABLE, json.dumps(network.settings()))
    monkeypatch.setattr("tests.visits.COOKIES", {})
    assert any("the network m" in line.value for line in visit("voices").caption)
    assert visit("voices", enroll="s13-0", test="s14-1").metric


def test_a_store_refuses_more_than_its_limit_and_keeps_what_it_had(visit, manifest):
    app = visit("speakers", known_from="upload")
    give(app, "known", [upload(manifest.parent / "s12-0.wav")])
    give(app, "known", [(f"{number}.wav", b"", "audio/wav") for number in range(MAX_FILES)])
    assert any("Nothing was added" in warning.value for warning in app.warning)
    assert list(app.dataframe[0].value["Recording"]) == ["s12-0.wav"]


def test_choices_on_another_page_survive_a_reload(visit):
    app = visit("supervectors")
    app.selectbox(key="colour").set_value("session").run()
    again = visit("voices", browser=app).switch_page("pages/supervectors.py").run()
    assert again.selectbox(key="colour").value == "session"
    assert visit("supervectors").selectbox(key="colour").value == "speaker"


def test_a_call_gives_no_result_until_a_side_is_chosen(visit, manifest, tmp_path):
    soundfile.write(tmp_path / "call.wav", turns(utterance(12, 0), utterance(13, 0), None), RATE)
    call, alone = upload(tmp_path / "call.wav"), upload(manifest.with_name("s13-0.wav"))

    def choose(app, side):
        control = next(each for each in app.segmented_control if "_side_" in each.key)
        assert control.options == ["1 (left)", "2 (right)"]
        control.set_value(side).run()
        assert app.query_params[control.key] in (str(side), [str(side)])
        return app

    app = visit("voices", enroll_from="upload", test_from="upload")
    give(app, "enroll", call)
    give(app, "test", alone)
    assert not app.metric and "Choose the side" in app.error[0].value
    left, right = (float(choose(app, side).metric[-1].value) for side in (1, 2))
    assert left < 0.5 < right

    app = visit("speakers", task="Cluster", recordings_from="upload")
    give(app, "unlabelled", [call, alone])
    assert not charts(app) and "Choose the side" in app.warning[-1].value
    assert charts(choose(app, 2)) == 1

    app = visit("data")
    listing = "m.csv", b"path,speaker\ncall.wav,ann\n", "text/csv"
    give(app, "data corpus", [call, listing])
    assert any("each side" in warning.value for warning in app.warning)
    labelled(app.selectbox, "Side of calls").set_value(2).run()
    assert not any("each side" in warning.value for warning in app.warning)


def test_a_network_alone_gives_cosines_on_both_pages(visit, manifest, tmp_path, monkeypatch):
    with monkeypatch.context() as classroom:
        classroom.setattr("tests.visits.COOKIES", {})
        assert not visit("voices").text_input
    files = [upload(manifest.with_name(f"s1{n}-0.wav")) for n in (2, 3, 4)]
    app = visit("voices", enroll_from="upload", test_from="upload")
    app.text_input[0].set_value(str(write_network(tmp_path / "m.onnx")))
    next(button for button in app.button if button.label == "Use it").click().run()
    give(app, "enroll", files[0])
    give(app, "test", files[0])
    assert any("no likelihood ratio" in note.value for note in app.warning)
    assert float(app.metric[1].value) == 1

    app = visit("speakers", browser=app, who_from="upload", known_from="upload")
    give(app, "known", files)
    give(app, "who", files[1])
    assert said(app, "the closest of 3")
    app = visit("speakers", browser=app, task="Cluster")
    assert not charts(app)
    next(button for button in app.button if button.label == "Use the workspace").click().run()
    assert charts(app) == 1
