"""The page that lumat export --to web writes, in Chromium."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from support import reliefs
from support.exported import (
    after,
    folder_bytes,
    settled,
    slide,
    static_host,
    under_lamp,
    under_panorama,
    visiting,
)
from support.images import from_srgb, psnr, soft_sky, write_exr
from support.page import drag, eventually, move_to, place_of
from support.photographed import AS_SHOT, read_lights, read_photograph, under
from support.program import data, lumat, picture, refusal
from support.quality import GAINS, SHIFTS, assert_matches
from support.scenes import ball, bsdf, camera, floor, write_scene
from support.suns import disc
from support.suns import sunny as sunny_sky
from support.viewer import pixels_of

LIGHTS = reliefs.spiral(9, 30)


def export(*flags, size=(56, 40), photographs=None):
    photographs = reliefs.shade(LIGHTS, size) if photographs is None else photographs
    lumat("import", reliefs.write_set(photographs, LIGHTS), "-o", "S.lmt")
    return lumat("export", "S.lmt", "--to", "web", *flags, "-o", "page").stderr


@pytest.mark.long
def test_the_icons_page_is_smaller_than_its_photographs_and_gives_them_back(browser):
    paths, directions = read_lights(data("rti/icon/dirs.lp"))
    lumat("import", data("rti/icon"), *AS_SHOT, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "web", "-o", "page")
    assert folder_bytes("page") < 1.6e6 < sum(path.stat().st_size for path in paths)
    with visiting(browser, "page") as page:
        pairs = zip(directions[::6], paths[::6], strict=True)
        scores = [psnr(under_lamp(page, light), read_photograph(path)) for light, path in pairs]
    assert np.mean(scores) >= 35


@pytest.mark.parametrize("space", ["rec709", "acescg"])
def test_the_plain_product_under_panoramas_and_lamps(browser, space):
    shiny = bsdf("roughplastic", diffuse_reflectance=(0.7, 0.3, 0.1), alpha=0.1)
    scene = write_scene(camera(size=(300, 60), fov=100.0), ball(shiny))
    lumat("stage", scene, "--lights", 42, "--spp", 4, "--colour-space", space, "-o", "S.lmt")
    sunny = 0.1 * soft_sky(256)
    sunny[40, 100] = [4000, 3000, 1500]
    skies = "--env", write_exr("soft.exr", 0.3 * soft_sky(64)), "--env", write_exr("sun.exr", sunny)
    lumat("export", "S.lmt", "--to", "web", *skies, "--rotate", 30, "--dome-only", "-o", "page")

    def assert_shows(shown, *flags, faults=SHIFTS):
        truth = picture("relight", "S.lmt", *flags, "--dome-only", "--colour-space", "rec709")
        pair = shown[:, 110:190], np.clip(truth[:, 110:190, :3], 0, 1)
        assert_matches(*pair, 36, energy_within=0.02, faults=faults)
        assert psnr(shown, np.clip(truth[..., :3], 0, 1)) > 34

    with visiting(browser, "page") as page:
        assert_shows(from_srgb(settled(page) / 255), *skies[:2], "--rotate", 30, "--background")
        after(page, lambda: page.uncheck("#background"))
        assert_shows(under_panorama(page, "sun"), *skies[2:], "--rotate", 30)
        turned = after(page, lambda: drag(page, "#picture", (0.6, 0.5), (0.35, 0.5)))
        assert_shows(turned, *skies[2:], "--rotate", 75)
        page.reload()
        expect(page.locator("#panoramas")).to_have_value("sun")
        expect(page.locator("#copy-command")).to_be_hidden()
        after(page, lambda: page.check("#light-lamp"))
        after(page, lambda: page.mouse.click(*place_of(page, "#map", 0.5, 0.25)))
        slide(page, "#lamp-size", 50)
        assert_shows(slide(page, "#strength", 1), "--light", "0,1,1,2,2,2,50")


def test_a_glint_far_above_white_leaves_its_neighbours_alone(browser):
    photographs = reliefs.shade(LIGHTS)
    photographs[3, 11, 19] = 300
    export(photographs=photographs)
    with visiting(browser, "page") as page:
        for light in 3, 4:
            assert psnr(under_lamp(page, LIGHTS[light]), np.minimum(photographs[light], 1)) > 34


def test_a_large_stage_loads_only_what_is_in_view(browser):
    y, x = np.indices((300, 2100))
    photographs = reliefs.shade(LIGHTS, (2100, 300)) * (1 + 0.3 * ((x + y) % 2))[..., None]
    export(photographs=photographs.astype(np.float32))
    with static_host("page") as (address, sent), visiting(browser, address) as page:
        assert settled(page).shape == (75, 525, 3)
        assert len(sent) == 1 + 3
        whole = under_lamp(page, LIGHTS[2])
        assert psnr(whole, photographs[2].reshape(75, 4, 525, 4, 3).mean((1, 3))) > 36
        move_to(page, "#picture", 0.7, 0.5)
        before = len(sent)
        page.mouse.wheel(0, -900)
        expect(page.locator("#detail")).to_be_visible()

        def shows_every_pixel():
            """The overlay's place in the window says which of them."""
            box, frame = (page.locator(name).bounding_box() for name in ("#detail", "#picture"))
            left = round((box["x"] - frame["x"]) / frame["width"] * 2100)
            shown = from_srgb(pixels_of(page, "#detail") / 255)
            truth = photographs[2][:, left : left + shown.shape[1]]
            top = (300 - len(shown)) // 2
            return psnr(shown, truth[top : top + len(shown)]) > 35

        eventually(page, shows_every_pixel)
        assert 2 <= len(sent) - before <= 4 < len(list(Path("page").glob("*/tile-0-*"))) / 4
        page.keyboard.press("0")
        expect(page.locator("#detail")).to_be_hidden()


