from playwright.sync_api import expect

from pages.widgets.common.shell import PAGES
from tests.browser.acting import follow


def expect_result(page, title):
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()
    result = page.locator(".js-plotly-plot, [data-testid=stDataFrame], [data-testid=stMetric]")
    expect(result.first).to_be_visible()
    expect(
        page.locator("[data-testid=stException], [data-testid=stAlertContentError]")
    ).to_have_count(0)
    expect(page.get_by_text("Page not found")).to_have_count(0)


def test_a_deep_link_works_as_the_first_request_and_the_menu_reaches_every_page(
    fresh_server, browser_page
):
    page = browser_page
    with fresh_server() as address:
        page.goto(f"{address}/geometry?space=3-D")
        expect_result(page, "Geometry")
        for _, title, _ in PAGES:
            expect_result(follow(page, title), title)
        page.goto(f"{address}/compare?system=gm/none/none")  # the front page's own name
        expect(page.locator(".legendtext").first).to_have_text("gm/none/none")


def test_a_control_that_two_pages_share_shows_its_value_on_the_second(server, browser_page):
    page = browser_page
    page.goto(f"{server}/tables?workspace=:channels&measure=DCF+×100")
    page.get_by_role("tab", name="Findings").wait_for()
    follow(page, "One family")
    expect(page.get_by_role("radio", name="Mixed channels")).to_be_checked()
    expect(page.get_by_role("combobox", name="Measure in figures")).to_have_value("DCF ×100")
