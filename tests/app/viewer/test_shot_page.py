"""The page's lamps, plate, frames and command, in Chromium."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.page import await_codes, await_picture, copied, drag, drop, viewing
from support.program import lumat
from support.viewer import run_copied


def test_lamps_are_added_chosen_and_removed(browser, stage):
    orange, blue = "--light=1,0,1,2,0.4317,0", "--light=-1,0,1,0,0,1,20"
    with viewing(browser, stage) as page:
        expect(page.locator("#remove-lamp")).to_be_disabled()
        page.click("#add-lamp")
        expect(page.locator("#light-both")).to_be_checked()
        page.check("#light-lamp")
        page.fill("#lamp-colour", "#0000ff")
        page.fill("#lamp-size", "20")
        drag(page, "#map", (0.625, 0.5))
        page.get_by_label("Lamp 1").click()
        expect(page.locator("#lamp-size")).to_have_value("0")
        page.fill("#lamp-colour", "#ff8000")
        page.fill("#strength", "1")
        drag(page, "#map", (0.375, 0.5))
        await_picture(page, "#picture", "relight", stage, orange, blue, codes=4)
        page.click("#remove-lamp")
        await_picture(page, "#picture", "relight", stage, blue, codes=4)
        for _ in range(7):
            page.dispatch_event("#add-lamp", "click")
        expect(page.locator("#lamps button")).to_have_count(8)
        expect(page.locator("#add-lamp")).to_be_disabled()
        expect(page.locator("#timeline")).to_be_hidden()


def test_the_copied_command_gives_what_the_page_shows(browser, shot):
    plate = "<b>it's $a plate.exr"
    with viewing(browser, shot, "--frames", "1-4", "--env", "sky#.exr") as page:
        page.fill("#frame", "4")
        expect(page.locator("#message")).to_contain_text("frame 4: S.0004.lmt", timeout=30000)
        expect(page.locator("#picture")).to_have_class("stale")
        page.fill("#frame", "2")
        expect(page.locator("#message")).to_be_hidden(timeout=30000)
        page.click("#add-lamp")
        page.fill("#lamp-colour", "#4080ff")
        page.fill("#rotate", "-50")
        page.fill("#exposure", "-0.7")
        command = copied(page, "#copy-command")
        await_codes(page, "#picture", run_copied(command, "relit.0002.png"))

        drop(page, "#plate-name", "plate3.exr", plate)
        expect(page.locator("#plate-name")).to_have_text(plate, timeout=30000)
        expect(page.locator("#panorama-name")).to_have_text("sky#.exr")
        page.fill("#frame", "3")
        expect(page.locator("#command")).to_be_hidden()
        command = copied(page, "#copy-command")
        expect(page.locator("#command p")).to_contain_text(f"{plate} came from this page")
        Path("plate3.exr").rename(plate)
        await_codes(page, "#picture", run_copied(command, "relit.0003.png"))

        with page.expect_download() as download:
            page.click("#save-png")
        assert download.value.suggested_filename == "S.0003.png"


def test_a_lighting_is_saved_and_opened_again(browser, stage):
    start = ["--env", "sky.exr", "--light", "1,2,3,2,1,0.5,10", "--rotate", 40, "--background"]
    with viewing(browser, stage, *start) as page:
        await_picture(page, "#picture", "relight", stage, *start)
        page.fill("#rotate", "-100")
        page.click("#add-lamp")
        with page.expect_download() as download:
            page.click("#save-lighting")
        download.value.save_as("lighting.json")
        await_picture(page, "#picture", "relight", stage, "--lighting", "lighting.json")
    with viewing(browser, stage, "--env", "sky.exr") as page:
        drop(page, "body", "lighting.json")
        await_picture(page, "#picture", "relight", stage, "--lighting", "lighting.json")
        expect(page.locator("#lamps button")).to_have_count(2)


def test_a_lamps_colour_is_rec709_on_any_stage(browser, stage):
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "--colour-space=acescg", "-o", "A.lmt")
    with viewing(browser, "A.lmt") as page:
        page.check("#light-lamp")
        page.fill("#strength", "0")
        page.fill("#lamp-colour", "#ff0000")
        with page.expect_download() as download:
            page.click("#save-lighting")
        (red,) = json.loads(Path(download.value.path()).read_text())["lamps"]
    assert red["irradiance"] == pytest.approx([0.6131, 0.0702, 0.0206], abs=1e-4)
