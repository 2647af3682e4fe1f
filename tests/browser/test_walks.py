"""Long walks from the front page, in an order that a seed chooses."""

import random
import shutil
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError, expect

from tests.browser.acting import choose, follow, press, row, save, settled
from tests.browser.uploads import upload
from tests.pages.saved_work import contents, score_list

CHIPS = "[class*=st-key-remove-]:not(.st-key-remove-undone) button:visible"
# The choices, and the systems and their error rates in the table.
SHOWN = """() => [...document.querySelectorAll(
    "[role=combobox], [id^=glide-cell-0-], [id^=glide-cell-1-]"
)].map((each) => each.value || each.textContent)"""


class Walk:
    def __init__(self, page, seed, home):
        self.page, self.random, self.home = page, random.Random(seed), home
        self.studies = {}

    def on(self, title):
        here = self.page.get_by_role("heading", name=title, level=1).count()
        return self.page if here else follow(self.page, title)

    def shown(self):
        rows = settled(self.page).locator(CHIPS).count()
        expect(self.page.locator("[id^=glide-cell-1-]")).to_have_count(rows)
        return settled(self.page).url, self.page.evaluate(SHOWN)

    def shows(self, expected):
        """A table tells of its cells a moment after it has drawn them."""
        url, shown = expected
        same = f"(shown) => JSON.stringify(({SHOWN})()) == JSON.stringify(shown)"
        with suppress(TimeoutError):  # the comparison below says more
            settled(self.page).wait_for_function(same, arg=shown, polling=100, timeout=10_000)
        assert (self.page.url, self.page.evaluate(SHOWN)) == (url, shown)

    def add(self):
        choose(self.on("Compare systems"), "Comparison", self.random.choice(["fisher", "glds"]))
        if self.page.get_by_role("button", name="Add").is_enabled():
            press(self.page, "Add")

    def add_list(self):
        upload(self.on("Data and models"), "Score lists", ("mine", score_list(0)))
        press(self.page, "Add the lists")

    def remove_and_go_back(self):
        chips = self.on("Compare systems").locator(CHIPS)
        before, count = self.shown(), chips.count()
        chips.nth(self.random.randrange(count)).click()
        expect(chips).to_have_count(count - 1)
        settled(self.page).mouse.down(click_count=2)  # the rest of a double click, on the next chip
        self.page.mouse.up(click_count=2)
        expect(settled(self.page).locator(CHIPS)).to_have_count(count - 1)
        settled(self.page).go_back()
        self.shows(before)

    def filter_and_go_back_and_forward(self):
        self.on("Compare systems")
        before = self.shown()
        cost = self.random.choice([c for c in ("voxsrc", "sre10") if c not in self.page.url])
        choose(press(self.page, "Trials and detection cost"), "Detection cost", cost)
        self.page.keyboard.press("Escape")
        after = self.shown()
        self.page.go_back()
        self.shows(before)
        self.page.go_forward()
        self.shows(after)
        assert after != before

    def change_page_and_go_back(self):
        self.on("Compare systems")
        before = self.shown()
        follow(self.page, self.random.choice(["Scores", "Geometry"]))
        assert self.page.url.partition("?")[2] == before[0].partition("?")[2]
        self.page.go_back()
        self.shows(before)

    def change_workspace(self):
        if "workspace=small" in self.on("Data and models").url:
            press(press(self.page, "Open", "tab"), "Back to the first workspace")
            press(self.page, "Score lists", "tab")
        else:
            row(self.page, "small", "Workspace").get_by_role("button", name="Open").click()

    def save(self):
        title = f"study-{len(self.studies)}"
        expect(save(self.page, title).get_by_text(f"Study: {title}")).to_be_visible()
        self.studies[title] = contents(self.home / "studies" / title)

    def reload(self):
        self.on("Compare systems")
        before = self.shown()
        self.page.reload()
        self.shows(before)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_long_walk(fresh_server, browser_page, trained, tmp_path, seed):
    walk = Walk(browser_page, seed, tmp_path / "home")
    shutil.copytree(trained.folder, walk.home / "workspaces" / "small")
    steps = [walk.add, walk.add_list, walk.remove_and_go_back, walk.change_page_and_go_back]
    steps += [walk.filter_and_go_back_and_forward, walk.save, *[walk.change_workspace] * 2]
    walk.random.shuffle(steps := [*steps, walk.reload, walk.save])
    with fresh_server() as address:
        browser_page.goto(address)
        for step in steps:
            print(step.__name__)
            settled(browser_page)
            step()
            expect(settled(browser_page).get_by_test_id("stAlertContentError")).to_have_count(0)
            assert {f.name: contents(f) for f in walk.home.glob("studies/*")} == walk.studies
