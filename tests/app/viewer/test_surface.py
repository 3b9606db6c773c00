"""The viewer on a stage of photographs."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from support import reliefs
from support.exported import after, settled, under_lamp
from support.images import from_srgb, psnr, read_exr, soft_sky, write_exr
from support.page import await_codes, await_picture, copied, eventually, viewing
from support.photographed import degrees_between, under
from support.program import lumat
from support.viewer import lighting_in, pixels_of, run_copied

LIGHTS = reliefs.spiral(20, 35)


@pytest.fixture
def plaque():
    lumat("import", reliefs.write_set(1.5 * reliefs.shade(LIGHTS), LIGHTS), "-o", "S.lmt")
    return "S.lmt"


def test_it_opens_as_one_of_the_photographs(browser, plaque):
    with viewing(browser, plaque) as page:
        shown = from_srgb(settled(page) / 255)
        assert max(psnr(shown, photograph) for photograph in 1.5 * reliefs.shade(LIGHTS)) > 45
        expect(page.locator("#outside")).to_be_hidden()
    with viewing(browser, plaque, "--env", write_exr("sky.exr", soft_sky(16))) as page:
        expect(page.locator("#light-sky")).to_be_checked()


def test_a_lamp_is_predicted_or_blended_and_is_marked_outside_the_dome(browser, plaque):
    with viewing(browser, plaque) as page:
        shown = under_lamp(page, [0.3, -0.2, 0.9])
        assert psnr(shown, under(plaque, [0.3, -0.2, 0.9])) > 45
        after(page, lambda: page.uncheck("#sharp"))
        command = copied(page, "#copy-command")
        assert "--dome-only" in command
        await_codes(page, "#picture", run_copied(command, "relit.png"))
        under_lamp(page, [1, 0, 0.05])
        expect(page.locator("#outside")).to_contain_text("° outside the dome")


def test_normals_and_specular_enhancement(browser, plaque):
    lumat("export", plaque, "--to", "normals", "-o", "out")
    with viewing(browser, plaque) as page:
        page.check("#show-normals")
        await_codes(page, "#picture", np.array(Image.open("out/normals.png"), int))
        expect(page.locator("#save-exr")).to_be_disabled()
        with page.expect_download() as download:
            page.click("#save-png")
        assert np.array_equal(np.array(Image.open(download.value.path()))[..., :3], settled(page))

        page.check("#show-specular")
        page.fill("#own-colour", "0")
        under_lamp(page, [0.5, 0.3, 0.81])
        half = np.array([0.5, 0.3, 1.81])
        cosines = np.cos(np.radians(degrees_between(read_exr("out/normals.exr"), half)))
        gloss = np.dstack([0.7 * 255 * np.exp(75 * (cosines - 1))] * 3)
        await_codes(page, "#picture", gloss, codes=8)
        page.check("#show-picture")
        await_picture(page, "#picture", "relight", plaque, "--light", "0.5,0.3,0.81", codes=3)


def test_the_raking_sweep_circles_at_the_domes_rim(browser, plaque):
    lamps = []
    with viewing(browser, plaque) as page:
        page.on("request", lambda asked: lamps.extend(lighting_in(asked.url).get("lamps", [])))
        first = pixels_of(page, "#picture")
        page.check("#sweep")

        def directions():
            return np.array([lamp["direction"] for lamp in lamps], float).reshape(-1, 3)

        eventually(page, lambda: len({tuple(d) for d in directions()[:, :2] > 0}) >= 3)
        expect(page.locator("#outside")).to_be_hidden()
        assert directions()[:, 2].max() < 0.85
        assert not np.array_equal(pixels_of(page, "#picture"), first)
