import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect


def settled(page):
    page.wait_for_selector("[data-test-script-state=notRunning]")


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


def test_selected_points_open_in_two_voices(server, browser_page):
    page = browser_page
    page.goto(f"{server}/voices")  # so that there is an earlier choice to replace
    earlier = shown_pair(page)
    page.get_by_role("link", name="Supervectors").click()
    expect(page.get_by_text("All axes")).to_have_count(2)
    settled(page)
    point = page.locator(".st-key-after-compensation .scatterlayer .point").last
    point.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    point.click(force=True)
    expect(page.get_by_text("Nearest to")).to_be_visible()
    button = page.get_by_role("button", name="in Two voices")
    label = button.inner_text()
    button.click()
    pair = shown_pair(page)
    assert pair != earlier
    assert label.startswith("Open {} and {} ".format(*pair))


def test_a_worst_trial_opens_in_two_voices(server, browser_page):
    page = browser_page
    page.goto(f"{server}/scores")
    page.get_by_role("tab", name="Worst trials").click()
    expect(page.get_by_text("Select a row to open it")).to_be_visible()
    settled(page)
    grid = page.get_by_role("tabpanel").get_by_test_id("stDataFrame")
    cells = [grid.get_by_test_id(f"glide-cell-{column}-0").text_content() for column in (1, 2)]
    grid.click(position={"x": 16, "y": 52})
    assert shown_pair(page) == cells


def test_an_upload_is_drawn_and_scored_by_the_demo(server, browser_page, manifest):
    page = browser_page
    page.goto(f"{server}/voices")
    shown_pair(page)
    page.get_by_role("radio", name="Upload").first.click()
    page.locator("input[type=file]").set_input_files(manifest.parent / "s12-0.wav")
    expect(page.get_by_text("s12-0.wav has only")).to_be_visible()
    expect(page.locator(".st-key-First-sound .heatmaplayer image")).to_be_visible()
    expect(page.locator("audio")).to_have_count(1)
    expect(page.get_by_text("The workspace's labels")).to_have_count(0)


def test_who_is_speaking_opens_with_results(server, browser_page):
    browser_page.goto(f"{server}/speakers")
    expect(browser_page.get_by_text("Strangers rejected")).to_be_in_viewport()
    browser_page.get_by_role("radio", name="Cluster").click()
    expect(browser_page.locator(".legendtext", has_text="Merging stops")).to_be_in_viewport()
