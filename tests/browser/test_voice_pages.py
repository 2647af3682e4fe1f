import re
from urllib.parse import parse_qs, urlparse

import numpy as np
import pandas as pd
import soundfile
from playwright.sync_api import expect

from benchmarks.conversations import conversation
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.lessons.samples import first_pair
from ipdf_core.workspace.locations import DEMO
from ipdf_core.workspace.workspace import Workspace
from tests.browser.acting import follow, press, settled
from tests.browser.conftest import FLAGS, visitors_context


def speech(shared, count):
    return sorted((shared / "librispeech").rglob("*.opus"))[:count]


def shown_pair(page):
    """Checks that Two voices shows the pair in its URL, and returns it."""
    expect(page.get_by_text("not forensic evidence")).to_have_count(1)
    settled(page)
    query = parse_qs(urlparse(page.url).query)
    pair = query["enroll"] + query["test"]
    for side, name in zip(("First", "Second"), pair, strict=True):
        expect(page.get_by_role("combobox", name=f"{side}: utterance")).to_have_value(
            re.compile(f"^{name} ")
        )
    return pair


def test_selected_points_open_in_two_voices_and_back_finds_them(server, browser_page):
    page = browser_page
    page.goto(f"{server}/supervectors?speakers=4&view=U")
    expect(page.get_by_text("All axes")).to_have_count(1)
    expect(page.get_by_text("No variance is left")).to_be_visible()  # along U, once it is removed
    settled(page)
    point = page.locator(".st-key-before-compensation .scatterlayer .point").last
    point.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    point.click(force=True)
    traces = page.locator(".scatterlayer .trace")
    expect(traces).to_have_count(2 * (4 + 1))  # the speakers, and a ring in each picture
    link = page.get_by_role("link", name="in Two voices")
    settled(page)
    label, before = link.inner_text(), page.url
    link.click()
    assert "Open {} and {} ".format(*shown_pair(page)) in label
    page.go_back()
    expect(link).to_have_text(label, use_inner_text=True)
    expect(traces).to_have_count(2 * (4 + 1))
    assert page.url == before


def test_a_worst_trial_opens_in_two_voices(server, browser_page):
    page = browser_page
    page.goto(f"{server}/scores?system=gm/nap/nap")
    press(page, "Worst trials", "tab")
    expect(page.get_by_text("Select a row to open it")).to_be_visible()
    settled(page)
    grid = page.get_by_role("tabpanel").get_by_test_id("stDataFrame")
    cells = [grid.get_by_test_id(f"glide-cell-{column}-0").text_content() for column in (1, 2)]
    grid.click(position={"x": 16, "y": 52})
    assert shown_pair(page) == cells


def test_enrolled_speakers_and_their_names_are_kept(server, browser_page, shared):
    page, files = browser_page, speech(shared, 4)
    page.goto(f"{server}/speakers?known_from=upload")
    settled(page).locator("input[type=file]").first.set_input_files(files[:3])
    grid = page.get_by_test_id("stDataFrame")
    expect(grid.get_by_test_id("glide-cell-1-2")).to_be_attached()
    settled(page)
    grid.click(position={"x": grid.bounding_box()["width"] - 60, "y": 52})
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill("Corrected")
    page.keyboard.press("Enter")
    name = grid.get_by_test_id("glide-cell-1-0")
    expect(name).to_have_text("Corrected")
    settled(page).locator("input[type=file]").first.set_input_files(files[3])
    expect(page.get_by_role("button", name="Remove all 4")).to_be_visible()
    press(page, "Cluster", "radio")
    expect(page.get_by_text("Purity")).to_be_visible()
    press(page, "Identify", "radio")
    expect(name).to_have_text("Corrected")

    chip = page.get_by_role("button", name=files[1].name)
    settled(page)
    chip.click()
    expect(chip).to_have_count(0)
    settled(page)
    page.mouse.down(click_count=2)  # the rest of a double click, now on the next file
    page.mouse.up(click_count=2)
    page.reload()
    expect(page.get_by_role("button", name="Remove all 3")).to_be_visible()
    expect(name).to_have_text("Corrected")


def test_a_click_on_a_turn_plays_it(server, browser_page, shared, tmp_path):
    table = read_corpus(shared / "librispeech/manifest.csv").table.query("split != 'train'")
    audio, _, enrolment = conversation(table, np.random.default_rng(2), 2, turns=4)
    files = {"talk": audio, **dict(zip(("ann", "bob"), enrolment.values(), strict=True))}
    for name, each in files.items():
        soundfile.write(tmp_path / f"{name}.wav", each.samples, each.rate)
    page = browser_page
    page.goto(f"{server}/speakers?task=Turns&known_from=upload&who_from=upload")
    boxes = settled(page).get_by_test_id("stColumn").locator("input[type=file]")
    boxes.nth(0).set_input_files(tmp_path / "talk.wav")
    expect(page.get_by_role("button", name="talk.wav")).to_be_visible()
    settled(page)
    boxes.nth(1).set_input_files([tmp_path / "ann.wav", tmp_path / "bob.wav"])
    bars = page.locator(".st-key-timeline .bars .point")
    expect(bars.nth(2)).to_be_attached()
    settled(page)
    bars.last.hover(force=True)
    bars.last.click(force=True)
    page.wait_for_function(
        "(a => a && !a.paused && a.currentTime > 5)(document.querySelector('audio'))"
    )


def test_real_speech_at_the_microphone_is_recognised(server, browser, chromium, shared, tmp_path):
    utterances = Workspace.open(DEMO).utterances
    enrolled = utterances.iloc[first_pair(utterances)[0]]
    clips = pd.read_csv(shared / "librispeech" / "manifest.csv", dtype=str)
    others = clips[(clips["speaker"] == enrolled.speaker) & (clips["session"] != enrolled.session)]
    samples, rate = soundfile.read(shared / "librispeech" / others["path"].iloc[0])
    soundfile.write(tmp_path / "speech.wav", samples, rate)
    flags = [
        *FLAGS,
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={tmp_path / 'speech.wav'}",
    ]
    with browser.browser_type.launch(executable_path=chromium, args=flags) as listening:
        page = visitors_context(listening).new_page()
        page.goto(f"{server}/voices?enroll={enrolled.id}&test_from=microphone")
        settled(page).get_by_role("button", name="Record", exact=True).click()
        expect(page.get_by_test_id("stAudioInputWaveformTimeCode")).to_have_text(
            re.compile("00:[1-5]")  # ten seconds or more
        )
        page.get_by_role("button", name="Stop recording").click()
        verdict = page.get_by_text("as likely from one speaker as from two")
        expect(verdict).to_be_visible()
        ratio = page.get_by_test_id("stMetricValue").first
        before = ratio.inner_text()
        assert float(before) > 1
        follow(page, "Geometry").go_back()
        expect(ratio).to_have_text(before)
        page.reload()
        expect(ratio).to_have_text(before)
        expect(page.locator(".st-key-Second-sound .heatmaplayer image")).to_be_visible()
