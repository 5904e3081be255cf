"""The K-tree lab in a real JupyterLab."""

import re

import browser
import pytest
from browser import assert_redraws, choose, expect, says
from optional import need


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    need("playwright")
    need(program="chromium")
    folder = tmp_path_factory.mktemp("course")
    with browser.chromium() as page, browser.kring_lab(folder) as address:

        def open_cell(code):
            browser.open_cell(page, address, folder, code)
            return page, browser.player(page)

        yield open_cell


def test_sites_and_links_fail_by_click_and_key(opened):
    page, player = opened("kring.ktree_lab()")
    player.get_by_label("site 2", exact=True).click()
    says(page, "Cut off: sites 6, 10 and 14")
    player.get_by_label("link 1–9", exact=True).click()
    says(page, "site 2; link 1–9")
    player.get_by_label("site 17", exact=True).focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    says(page, "links 1–5 and 1–9")
    page.get_by_role("button", name="Undo my last click").click()
    says(page, "site 2; link 1–9")
    choose(page, "stage", "1: the trees")
    says(page, "Stage 1.*site 2; link 1–9")
    for name in ("N", "K", "faults", "seed"):
        assert_redraws(page, lambda name=name: browser.slider(page, name).press("ArrowRight"))


def test_requests_faults_and_repair(opened):
    page, player = opened("kring.ktree_lab(protocol='ktree')")
    says(page, "Time")
    lab, load = (page.locator(name).last.bounding_box() for name in (".kring-lab", ".noUi-target"))
    assert load["x"] + load["width"] <= lab["x"] + lab["width"]
    readout = page.locator(".kring-steps .widget-readout")
    readout.click()
    page.keyboard.type("7")
    expect(readout).to_have_text("0.5")
    for name in ("N", "K", "seed", "load"):
        assert_redraws(page, lambda name=name: browser.slider(page, name).press("ArrowRight"))
    player.get_by_label("Frame", exact=True).press("Home")
    player.get_by_label("site 14", exact=True).click()
    says(page, "14 wants to enter")
    choose(page, "click to", "lose a token")
    player.get_by_label("site 3", exact=True).click()
    says(page, "root 3 loses a token")
    expect(player.locator("svg")).to_contain_text("Not recovered")
    page.get_by_label("repair", exact=True).check()
    expect(player.locator("svg")).to_contain_text(re.compile(r"Recovered in \d"))
    says(page, "root 3 loses a token")
