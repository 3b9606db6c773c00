"""The page, in Chromium, against the pictures of the commands."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from support.images import write_exr, write_png
from support.page import await_picture, drag, drop, eventually, move_to, viewing
from support.program import lumat, picture
from support.viewer import lighting_in, pixels_of


def test_dropping_turning_and_saving(browser, stage):
    lit = ["relight", stage, "--env", "sky.exr", "--background"]
    with viewing(browser, stage) as page:
        drop(page, "#picture", "sky.exr")
        await_picture(page, "#picture", *lit)
        drag(page, "#picture", (0.25, 0.5), (0.5, 0.4), (0.75, 0.5))
        await_picture(page, "#picture", *lit, "--rotate", -90, codes=2)
        drag(page, "#map", (0.6, 0.5), (0.1, 0.5))
        await_picture(page, "#picture", *lit, "--rotate", 90, codes=2)

        with_dome = page.locator("#map").screenshot()
        page.uncheck("#dome")
        eventually(page, lambda: page.locator("#map").screenshot() != with_dome)

        page.fill("#rotate", "30")
        page.fill("#exposure", "1")
        page.uncheck("#background")
        for kind in "exr", "png":
            with page.expect_download() as download:
                page.click(f"#save-{kind}")
            assert download.value.suggested_filename == f"S.{kind}"
            lumat(*lit[:-1], "--rotate", 30, "--exposure", 1, "-o", f"S.{kind}")
            assert Path(download.value.path()).read_bytes() == Path(f"S.{kind}").read_bytes()
        opaque = np.array(Image.open("S.png"), dtype=int)[16, 24]
        eventually(page, lambda: abs(pixels_of(page, "#picture")[16, 24] - opaque[:3]).max() <= 1)


def test_a_lamp_and_a_changing_file(browser, stage):
    with viewing(browser, stage, "--env", "sky.exr") as page:
        shutil.copy("red.exr", "sky.exr")
        await_picture(page, "#picture", "relight", stage, "--env", "red.exr", "--background")
        page.check("#light-lamp")
        page.fill("#strength", "0")
        drag(page, "#map", (0.5, 0.5), (0.375, 0.5))
        await_picture(page, "#picture", "relight", stage, "--light", "1,0,1", codes=4)
        drag(page, "#picture", (0.5, 0.5))
        await_picture(page, "#picture", "relight", stage, "--light", "0.6,1.2,4", codes=4)


def test_the_subject_moves_on_the_floor_plan(browser, stage):
    placed = ["--env", "sky.exr", "--set", "box:6,3,8", "--from", "0,1,0"]
    with viewing(browser, stage, *placed) as page:
        eventually(page, lambda: page.eval_on_selector("#plan", "c => c.height") == 384)
        drag(page, "#plan", (0.5, 0.5), (0.75, 0.125))
        await_picture(
            page, "#picture", "relight", stage, *placed, "--at", "1.5,1,-3", "--background", codes=5
        )


def test_a_bad_upload_shows_its_cause_and_names_stay_text(browser, stage):
    name = "<img src=x onerror=alert(1)> $é'\"&#"
    shutil.copy(stage, f"{name}.lmt")
    with viewing(browser, f"{name}.lmt") as page:
        drop(page, "#map", "scene.xml", f"{name}.exr")
        expect(page.locator("#message")).to_contain_text(f"{name}.exr: not an EXR")
        expect(page.locator("#file-name")).to_have_text(f"{name}.lmt")
        drop(page, "#map", "red.exr", f"{name}.exr")
        expect(page.locator("#panorama-name")).to_have_text(f"{name}.exr")
        expect(page.locator("#message")).to_be_hidden()
        assert page.locator("img").count() == 0
        await_picture(page, "#picture", "relight", stage, "--env", "red.exr", "--background")


def test_a_slow_frame_does_not_queue(browser, stage):
    with viewing(browser, stage, "--env", "sky.exr") as page:
        held = []
        page.route("**/frame?*", lambda route: held.append(route))
        for degrees in range(10, 101, 10):
            page.fill("#rotate", str(degrees))
        assert len(held) == 1
        held[0].continue_()
        eventually(page, lambda: len(held) == 2)
        assert lighting_in(held[1].request.url)["rotate"] == 100


def let_frames_take(page, milliseconds):
    """By the page's clock, which it goes by from the next frame on."""
    page.evaluate("step => { let now = 0; performance.now = () => (now += step); }", milliseconds)
    page.fill("#rotate", "30")
    await_picture(
        page, "#picture", "relight", "S.lmt", "--env", "sky.exr", "--rotate", 30, "--background"
    )
    expect(page.locator("#refining")).to_be_hidden(timeout=30000)


