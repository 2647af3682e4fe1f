"""What a visitor waits for on the demo, and what ten at once cost. Needs Chromium on the PATH.

python -m benchmarks.dashboard

A time runs from the action to the page's last change, so it includes the browser's drawing.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.parse import urlencode

import psutil
from playwright.sync_api import expect, sync_playwright

from ipdf_core.paper.findings import TABLE_1
from ipdf_core.scoring.system import System
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common.shell import PAGES
from tests.browser.conftest import as_owner, serving

_WATCH = """new MutationObserver(changes => {
        const body = document.querySelector("[data-testid=stMainBlockContainer]");
        if (changes.some(c => body?.contains(c.target))) window.changed = performance.now();
    }).observe(document, {subtree: true, childList: true, characterData: true})"""
_QUIET = """() => performance.now() - window.changed > 1000
    && document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-testid=stProgress]")"""
_TITLES = {name: title for name, title, _ in PAGES}

# For each page: a control's role, its name, and what to choose in it.
CONTROLS = {
    "compare": [("button", "Add", None), ("combobox", "Condition", "sex = f")],
    "scores": [("tab", "Threshold", None), ("slider", "Threshold", None)],
    "supervectors": [
        ("combobox", "Compensation", "jfa"),
        ("combobox", "Comparison", "kl"),
        ("combobox", "Colour by", "session"),
        *(("combobox", "View", view) for view in ("LDA", "U", "t-SNE")),
    ],
    "voices": [("combobox", "Second: utterance", "1089-134691-0008")],
    "speakers": [("radio", "Cluster", None), ("slider", "Speakers drawn", None)],
    "geometry": [
        ("slider", "Frames of speech", None),
        ("tab", "One projection", None),
        ("slider", "Direction of U", None),
        ("tab", "Fewer errors", None),
        ("slider", "Nuisance strength", None),
    ],
    "augmented": [("slider", "α for the left mean", None)],
    "tables": [("tab", tab, None) for tab in ("Findings", "Every pair", "Table 1", "Every pair")],
}


def visitor(browser):
    page = as_owner(browser.new_context(viewport={"width": 1366, "height": 768})).new_page()
    page.set_default_timeout(90_000)
    page.add_init_script(_WATCH)
    return page


def settle(page):
    page.wait_for_function(_QUIET, polling=200)
    assert not page.get_by_test_id("stException").count()


def waited(page, role, name, choice):
    control = page.get_by_role(role, name=name).first
    if choice:
        control.scroll_into_view_if_needed()  # scrolling closes an open list
        page.wait_for_timeout(300)
        control.click()
        control.fill(choice)
        control = page.get_by_role("option", name=choice).first
        control.wait_for()
    page.evaluate(
        """() => { for (const kind of ["pointerup", "keydown"]) addEventListener(kind,
            () => { window.acted = window.changed = performance.now() }, true) }"""
    )
    control.press("ArrowRight") if role == "slider" else control.click()
    settle(page)
    return page.evaluate("window.changed - window.acted") / 1000


def one_visitor(browser, pages):
    launched = perf_counter()
    with serving() as address:
        print(f"The server starts in {perf_counter() - launched:.2f} s")
        page, started = visitor(browser), perf_counter()
        page.goto(address)
        page.locator(".js-plotly-plot .scatterlayer .trace").first.wait_for()
        print(f"First DET curves on a fresh server: {perf_counter() - started:.2f} s")
        for name, controls in pages.items():
            settle(page)
            print(f"{_TITLES[name]}: opens in {waited(page, 'link', _TITLES[name], None):.2f} s")
            for role, label, choice in controls:
                print(f"  {label} {choice or ''}: {waited(page, role, label, choice):.2f} s")
        page.context.close()


def ten_visitors(browser):
    """Each asks for a system of their own, and then they all tour the pages together."""
    demo, names = Workspace.open(), list(TABLE_1)[1:11]
    with serving() as address:
        pages = [visitor(browser) for _ in names]
        for page, name in zip(pages, names, strict=True):
            page.goto(f"{address}/?{urlencode({'system': name})}", wait_until="commit")
        for name in [*list(_TITLES)[1:], "compare"]:
            for page in pages:
                page.get_by_test_id("stSidebarNav").get_by_role("link", name=_TITLES[name]).click()
            for page in pages:
                expect(page.get_by_role("heading", name=_TITLES[name], level=1)).to_be_visible()
                settle(page)
        for page, name in zip(pages, names, strict=True):
            expect(page.locator(".legendtext")).to_have_text([name, "EER", "minDCF"])
            shown = float(page.get_by_test_id("glide-cell-1-0").text_content())
            assert abs(shown - 100 * demo.run(System(name)).curve.eer) < 0.006
        (server,) = (p for p in psutil.Process().children() if "app" in p.cmdline())
        peak = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0])
        print(f"Ten visitors each see their own system's EER; peak {peak * 1024 / 1e9:.2f} GB")


if __name__ == "__main__":
    with sync_playwright() as playwright, TemporaryDirectory() as home:
        os.environ["IPDF_HOME"] = home
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print("With an empty cache")
        one_visitor(chromium, CONTROLS)
        print("After a restart")
        one_visitor(chromium, {"tables": CONTROLS["tables"]})
        shutil.rmtree(Path(home, "cache"))
        ten_visitors(chromium)