def test_a_finger_moves_the_lamp_on_a_phone(browser):
    export()
    with visiting(browser, "page", viewport={"width": 390, "height": 760}, has_touch=True) as page:
        assert page.locator("#picture").bounding_box()["width"] == 390
        middle = after(page, lambda: page.touchscreen.tap(*place_of(page, "#picture", 0.5, 0.5)))
        assert psnr(middle, under("S.lmt", [0, 0, 1], "--dome-only")) > 35
        after(page, lambda: page.check("#show-normals"))
        assert abs(settled(page) / 127.5 - 1 - reliefs.shaded_surface()[0]).mean() < 0.03


def test_the_users_words_stay_text(browser):
    title, credit = "</script><script>alert(1)</script> \\ größe", '<!-- "A" & <img src=x>\nCC BY'
    name = "<b onclick=x>'sky"
    export("--title", title, "--credit", credit, "--env", write_exr(f"{name}.exr", soft_sky(16)))
    with visiting(browser, "page") as page:
        texts = [page.text_content(place) for place in ("#file-name", "#credit", "#panoramas")]
        assert texts == [title, credit, name]
        assert page.title().startswith(title)
    bad = "export", "S.lmt", "--to", "web", "-o", "other"
    assert "title is not UTF-8" in refusal(*bad, "--title", os.fsdecode(b"\xff"))
    assert "needs --to nuke" in refusal(*bad, "--turntable", 4, status=2)


def test_a_missing_tile_is_named(browser):
    export()
    Path("page/lumat-data/tile-0-0.js").unlink()
    with browser.new_page() as page:
        page.goto(Path("page/index.html").resolve().as_uri())
        expect(page.locator("#message")).to_contain_text("tile-0-0.js is missing")


