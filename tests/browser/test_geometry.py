from playwright.sync_api import expect

from tests.browser.acting import press, settled


def test_nap_meets_fa_and_the_link_restores_it_in_three_dimensions(server, browser_page):
    browser_page.goto(f"{server}/geometry?own=0.45")
    press(browser_page, "One projection", "tab")
    expect(browser_page.get_by_text("and they meet")).to_be_in_viewport()
    browser_page.get_by_role("slider").nth(1).press("ArrowRight")
    expect(browser_page.get_by_text("Here they coincide")).to_be_visible()

    settled(browser_page).get_by_text("3-D").click()
    expect(browser_page.get_by_text("nearest point in their plane")).to_be_visible()
    browser_page.reload()
    expect(browser_page.get_by_text("Here they coincide")).to_be_visible()
    expect(browser_page.locator(".gl-container canvas")).to_have_count(2)


def test_the_scene_of_fewer_errors_is_wide_on_a_laptop_and_low_on_a_phone(server, browser_page):
    browser_page.goto(f"{server}/geometry?space=3-D&lesson=4+·+Fewer+errors")
    scene = browser_page.locator(".gl-container canvas")
    expect(scene).to_have_count(1)
    assert scene.bounding_box()["width"] > 550
    browser_page.set_viewport_size({"width": 390, "height": 800})
    browser_page.wait_for_function(
        "document.querySelector('.gl-container canvas')?.clientHeight < 240"
    )
