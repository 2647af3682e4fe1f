"""Enrolling once: ipdf enroll and Verifier, on recordings and on embeddings."""

import csv
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError, Verifier
from ipdf_core.verifier.voiceprints import FILE
from tests.synthetic_networks import write_network

QUIET = {"warn": lambda _: None}


@pytest.fixture
def takes(manifest):
    return lambda speaker, *numbers: [manifest.with_name(f"{speaker}-{n}.wav") for n in numbers]


@pytest.fixture
def ask(ipdf):
    def run(*arguments):
        status, out, messages = ipdf(*arguments, "--json")
        return json.loads(out) if status == 0 else messages

    return run


def test_a_saved_verifier_answers_as_it_did_with_its_model_and_reference(trained, takes, tmp_path):
    verifier = Verifier(trained, reference=trained.folder, **QUIET)
    verifier.enroll("ann", takes("s12", 0, 1))
    verifier.enroll("bob", takes("s13", 0)[0])
    verifier.save(tmp_path / "family")
    again = Verifier.open(tmp_path / "family", **QUIET)
    before, after = (each.identify(takes("s12", 2)[0]) for each in (verifier, again))
    assert (again.speakers, after.speaker, again.reference.people) == (["ann", "bob"], "ann", 12)
    assert after.llrs == pytest.approx(before.llrs, abs=1e-4)
    assert {file.name for file in (tmp_path / "family").iterdir()} <= {FILE, ".lock"}
    again.enroll("cy", takes("s14", 0))
    again.save(tmp_path / "family")
    with pytest.raises(InputError, match="other voiceprints, such as 'cy'"):
        verifier.save(tmp_path / "family")


def test_a_reference_counts_people_and_not_files(trained, takes, tmp_path):
    for speaker in ("s13", "s14", "s15"):
        for take in takes(speaker, 0, 1):
            shutil.copy(take, tmp_path)
    verdict = Verifier(trained, reference=tmp_path, **QUIET).compare(*takes("s12", 0, 1))
    assert verdict.people == 3
    assert "within 100:1" in verdict.sentence


@pytest.mark.slow
def test_a_numbered_reference_is_counted_by_its_voices(shared, tmp_path):
    sessions = sorted((shared / "librispeech").glob("*/*"))
    readers = {session.parent: sorted(session.iterdir()) for session in sessions}
    files = [own[:2] for own in readers.values() if len(own) > 1][:3]
    for number, file in enumerate(np.ravel(files)):
        shutil.copy(file, tmp_path / f"clip_{number}.opus")
    verifier = Verifier(network=shared / "network/campplus.onnx", reference=tmp_path, **QUIET)
    assert verifier.reference.people == 3


def test_enrolling_in_two_steps_is_enrolling_at_once(ask, trained, takes, tmp_path):
    model = "--workspace", trained.folder
    ask("enroll", *takes("s12", 0, 1), *takes("s13", 0), "--out", tmp_path / "once", *model)
    ask(
        "enroll",
        *takes("s12", 0),
        *takes("s13", 0),
        *takes("s14", 0),
        "--out",
        tmp_path / "twice",
        *model,
    )
    changed = ask(
        "enroll", *takes("s12", 1), "--name", "s12", "--remove", "s14", "--out", tmp_path / "twice"
    )
    assert changed["speakers"] == ["s12", "s13"]
    once, twice = (
        ask("identify", "s12-2", "--enroll", tmp_path / name)[0] for name in ("once", "twice")
    )
    assert twice["speaker"] == "s12"
    assert twice["ranking"][0] == pytest.approx(once["ranking"][0], abs=1e-4)


