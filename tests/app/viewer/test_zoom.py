"""Zooming and panning, in Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

from support.page import await_picture, drag, eventually, move_to, place_of, viewing


def await_view(page, scale, point, place):
    """The picture has that scale, and has that point at that place in the window."""
    whole = page.locator("#stage .screen").bounding_box()["width"]
    eventually(
        page,
        lambda: (
            page.locator("#picture").bounding_box()["width"] == pytest.approx(scale * whole, 0.01)
            and place_of(page, "#picture", *point) == pytest.approx(place, abs=2)
        ),
    )


def test_the_mouse_and_the_keys(browser, stage):
    lit = ["relight", stage, "--env", "sky.exr", "--background"]
    point, middle = (0.4, 0.45), (0.5, 0.5)
    with viewing(browser, stage, "--env", "sky.exr") as page:
        home, centre = (np.array(place_of(page, "#picture", *p)) for p in (point, middle))
        move_to(page, "#picture", *point)
        page.mouse.wheel(0, -300)
        await_view(page, 2, point, home)

        page.keyboard.down("Alt")
        page.mouse.down()
        page.mouse.move(*(home + 30))
        page.mouse.up()
        page.keyboard.up("Alt")
        await_view(page, 2, point, home + 30)
        page.mouse.down(button="middle")
        page.mouse.move(*(home - 20))
        page.mouse.up(button="middle")
        await_view(page, 2, point, home - 20)
        expect(page.locator("#rotate")).to_have_value("0")

        drag(page, "#picture", (0.35, 0.5), (0.6, 0.5))
        await_picture(page, "#picture", *lit, "--rotate", -45, codes=2)
        page.check("#light-lamp")
        page.fill("#strength", "0")
        frontal = ["relight", stage, "--light", "0.6,1.2,4"]
        drag(page, "#picture", (0.4, 0.4), middle)
        await_picture(page, "#picture", *frontal, codes=4)

        page.mouse.dblclick(*home)
        await_view(page, 1, point, home)
        page.wait_for_timeout(500)  # A single click would have moved the lamp by now.
        await_picture(page, "#picture", *frontal, codes=4)

        drag(page, "#picture", point)
        for key in "+", "+", "+", "-":
            page.keyboard.press(key)
        await_view(page, 2, middle, centre)
        drag(page, "#picture", middle)
        await_picture(page, "#picture", *frontal, codes=4)
        for _ in range(8):
            page.keyboard.press("ArrowLeft")
        await_view(page, 2, (0, 0.5), (0, centre[1]))
        page.keyboard.press("0")
        await_view(page, 1, point, home)


def test_two_fingers_pinch_and_one_drags(browser, stage):
    with viewing(browser, stage, "--env", "sky.exr") as page:
        screen = page.context.new_cdp_session(page)

        def touch(kind, *places):
            points = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(places)]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

        x, y = place_of(page, "#picture", 0.4, 0.45)
        touch("Start", (x - 30, y))
        touch("Start", (x - 30, y), (x + 30, y))
        touch("Move", (x - 70, y + 10), (x + 110, y + 10))
        touch("End")
        await_view(page, 3, (0.4, 0.45), (x + 20, y + 10))
        expect(page.locator("#rotate")).to_have_value("0")

        touch("Start", place_of(page, "#picture", 0.4, 0.5))
        touch("Move", place_of(page, "#picture", 0.5, 0.5))
        touch("End")
        eventually(page, lambda: float(page.input_value("#rotate")) == pytest.approx(-18, abs=0.3))
