import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from ipdf_core.augmented.classifier_file import load_classifier
from ipdf_core.augmented.synthetic_words import RATE, synthetic_word
from ipdf_core.cli import main
from ipdf_core.common.errors import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.frontend.features import WordFrontEnd
from ipdf_core.io.source import Source
from tests.synthetic_clips import write_corpus
from tests.synthetic_sounds import sound

# Written by version 1.0 from write_corpus's words, with SMALL. Never write it again.
FORMAT_1 = Path(__file__).with_name("classifier-format-1.npz")
SMALL = ["--states", "3", "--mixtures", "1"]


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path)


@pytest.fixture
def run(capsys):
    def call(*arguments, status=0):
        with pytest.raises(SystemExit) as end:
            main(["classify", *map(str, arguments)])
        printed = capsys.readouterr()
        assert end.value.code == status, printed.err
        return printed

    return call


def test_train_save_and_apply(corpus, run):
    printed = run(corpus / "manifest.csv", *SMALL, "--save", corpus / "saved", "--json")
    errors = {each["name"]: each["error"] for each in json.loads(printed.out)}
    assert list(errors) == ["base", "max-margin", "cml"]
    assert max(errors.values()) < 0.25
    assert "Trained on 27 clips and tested on 9: the corpus's own split" in printed.err

    tested = sorted(corpus.glob("*/*-3.wav"))
    rows = json.loads(run("--apply", corpus / "saved", *tested, "--json").out)
    for system, error in errors.items():
        assert np.mean([row[system] != Path(row["id"]).parent.name for row in rows]) == error
    assert len(json.loads(run("--apply", corpus / "saved", corpus / "ei", "--json").out)) == 12


def test_what_is_not_speech_gets_no_label_and_stops_nothing(tmp_path, run):
    clips = {
        "noise": sound("noise in syllables", seconds=0.5),
        "word": np.pad(synthetic_word("ei", 0, 9).at_rate(16_000).samples, 24_000),
        "beep": sound("beeps", seconds=0.5),
        "silence": np.zeros(8000),
        "melody": sound("melody"),
    }
    files = [tmp_path / f"{name}.wav" for name in clips]
    for file, samples in zip(files, clips.values(), strict=True):
        soundfile.write(file, samples, 16_000)
    rows = json.loads(run("--apply", FORMAT_1, *files, "--json").out)
    assert [row["cml"] for row in rows] == [None, "ei", None, None, None]
    assert [len(row["warnings"]) for row in rows] == [1] * 5
    assert {row.keys() == rows[1].keys() for row in rows} == {True}
    assert run("--apply", FORMAT_1, *files).out.count("(no label)") == 12
    assert "noise.wav has no speech" in run("--apply", FORMAT_1, files[0], status=1).err


def test_a_label_has_a_confidence_and_a_sentence_is_like_no_class(corpus, run):
    saved, word, sentence = corpus / "saved", corpus / "ei/0-3.wav", corpus / "sentence.wav"
    run(corpus / "manifest.csv", *SMALL, "--save", saved)
    said = [synthetic_word(each, 0, 9).samples for each in ("ei", "ou", "ei", "ai", "ei")]
    soundfile.write(sentence, np.concatenate(said), RATE)
    known, unknown = json.loads(run("--apply", saved, word, sentence, "--json").out)
    assert (known["cml"], known["like_no_class"], known["warnings"]) == ("ei", False, [])
    assert 0.8 < known["cml_confidence"] < 1
    assert unknown["like_no_class"] and unknown["cml"] is unknown["cml_confidence"] is None
    assert f"nearest, {unknown['nearest']!r}" in unknown["warnings"][0]
    assert f"ei ({int(100 * known['cml_confidence'])}%)" in run("--apply", saved, word).out
    assert run("--apply", saved, sentence).out.count("(like no class)") == 3

    [old] = json.loads(run("--apply", FORMAT_1, sentence, "--json").out)
    assert old["cml"] and old["cml_confidence"] is old["like_no_class"] is None
    assert "earlier release" in old["warnings"][0]
    assert "%" not in run("--apply", FORMAT_1, word).out


def test_training_says_how_many_test_clips_are_like_no_class(corpus, run):
    assert "like no class" not in run(corpus / "manifest.csv", *SMALL).err
    soundfile.write(corpus / "ei/0-3.wav", np.tile(synthetic_word("ei", 0, 3).samples, 5), RATE)
    assert "1 of those is like no class" in run(corpus / "manifest.csv", *SMALL).err


