"""Painting, matching and editing light, in Chromium."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from support.images import read_exr, soft_sky, write_exr
from support.page import await_codes, await_picture, drag, drop, eventually, viewing
from support.program import lumat, picture
from support.scenes import bsdf, camera, look, shape, write_scene
from support.suns import SUN, disc
from support.viewer import pixels_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("painting")
    shiny = bsdf("roughplastic", diffuse_reflectance=0.4, alpha=0.2, distribution="ggx")
    seen = camera(look((0, 0, 5)), (64, 64), fov=25.0)
    scene = write_scene(seen, shape("sphere", shiny), depth=2, path=folder / "ball.xml")
    lumat("stage", scene, "--spp", 4, "-o", folder / "S.lmt")
    write_exr(folder / "sky.exr", 0.4 * soft_sky(64))
    write_exr(folder / "sun.exr", 0.1 * soft_sky(256) + disc(6, 2, 256))
    return folder


@pytest.fixture(autouse=True)
def files(folder, in_own_folder):
    shutil.copytree(folder, ".", dirs_exist_ok=True)


def downloaded(page, button, name):
    with page.expect_download() as download:
        page.click(button)
    return shutil.copy(download.value.path(), name)


def saved_lighting(page):
    return json.loads(Path(downloaded(page, "#save-lighting", "saved.json")).read_text())


def shows_what_it_saves(page):
    saved_lighting(page)
    await_picture(page, "#picture", "relight", "S.lmt", "--lighting", "saved.json", codes=2)
    return pixels_of(page, "#picture")


def type_value(page, slider, text):
    page.click(f"{slider} + output")
    page.keyboard.type(f"{text}\n")


def test_strokes_change_the_light_and_can_be_undone(browser):
    with viewing(browser, "S.lmt", "--env", "sky.exr") as page:
        page.uncheck("#background")
        plain = shows_what_it_saves(page)
        page.click("#painting summary")
        page.check("#tool-colour")
        page.fill("#paint-colour", "#2040ff")
        type_value(page, "#paint-amount", "100")
        with page.expect_response(lambda reply: "count=2" in reply.url):
            drag(page, "#picture", (0.2, 0.45), (0.2, 0.55))
        eventually(
            page, lambda: abs(pixels_of(page, "#picture")[32, 12] - (32, 64, 255)).max() < 40
        )
        blue = shows_what_it_saves(page)
        assert abs(blue - plain)[32, 56].max() < abs(blue - plain)[32, 12].max() / 2
        assert min(map(min, saved_lighting(page)["fill"])) >= 0

        for tool, sign in ("darken", -1), ("lighten", 1):
            page.check(f"#tool-{tool}")
            drag(page, "#picture", (0.75, 0.5))
            eventually(
                page, lambda s=sign: (s * (pixels_of(page, "#picture") - blue)[32, 48]).min() > 30
            )
            page.keyboard.press("Control+z")
            await_codes(page, "#picture", blue)
        page.click("#undo")
        await_codes(page, "#picture", plain)
        page.click("#redo")
        await_codes(page, "#picture", blue)
        page.reload()
        await_codes(page, "#picture", blue)

        page.click("#copy-command")
        expect(page.locator("#message")).to_contain_text("Save lighting")
        saved_lighting(page)
        baked = read_exr(downloaded(page, "#save-panorama", "baked.exr"))
        assert np.array_equal(baked, picture("panorama", "--lighting", "saved.json"))


def test_a_click_aims_the_highlight_and_values_can_be_typed(browser):
    with viewing(browser, "S.lmt", "--light", "0,0,1") as page:
        page.click("#painting summary")
        page.check("#tool-aim")
        drag(page, "#picture", (0.02, 0.02))
        expect(page.locator("#message")).to_contain_text("not on the subject")
        drag(page, "#picture", (42.5 / 64, 20.5 / 64))

        def brightest():
            return divmod(pixels_of(page, "#picture").sum(axis=2).argmax(), 64)

        eventually(page, lambda: abs(np.subtract(brightest(), (20, 42))).max() <= 1)
        expect(page.locator("#message")).to_be_hidden()

        page.click("#aiming summary")
        for slider, text in ("#azimuth", "-90"), ("#elevation", "45,0°"), ("#strength", "nonsense"):
            type_value(page, slider, text)
        await_picture(page, "#picture", "relight", "S.lmt", "--light", "-1,1,0", codes=3)


def test_a_reference_is_matched_and_wiped(browser):
    lumat("render", "ball.xml", "--env", "sun.exr", "--rotate", -77, "--spp", 16, "-o", "shot.exr")
    with viewing(browser, "S.lmt", "--env", "sun.exr") as page:
        page.uncheck("#background")
        page.click("#painting summary")
        page.select_option("#find", "turn")
        drop(page, "#reference-row", "shot.exr")
        expect(page.locator("#match-result")).to_contain_text("Within", timeout=60000)
        assert saved_lighting(page)["rotate"] == pytest.approx(-77, abs=1)
        turned = shows_what_it_saves(page)

        page.fill("#wipe", "25")
        overlay = pixels_of(page, "#overlay")
        assert abs(overlay - turned)[24:40, 6:16].mean() < 4
        assert overlay[:, 18:].max() == 0

        page.select_option("#find", "sky")
        page.click("#match")
        expect(page.locator("#light-lamp")).to_be_checked(timeout=60000)
        assert abs(shows_what_it_saves(page) - turned).mean() < 2

        drop(page, "#reference-row", write_exr("wide.exr", np.ones((4, 16))))
        expect(page.locator("#message")).to_contain_text("not the shape of the stage")


def test_the_panoramas_own_lamp_is_changed_on_the_map(browser):
    def place(d):
        return np.arctan2(d[0], -d[2]) / (2 * np.pi) % 1, np.arccos(d[1]) / np.pi

    with viewing(browser, "S.lmt", "--env", "sun.exr") as page:
        page.uncheck("#background")
        before = shows_what_it_saves(page)
        page.click("#grading summary")
        expect(page.locator("#env-lamps button")).to_have_count(1)
        drag(page, "#map", place(SUN), (0.5, 0.4), place((-0.6, 0, 0.8)))
        type_value(page, "#env-lamp-gain", "-1")
        page.fill("#env-lamp-tint", "#ff0000")
        type_value(page, "#env-gain", "1")
        lighting = saved_lighting(page)
        (edit,) = lighting["env_lamps"]
        assert edit["to"] == pytest.approx([-0.6, 0, 0.8], abs=0.03)
        assert (edit["gain"], edit["tint"], lighting["gain"]) == (0.5, [1, 0, 0], 2)
        assert "rotate" not in lighting
        moved = shows_what_it_saves(page)
        assert moved[32, 12, 0] > before[32, 12, 0] + 40

        page.uncheck("#env-lamp-on")
        assert shows_what_it_saves(page)[32, 12, 0] < moved[32, 12, 0] - 20
        drop(page, "#picture", "sky.exr")
        await_picture(page, "#picture", "relight", "S.lmt", "--env", "sky.exr", "--gain", 2)
