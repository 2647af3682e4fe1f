"""The paper's three points in five clicks, from a first visit."""

from playwright.sync_api import expect

from tests.browser.acting import choose, follow, press, settled


def test_three_points_in_five_clicks(fresh_server, browser_page):
    page, name = browser_page, "power/nap/nap,a=0.25,b=0.75"
    with fresh_server() as address:
        page.goto(address)
        expect(page.get_by_text("compensation takes it from 26.0%")).to_be_visible()
        expect(follow(page, "One family").get_by_text("geometric mean has 18.13")).to_be_visible()
        box = settled(page).locator(".st-key-family .nsewdrag").bounding_box()
        page.mouse.click(box["x"] + 0.27 * box["width"], box["y"] + 0.27 * box["height"])
        expect(page.locator(".legendtext", has_text=name)).to_be_visible()
        press(page, "Add to Compare systems")
        press(follow(page, "Compare systems"), "Compute cost", "tab")
        expect(page.get_by_text("cannot tell q/jfa/fa from gm/nap/nap")).to_be_visible()
        expect(page.locator(".st-key-compute-cost .legendtext", has_text=name)).to_be_visible()


def test_a_choice_of_the_next_system_redraws_no_plot_and_is_in_the_address(server, browser_page):
    page = browser_page
    page.goto(f"{server}/?workspace=:channels")
    page.locator(".legendtext").first.wait_for()
    frames = []
    page.evaluate("window.plot = document.querySelector('.js-plotly-plot')")
    settled(page).expose_function("stale", frames.append)
    page.evaluate("""new MutationObserver(() => plot.closest('[data-stale=true]') && stale(1))
        .observe(document, {subtree: true, attributes: true})""")
    assert "comparison=fisher" in choose(page, "Comparison", "fisher").url
    assert not frames
    expect(press(page, "Add").locator(".legendtext", has_text="fisher/fa/fa")).to_be_visible()
