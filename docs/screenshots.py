"""Retake the pictures of the tour and the README. Needs Chromium on the PATH.

python docs/screenshots.py

One visitor takes the tour's steps in order, so each picture is what its reader would see. The demos
hold no audio, so step 6 uploads two recordings from IPDF_REFERENCE_DATA.
"""

import io
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent))

from tests.browser.acting import follow, press, settled  # noqa: E402
from tests.browser.conftest import as_owner, serving, visitors_context  # noqa: E402

SPEECH = ("1089/134686/1089-134686-0000.opus", "1089/134691/1089-134691-0025.opus")


def tour(page):
    """Yields a picture's name whenever the page shows it."""
    yield "compare"
    press(page, "Compute cost", "tab")
    yield "cost"
    follow(page, "One family")
    yield "family"
    follow(page, "Geometry")
    yield "adaptation"
    lessons = {"projection": "One projection", "weights": "One inner", "world": "Fewer errors"}
    for name, tab in lessons.items():
        press(page, tab, "tab")
        yield name
    follow(page, "Supervectors")
    yield "supervectors"
    follow(page, "What breaks it?")
    yield "breaks"
    follow(page, "Two voices")
    yield "voices"
    page.set_viewport_size({"width": 1366, "height": 1030})
    through_a_telephone(page)
    yield "channel"
    page.set_viewport_size({"width": 1366, "height": 768})
    press(follow(page, "Paper's tables"), "Every pair", "tab")
    yield "every-pair"
    press(page, "Findings", "tab")
    yield "findings"
    follow(page, "Scores")
    yield "scores"
    follow(page, "Augmented models")
    yield "augmented"


def through_a_telephone(page):
    folder = Path(os.environ["IPDF_REFERENCE_DATA"], "librispeech")
    for side, name in enumerate(SPEECH):
        settled(page).get_by_role("radio", name="Upload").nth(side).click()
        settled(page).locator("input[type=file]").nth(side).set_input_files(folder / name)
        page.get_by_role("button", name=Path(name).name).wait_for()
    settled(page).get_by_role("combobox", name="Simulated channel").nth(1).click()
    page.get_by_role("option", name="telephone").click()
    page.get_by_text("The channel moves the score").wait_for()


def save(page, path):
    page.locator(".js-plotly-plot").first.wait_for()
    settled(page).mouse.move(1100, 5)
    page.wait_for_timeout(1500)  # for KaTeX's fonts, and for tooltips to go
    if page.get_by_test_id("stAlertContentError").count():
        raise SystemExit(f"{page.url} shows an error.")
    full = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    full.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)
    print(f"{path.name}: {path.stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    chromium = shutil.which("chromium") or sys.exit("There is no chromium on the PATH.")
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ["IPDF_HOME"] = home  # for a first visit
        browser = playwright.chromium.launch(executable_path=chromium)
        with serving() as address:
            visitor = as_owner(visitors_context(browser)).new_page()
            visitor.goto(address)
            for name in tour(visitor):
                save(visitor, DOCS / "images" / f"{name}.png")
