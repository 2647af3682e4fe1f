from pathlib import Path

from playwright.sync_api import expect


def saved(page, button):
    with page.expect_download() as saving:
        page.get_by_role("button", name=button).click()
    return Path(saving.value.path()).read_text(encoding="utf-8")


def test_the_verdict_is_in_sight_and_everything_downloads(server, browser_page):
    browser_page.goto(f"{server}/scores?cost=voxsrc")
    expect(browser_page.get_by_role("status").filter(has_text="95% interval")).to_be_in_viewport()
    expect(browser_page.locator(".legendtext", has_text="30 errors")).to_be_visible()
    browser_page.get_by_role("button", name="Export").click()
    assert "(voxsrc)" in saved(browser_page, "LaTeX")

    browser_page.keyboard.press("Escape")
    browser_page.get_by_role("tab", name="Export").click()
    assert "--cost=voxsrc" in saved(browser_page, "Report (HTML)")
    assert saved(browser_page, "Scores (CSV)").startswith('"enroll","test"')


def test_figures_save_and_exports_name_their_condition(server, browser_page):
    page = browser_page
    page.goto(f"{server}/scores?condition=sex+%3D+f")
    page.get_by_role("button", name="Export").click()
    assert "Only the trials with sex = f" in saved(page, "Markdown")
    page.keyboard.press("Escape")
    page.locator(".js-plotly-plot").hover()
    assert "False-alarm rate" in saved(page, "Download plot")
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Search")).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV")).to_be_hidden()