def test_an_older_page_is_replaced_whole_and_nothing_else_is_lost():
    export("--env", write_exr("sky.exr", soft_sky(16)), size=(300, 20))
    Path("page/lumat-data/notes.js").write_text("mine")
    assert export() == ""
    assert sorted(os.listdir("page/lumat-data")) == ["notes.js", "tile-0-0.js"]
    edited = Path("page/index.html").read_text() + "<p>Mine</p>"
    Path("page/index.html").write_text(edited)
    assert "kept as page/index.kept-1.html" in export()
    assert Path("page/index.kept-1.html").read_text() == edited

    damaged = bytearray(Path("S.lmt").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    Path("S.lmt").write_bytes(damaged)
    for folder in "page", "new":
        assert "checksum" in refusal("export", "S.lmt", "--to", "web", "-o", folder)


def test_a_stage_may_have_thousands_of_lights(browser):
    scene = write_scene(camera(size=(32, 24)), floor(), ball())
    lumat("stage", scene, "--lights", 2562, "--spp", 4, "--dome-only", "-o", "S.lmt")
    sky = "--env", write_exr("sky.exr", 0.05 * soft_sky() + disc(22))
    lumat("export", "S.lmt", "--to", "web", *sky, "-o", "page")
    with visiting(browser, "page") as page:
        shown = after(page, lambda: page.uncheck("#background"))
    assert_matches(shown, picture("relight", "S.lmt", *sky)[..., :3], 36, 0.02)


@pytest.mark.parametrize("space", ["rec709", "acescg"])
def test_a_traced_stage_brings_its_fine_dome(browser, space):
    paint = bsdf("roughplastic", diffuse_reflectance=(0.7, 0.3, 0.1), alpha=0.3)
    scene = write_scene(camera(size=(160, 64), fov=60.0), floor(), ball(paint))
    lumat("stage", scene, "--spp", 16, "--colour-space", space, "-o", "S.lmt")
    window = "--env", write_exr("window.exr", 0.05 * soft_sky() + disc(22))
    sun = "--env", sunny_sky()
    lumat("export", "S.lmt", "--to", "web", *window, *sun, "--rotate", 30, "-o", "page")

    def assert_shows(shown, decibels, *lighting, **faults):
        truth, plain = (
            picture("relight", "S.lmt", *lighting, *flags, "--colour-space", "rec709")[..., :3]
            for flags in ((), ("--dome-only",))
        )
        assert_matches(
            shown, np.clip(truth, 0, 1), decibels, 0.02, wrong={"plain": plain}, **faults
        )

    with visiting(browser, "page") as page:
        assert_shows(after(page, lambda: page.uncheck("#background")), 38, *window, "--rotate", 30)
        assert_shows(under_panorama(page, "sunny"), 27, *sun, "--rotate", 30, faults=GAINS)


def test_chrome_shows_the_panorama(browser):
    scene = write_scene(camera(size=(64, 48)), ball(bsdf("conductor")))
    sky = "--env", write_exr("sky.exr", 0.25 * soft_sky(128))
    lumat("stage", scene, "--spp", 16, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "web", *sky, "-o", "page")
    with visiting(browser, "page") as page:
        shown = after(page, lambda: page.uncheck("#background"))
    assert_matches(shown, picture("render", scene, *sky, "--spp", 64)[..., :3], 37, 0.02)


def test_the_address_keeps_the_lamp_and_the_view(browser):
    export()
    with static_host("page") as (address, _), visiting(browser, address) as page:
        for unwanted in "#frame-time", "#dome", "#file-facts", "#scale-bar", "#measure":
            expect(page.locator(unwanted)).to_be_hidden()
        start = settled(page)
        after(page, lambda: drag(page, "#picture", (0.5, 0.5), (0.6, 0.7)))
        moved = settled(page).astype(int)
        move_to(page, "#picture", 0.7, 0.4)
        page.mouse.wheel(0, -400)
        expect(page).to_have_url(re.compile("#.*lamps=.*zoom="))
        box = page.locator("#picture").bounding_box()
        with visiting(browser, address, page.url[page.url.index("#") :]) as other:
            assert abs(settled(other) - moved).max() <= 1 < abs(start - moved).mean()
            assert other.locator("#picture").bounding_box() == pytest.approx(box, abs=0.1)
        with visiting(browser, address, '#lamps={"all":[1]}&zoom=[&exposure="<b>"') as other:
            assert np.array_equal(settled(other), start)


def test_a_known_width_gives_a_scale_bar_and_a_ruler(browser):
    lumat(
        "import",
        reliefs.write_set(reliefs.shade(LIGHTS), LIGHTS),
        "--width",
        112,
        "--crop",
        "0,0,28,20",
        "-o",
        "S.lmt",
    )
    lumat("export", "S.lmt", "--to", "web", "-o", "page")
    with visiting(browser, "page") as page:

        def millimetres_across():
            bar, picture = page.locator("#scale-bar"), page.locator("#picture").bounding_box()
            shown = min(picture["width"], picture["height"] * 28 / 20)
            return float(bar.inner_text().split()[0]) * shown / bar.bounding_box()["width"]

        assert millimetres_across() == pytest.approx(56, rel=0.01)
        before = settled(page)
        page.check("#measure")
        drag(page, "#picture", (0.25, 0.5), (0.75, 0.5))
        assert float(page.locator("#ruler text").text_content().split()[0]) == pytest.approx(
            28, abs=0.2
        )
        assert np.array_equal(settled(page), before)
        page.mouse.wheel(0, -700)
        expect(page.locator(".zoom")).to_be_visible()
        assert millimetres_across() == pytest.approx(56, rel=0.01)
