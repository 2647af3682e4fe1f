"""What a visitor waits for beside a bare Streamlit page, and what ten at once cost. Needs Chromium.

python -m benchmarks.dashboard [WORKSPACE]

A time runs from the action to the page's last change, so it includes the browser's drawing. Each
server starts with an empty cache. With a workspace, its first row of Table 1 is timed too.
"""

import os
import shutil
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.parse import urlencode

import pandas as pd
import psutil
from playwright.sync_api import expect, sync_playwright

from ipdf_core.paper.findings import TABLE_1
from ipdf_core.scoring.system import System
from ipdf_core.workspace.workspace import Workspace
from pages.widgets.common.shell import PAGES
from tests.browser.conftest import as_owner, free_port, running, serving

_WATCH = """new MutationObserver(changes => {
        const body = document.querySelector("[data-testid=stMainBlockContainer]");
        if (changes.some(c => body?.contains(c.target))) window.changed = performance.now();
    }).observe(document, {subtree: true, childList: true, characterData: true})"""
_QUIET = """() => performance.now() - window.changed > 1500
    && document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-testid=stProgress]")"""
_A_ROW = """() => document.querySelector("[role=tab]")?.textContent == "Table 1"
    && [...document.querySelectorAll("[data-testid^=glide-cell-1-]")].some(c => +c.textContent)"""
_TITLES = {name: title for name, title, _ in PAGES}

_BARE = [sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("bare_page.py")]
_BARE += ["--server.headless=1", "--server.address=127.0.0.1", "--browser.gatherUsageStats=0"]
_ROUNDS = 3


@contextmanager
def fresh(start):
    with TemporaryDirectory() as os.environ["IPDF_HOME"], start() as address:
        yield address


def bare():
    port = free_port()
    return running([*_BARE, f"--server.port={port}"], port)


def visitor(browser):
    page = as_owner(browser.new_context(viewport={"width": 1366, "height": 768})).new_page()
    page.set_default_timeout(90_000)
    page.add_init_script(_WATCH)
    return page


def settle(page):
    page.wait_for_function(_QUIET, polling=200)
    assert not page.get_by_test_id("stException").count()


def waited(page, control):
    mark = "() => { window.acted = window.changed = performance.now() }"
    page.evaluate(f"addEventListener('pointerup', {mark}, true)")
    control.click()
    settle(page)
    return page.evaluate("window.changed - window.acted") / 1000


def link(page, title):
    return page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)


def one_visit(browser, start, titles):
    """Seconds, by what was waited for."""
    launched = perf_counter()
    with fresh(start) as address, visitor(browser) as page:
        listening = perf_counter() - launched
        page.goto(address)
        page.locator(".js-plotly-plot").first.wait_for()
        settle(page)
        waits = {"First curves": listening + page.evaluate("window.changed") / 1000}
        waits["Add"] = waited(page, page.get_by_role("button", name="Add", exact=True))
        waits |= {title: waited(page, link(page, title)) for title in titles}
        if titles:
            waited(page, link(page, _TITLES["tables"]))
            waits["The heat map"] = waited(page, page.get_by_role("tab", name="Every pair"))
    return waits


def beside_bare(browser):
    sides = (bare, []), (serving, [*_TITLES.values()][1:])
    rounds = [[one_visit(browser, *side) for side in sides] for _ in range(_ROUNDS)]
    theirs, ours = (pd.DataFrame(side).median() for side in zip(*rounds, strict=True))
    for name, seconds in ours.items():
        least = theirs.get(name, theirs["Add"])
        print(f"{name}: {seconds:.2f} s, {seconds / least:.1f} times the bare page's {least:.2f} s")


def first_row(browser, workspace):
    with fresh(partial(serving, workspace)) as address, visitor(browser) as page:
        page.goto(address)
        page.locator(".js-plotly-plot").first.wait_for()
        settle(page)
        link(page, _TITLES["tables"]).click()
        started = perf_counter()
        page.wait_for_function(_A_ROW, polling=50)
        first = perf_counter() - started
        settle(page)
        print(f"Table 1: a first row in {first:.1f} s, and all in {perf_counter() - started:.0f} s")


def ten_visitors(browser):
    """Each asks for a system of their own, and then they all tour the pages together."""
    demo, names = Workspace.open(":channels"), list(TABLE_1)[1:11]
    with fresh(serving) as address:
        pages = [visitor(browser) for _ in names]
        for page, name in zip(pages, names, strict=True):
            query = urlencode({"workspace": ":channels", "system": name})
            page.goto(f"{address}/?{query}", wait_until="commit")
        for name in [*list(_TITLES)[1:], "compare"]:
            for page in pages:
                link(page, _TITLES[name]).click()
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
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        beside_bare(chromium)
        for folder in sys.argv[1:]:
            first_row(chromium, Path(folder).resolve())
        ten_visitors(chromium)
