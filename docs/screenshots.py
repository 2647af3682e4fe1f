"""Rebuild the pictures of the tour and the README from the demo. Needs Chromium on the PATH.

python docs/screenshots.py [NAME...]
"""

import io
import shutil
import sys
from pathlib import Path
from urllib.parse import urlencode

from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent))

from tests.browser.conftest import serving  # noqa: E402

PATIENCE = 600_000  # milliseconds
SHOTS = {
    "adaptation": ("geometry", {}),
    "projection": ("geometry", {"lesson": "2 · One projection"}),
    "weights": ("geometry", {"lesson": "3 · One inner product"}),
    "world": ("geometry", {"lesson": "4 · Fewer errors"}),
    "supervectors": ("supervectors", {}),
    "voices": ("voices", {}),
    "every-pair": ("tables", {"table": "Every pair"}),
    "findings": ("tables", {"table": "Findings"}),
    "scores": ("scores", {}),
    "augmented": ("augmented", {}),
    "compare": ("", {}),  # last, so that its times are not those of a server that is starting
}


def picture(browser, url):
    """A new visitor's screen, once the page has finished."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(url)
        page.locator(".js-plotly-plot").first.wait_for()
        page.get_by_test_id("stProgress").wait_for(state="detached")
        page.locator("[data-test-script-state=notRunning]").wait_for()
        page.wait_for_timeout(2500)  # Plotly and KaTeX draw after the script has ended
        if page.get_by_test_id("stException").count():
            raise SystemExit(f"{url} shows an exception.")
        return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def main(names):
    chromium = shutil.which("chromium") or sys.exit("There is no chromium on the PATH.")
    (DOCS / "images").mkdir(exist_ok=True)
    with serving() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for name in names:
            page, query = SHOTS[name]
            path = DOCS / "images" / f"{name}.png"
            full = picture(browser, f"{address}/{page}?{urlencode(query)}")
            reduced = full.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
            reduced.save(path, optimize=True)
            print(f"{path.name}: {path.stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or SHOTS)