def test_a_drag_shows_finished_frames_if_they_are_quick(browser, stage):
    with viewing(browser, stage, "--env", "sky.exr") as page:
        let_frames_take(page, 1)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        drag(page, "#picture", (0.25, 0.5), (0.5, 0.4), (0.75, 0.5))
        lit = "--env", "sky.exr", "--rotate", -60, "--background"
        await_picture(page, "#picture", "relight", stage, *lit, codes=2)
        frames = [url for url in asked if "/frame?" in url]
        assert frames
        assert all("moving=off" in url for url in frames)


def test_a_drag_does_not_wait_for_a_slow_exact_frame(browser, stage):
    with viewing(browser, stage, "--env", "sky.exr") as page:
        let_frames_take(page, 1000)
        held = []
        page.route(
            lambda url: "/frame?" in url and "moving" not in url, lambda route: held.append(route)
        )
        page.check("#light-lamp")
        eventually(page, lambda: held)
        expect(page.locator("#refining")).to_be_visible()
        before = pixels_of(page, "#picture")
        page.fill("#strength", "0")
        eventually(page, lambda: not np.array_equal(pixels_of(page, "#picture"), before))

        page.unroute_all()
        page.fill("#lamp-size", "30")
        drag(page, "#map", (0.375, 0.5))
        lamp = ["relight", stage, "--light", "1,0,1,1,1,1,30"]
        await_picture(page, "#picture", *lamp, codes=4)
        expect(page.locator("#refining")).to_be_hidden(timeout=30000)
        page.uncheck("#sharp")
        await_picture(page, "#picture", *lamp, "--dome-only", codes=4)


def test_a_stage_without_its_scene_offers_no_sharpness(browser, stage):
    lumat("compress", stage, "--dome-only", "-o", "plain.lmt")
    with viewing(browser, "plain.lmt") as page:
        expect(page.locator("#sharp")).to_be_hidden()


def test_each_view_of_a_projector_answers_the_other(browser, capture):
    camera, projector = "#camera-side .view", "#projector-side .view"
    with viewing(browser, capture) as page:
        await_picture(page, camera, "relight", capture)
        await_picture(page, projector, "dual", capture)

        drag(page, projector, (0.3, 0.5), (0.7, 0.6))
        painted = pixels_of(page, "#projector-side .pattern")
        assert 0 < (painted > 128).mean() < 0.2
        await_picture(
            page, camera, "relight", capture, "--pattern", write_png("painted.png", painted)
        )

        drop(page, camera, write_exr("half.exr", np.array([[2.0, 0.0]])))
        await_picture(page, projector, "dual", capture, "--pattern", "half.exr")

        for view, other, command, size, (x, y) in [
            (camera, "#projector-side", "dual", (24, 32), (14, 11)),
            (projector, "#camera-side", "relight", (16, 20), (10, 8)),
        ]:
            move_to(page, view, (x + 0.5) / size[1], (y + 0.5) / size[0])
            expect(page.locator(f"{other} .probed")).to_contain_text(f"pixel {x},{y}")
            impulse = np.zeros(size)
            impulse[y, x] = 1
            line = picture(command, capture, "--pattern", write_exr("one.exr", impulse)).max(axis=2)
            assert pixels_of(page, f"{other} .probe").max(axis=2).flat[line.argmax()] == 255