def test_a_failed_change_loses_nothing(ask, trained, takes, tmp_path):
    out = "--out", tmp_path / "voices"
    ask("enroll", *takes("s12", 0), *out, "--workspace", trained.folder)
    saved = (tmp_path / "voices" / FILE).read_bytes()
    assert "Nobody called 'cy'" in ask("enroll", "--remove", "s12", "--remove", "cy", *out)
    assert "neither a file" in ask("enroll", "absent.wav", "--remove", "s12", *out)
    refusal = ask("enroll", *takes("s13", 0), *out, "--network", write_network(tmp_path / "m.onnx"))
    assert "voiceprints are of a GMM" in refusal and "the network m.onnx" in refusal
    assert "(demo)" in ask("identify", *takes("s12", 1), "--enroll", out[1], "--workspace", ":demo")
    assert (tmp_path / "voices" / FILE).read_bytes() == saved
    (tmp_path / "voices" / FILE).write_bytes(saved[:500])
    assert "damaged" in ask("enroll", *takes("s13", 0), *out)


def test_a_later_format_is_refused(tmp_path):
    np.savez(tmp_path / FILE, header=json.dumps({"format": "ipdf-voiceprints", "version": 2}))
    with pytest.raises(InputError, match="Upgrade"):
        Verifier.open(tmp_path)


@pytest.mark.parametrize("name", ["vectors.npz", "vectors.ark", "vectors.scp"])
def test_our_own_embeddings_serve_as_their_recordings_do(
    ipdf, ask, manifest, takes, tmp_path, name
):
    network = "--network", write_network(tmp_path / "m.onnx")
    ipdf("embed", manifest, *network, "--out", tmp_path / name.replace("scp", "ark"))
    vectors, voices = tmp_path / name, tmp_path / "voices"
    assert (
        len(ask("enroll", vectors, "--labels", manifest, "--out", voices, *network)["speakers"])
        == 18
    )
    (of_audio,) = ask("identify", *takes("s00", 0), "--enroll", voices)
    assert ask("identify", vectors, "--enroll", voices)[0]["ranking"][0] == pytest.approx(
        of_audio["ranking"][0], abs=1e-4
    )
    assert ask("cluster", vectors, "--speakers", 18, "--labels", manifest)["speakers"] == 18
    assert "Give their network" in ask("cluster", vectors, "--workspace", ":demo")


def test_numbered_embeddings_are_a_speaker_each_and_take_a_threshold_on_the_score(ask, tmp_path):
    np.savez(tmp_path / "known.npz", ids=["id1", "id2"], vectors=np.eye(2, 4))
    np.savez(tmp_path / "who.npz", ids=["x", "y"], vectors=[[3.0, 4, 0, 0], [1, 0, 9, 0]])
    given = "identify", tmp_path / "who.npz", "--enroll", tmp_path / "known.npz"
    found = ask(*given, "--threshold", 0.5)
    assert [each["speaker"] for each in found] == ["id2", None]
    assert found[0]["ranking"][0]["score"] == pytest.approx(0.8)
    assert "needs ratios" in ask(*given, "--false-alarm", 0.01)


@pytest.mark.parametrize("form", [{}, {"sep": ";", "decimal": ",", "quoting": csv.QUOTE_ALL}])
def test_a_table_of_embeddings_is_not_taken_for_a_manifest(ask, tmp_path, form):
    vectors = np.random.default_rng(0).normal(size=(2, 24)).round(4)
    table = pd.DataFrame(vectors).add_prefix("d").assign(id=["u", "v"], speaker=["ann", "bob"])
    table.to_csv(tmp_path / "known.csv", index=False, **form)
    np.savez(tmp_path / "who.npz", ids=["x", "y"], vectors=vectors[::-1])
    found = ask("identify", tmp_path / "who.npz", "--enroll", tmp_path / "known.csv")
    assert [each["speaker"] for each in found] == ["bob", "ann"]


def test_a_stricter_rule_names_fewer(ask, trained):
    rates = [
        ask("identify", "--workspace", trained.folder, *rule)["named"]
        for rule in (["--threshold=-9"], ["--false-alarm", 0.5], ["--threshold", 20])
    ]
    assert rates[0] >= rates[1] > rates[2] == 0