def test_a_file_that_cannot_be_read_stops_nothing(corpus, run):
    (corpus / "ei/0-1.wav").write_bytes(b"")
    rows = json.loads(run("--apply", FORMAT_1, corpus / "ei", "--json").out)
    assert [row["cml"] is None for row in rows] == [False, True] + [False] * 10
    assert "0-1.wav" in rows[1]["warnings"][0]


def test_an_ergodic_second_order_classifier_is_saved_whole(corpus, run):
    saved = corpus / "saved"
    printed = run(corpus, *SMALL, "--ergodic", "--order", "2", "--save", saved, "--json")
    classifier, _ = load_classifier(saved)
    assert classifier.space.order == 2
    assert (classifier.models[0].transitions > 0).all()
    rows = json.loads(run("--apply", saved, *corpus.glob("*/*-3.wav"), "--json").out)
    for each in json.loads(printed.out):
        wrong = [row[each["name"]] != Path(row["id"]).parent.name for row in rows]
        assert np.mean(wrong) == each["error"]


def renamed(corpus, form):
    for file in list(corpus.glob("*/*.wav")):
        word, (voice, take) = file.parent.name, file.stem.split("-")
        digit, who = ("au", "ei", "oi").index(word), ("ann", "bob", "cy")[int(voice)]
        new = corpus / "named" / form.format(word=word, digit=digit, who=who, take=take)
        new.parent.mkdir(parents=True, exist_ok=True)
        file.rename(new)
    return corpus / "named"


@pytest.mark.parametrize(
    ("form", "names", "classes", "voices"),
    [
        ("{digit}_{who}_{take}.wav", "", "0 1 2", 3),
        ("{digit}/{digit}_{who}_{take}.wav", "", "0 1 2", 3),
        ("{who}/{digit}_{who}_{take}.wav", "", "ann bob cy", None),
        ("{who}/{digit}_{who}_{take}.wav", "class_speaker_take", "0 1 2", 3),
        ("say_{word}_{digit}{take}.wav", "", "say_au say_ei say_oi", None),
        ("{take}.{who}-{word}.wav", "take.speaker-class", "au ei oi", 3),
    ],
)
def test_the_classes_are_listed_before_training(corpus, run, form, names, classes, voices):
    rows = json.loads(run(renamed(corpus, form), "--names", names, "--check", "--json").out)
    assert [row["class"] for row in rows] == classes.split()
    assert {row.get("voices") for row in rows} == {voices}


def test_names_give_the_speakers_to_leave_out(corpus, run):
    folder = renamed(corpus, "{digit}_{who}_{take}.wav")
    printed = run(folder, *SMALL, "--leave-one-speaker-out")
    assert "Found 36 clips of 3 speakers in 3 classes: 0 (12), 1 (12), 2 (12)." in printed.err
    assert "0_ann" not in printed.err
    assert "[bob]" in printed.out
    assert "'0_ann_0.wav' does not have" in run(folder, "--names", "class-take", status=1).err
    assert "needs the word class once" in run(folder, "--names", "word_take", status=1).err


def test_folders_are_divided_by_a_seed(corpus, run):
    (corpus / "manifest.csv").unlink()
    assert "a quarter of each class's clips" in run(corpus, *SMALL, "--order", "2").err
    assert "both a label and a speaker" in run(corpus, "--leave-one-speaker-out", status=1).err


def test_leaving_one_speaker_out(corpus, run):
    table = run(corpus, *SMALL, "--leave-one-speaker-out").out
    assert "of 36" in table
    assert "[v2]" in table


