import re
import shutil

from playwright.sync_api import expect

from ipdf_core.augmented.classifier_file import load_classifier
from tests.browser.acting import press, settled
from tests.synthetic_clips import write_corpus


def test_a_visitor_trains_on_a_zip_saves_and_labels_a_new_clip(server, browser_page, tmp_path):
    (tmp_path / "words").mkdir()
    corpus = write_corpus(tmp_path / "words")
    (corpus / "manifest.csv").unlink()
    archive = shutil.make_archive(tmp_path / "words", "zip", tmp_path, "words")
    page = browser_page
    page.goto(f"{server}/augmented?example=Labelled+clips&states=1&gaussians=1")
    expect(page.get_by_text("Synthetic words in noise. Trained on")).to_be_visible()

    expect(page.locator("input[type=file]")).to_have_count(3)  # they appear in any order
    settled(page).locator("input[type=file]").first.set_input_files(archive)
    expect(page.get_by_text("Synthetic words in noise. Trained on")).to_have_count(0)
    expect(page.get_by_text("Found 36 clips in 3 classes")).to_be_visible()
    press(page, "Train and test")
    expect(page.get_by_text("Trained on 27 clips and tested on 9")).to_be_visible()
    with settled(page).expect_download() as download:
        page.get_by_role("button", name="Save the classifier").click()
    assert load_classifier(download.value.path())[0].classes == ("au", "ei", "oi")

    page.reload()
    expect(page.get_by_text("Trained on 27 clips and tested on 9")).to_be_visible()
    expect(page.locator("input[type=file]")).to_have_count(3)
    settled(page).locator("input[type=file]").nth(1).set_input_files(corpus / "au" / "0-0.wav")
    expect(page.locator("td").get_by_text(re.compile(r"^au \(\d\d%\)$"))).to_have_count(3)
