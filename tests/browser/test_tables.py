import re

from playwright.sync_api import expect


def click_cell(page, row, column):
    """By its two axis labels, as a visitor finds it."""
    boxes = []
    for ticks, name in ((".xtick", column), (".ytick", row)):
        label = page.locator(ticks).filter(has_text=re.compile(f"^{name}$"), visible=True)
        while not (box := label.bounding_box()):  # it was replaced by a newer drawing
            pass
        boxes.append(box)
    x, y = boxes[0]["x"] + boxes[0]["width"] / 2, boxes[1]["y"] + boxes[1]["height"] / 2
    page.mouse.move(x + 45, y + 10, steps=3)  # off centre: the whole cell is the target
    expect(page.locator(".hovertext")).to_contain_text(f"Add {row}/{column}/{column}")
    page.mouse.click(x + 45, y + 10)


def test_choosing_cells_of_the_heat_map_adds_their_systems(server, browser_page):
    browser_page.goto(f"{server}/tables?table=Every+pair&norm=none")
    expect(browser_page.locator(".heatmap-label", has_text=".").filter(visible=True)).to_have_count(
        42
    )
    for count, (row, column) in enumerate((("glds", "fa"), ("q", "oblique")), 1):
        browser_page.wait_for_selector("[data-test-script-state=notRunning]")
        click_cell(browser_page, row, column)
        expect(browser_page).to_have_url(re.compile(f"system={row}%2F{column}%2F{column}"))
        # The URL changes before the map is redrawn, and a click on the old drawing is lost.
        expect(browser_page.locator(".layer-above .shapelayer path")).to_have_count(count)
    browser_page.get_by_role("link", name="Compare systems").click()
    for name in ("gm/nap/nap", "glds/fa/fa,norm=none", "q/oblique/oblique,norm=none"):
        expect(browser_page.locator(".legendtext", has_text=name)).to_be_visible()