def test_format_1_keeps_opening_and_deciding_alike():
    classifier, front_end = load_classifier(FORMAT_1)
    assert front_end == WordFrontEnd(8000, 10, 24, 2, 35.0, 2)
    clips = [front_end.frames(synthetic_word(word, 0, 9)) for word in ("au", "ei", "oi")]
    decided = classifier.decide(clips).values()
    assert [each.choices.tolist() for each in decided] == [[0, 1, 2]] * 3
    np.testing.assert_allclose(
        [each.margins[0, 0] for each in decided], [14.8296, 0.9468, 14.8153], rtol=1e-3
    )


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("header", lambda h: str(h).replace('"format": 1', '"format": 3'), "format 3.*Upgrade"),
        ("header", lambda h: str(h).replace('"format": 1', '"format": 2'), "damaged.*held_leads"),
        ("header", lambda h: str(h).replace("8000", "1"), "front end is impossible"),
        ("header", lambda h: "[]", "not a saved classifier"),
        ("means", lambda values: values[:, 1:], "damaged.*means has shape"),
        ("variances", lambda values: -values, "out of range"),
        ("cml_alphas", lambda values: values * np.nan, "finite"),
        ("weights", lambda values: values.astype(object), "pickle"),
    ],
)
def test_a_damaged_classifier_is_refused(name, change, message):
    with np.load(FORMAT_1) as stored:
        arrays, file = dict(stored), io.BytesIO()
    np.savez(file, **arrays | {name: change(arrays[name])})
    with pytest.raises(InputError, match=message):
        load_classifier(Source("saved", file.getvalue()))


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (
            np.full(400, 0.1) * np.resize([1, -1], 400),
            "has 3 frames, and the model needs at least 8",
        ),
        (np.full(20, 0.1), "has 0 frames"),
        (np.zeros(4000), "is silent"),
        (np.full(4000, np.nan), "has samples that are not finite"),
        (np.zeros(121 * RATE), "lasts 121 s"),
    ],
)
def test_a_bad_clip_is_named(corpus, run, samples, message):
    soundfile.write(corpus / "au/1-1.wav", samples, RATE, subtype="FLOAT")
    assert f"au/1-1 {message}" in run(corpus, status=1).err.replace(".wav", "")


def test_one_class_and_an_empty_class(corpus, run):
    (corpus / "manifest.csv").unlink()
    for file in (corpus / "oi").iterdir():
        file.unlink()
    assert "'oi' holds no recordings" in run(corpus, status=1).err
    shutil.rmtree(corpus / "oi")
    shutil.rmtree(corpus / "ei")
    for take, file in enumerate(list((corpus / "au").iterdir())):  # so that names give no classes
        file.rename(file.with_stem(f"take{take}"))
    assert "Every clip is of class 'au'" in run(corpus, status=1).err


def test_saving_never_replaces_another_kind_of_file(corpus, run):
    assert (
        "files to read" in run(corpus, "--force", "--save", corpus / "manifest.csv", status=1).err
    )


def test_the_front_end_ignores_gain_and_quiet_ends_but_keeps_enough_frames():
    front_end, word = WordFrontEnd(RATE), synthetic_word("ai", 0, 0).samples
    frames = front_end.frames(Audio(word, RATE))
    np.testing.assert_allclose(front_end.frames(Audio(word / 8, RATE)), frames, atol=1e-3)
    assert len(front_end.frames(Audio(np.pad(word, RATE), RATE))) <= len(frames) + 8
    assert len(front_end.frames(Audio(np.pad(word[800:880], RATE), RATE), shortest=20)) == 20


@pytest.mark.slow
def test_both_trainers_beat_their_hmms_on_spoken_digits(shared, run, tmp_path):
    """All the test clips, and ten takes to train on."""
    table = (
        pd.read_csv(shared / "fsdd/manifest.csv").groupby(["label", "speaker", "split"]).head(10)
    )
    table["path"] = [shared / "fsdd" / path for path in table["path"]]
    table.to_csv(tmp_path / "part.csv", index=False)
    printed = run(tmp_path / "part.csv", "--json").out
    base, *trained = (each["error"] for each in json.loads(printed))
    assert max(trained) < base
    assert min(trained) <= 0.01


@pytest.mark.slow
def test_three_digits_take_their_own_and_refuse_audiobooks_and_most_others(shared, run, tmp_path):
    table = pd.read_csv(shared / "fsdd/manifest.csv")
    table["path"] = [shared / "fsdd" / path for path in table["path"]]
    words = table[table["label"] < 3].groupby(["label", "speaker", "split"]).head(10)
    words.to_csv(tmp_path / "part.csv", index=False)
    run(tmp_path / "part.csv", "--save", tmp_path / "saved")

    def refused(paths):
        rows = json.loads(run("--apply", tmp_path / "saved", *paths, "--json").out)
        return np.mean([row["like_no_class"] for row in rows])

    tested = table[table["split"] == "test"]
    assert refused(tested["path"][tested["label"] < 3]) < 0.05
    assert refused(tested["path"][tested["label"] >= 3]) > 0.5
    assert refused([shared / "librispeech/103"]) == 1
