"""What the page keeps across a reload, in Chromium."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from support.page import (
    await_codes,
    copied,
    drag,
    eventually,
    move_to,
    viewing,
)
from support.viewer import run_copied

CONTROLS = """() => [...document.querySelectorAll("input, output, #lamps button, #position, .zoom")]
    .map((c) => [c.id, c.value, c.checked, c.ariaPressed, c.textContent].join())"""


def test_a_reload_keeps_everything(browser, shot):
    placed = ["--env", "sky1.exr", "--set", "box:6,3,8", "--from", "0,1,0", "--plate", "plate#.exr"]
    with viewing(browser, shot, "--frames", "1-3", *placed) as page:
        fresh = page.evaluate(CONTROLS)
        page.click("#add-lamp")
        for name, value in {
            "lamp-colour": "#20c040",
            "lamp-size": "12",
            "strength": "2",
            "rotate": "40",
            "exposure": "1",
            "frame": "3",
        }.items():
            page.fill(f"#{name}", value)
        for name in "plate", "background", "sharp", "dome":
            page.uncheck(f"#{name}")
        eventually(page, lambda: page.eval_on_selector("#plan", "c => c.height") == 384)
        page.locator("#plan").scroll_into_view_if_needed()
        drag(page, "#plan", (0.7, 0.3))
        drag(page, "#map", (0.3, 0.3))
        move_to(page, "#picture", 0.3, 0.4)
        page.mouse.wheel(0, -300)
        expect(page.locator(".zoom")).to_contain_text("2.0")

        def state():
            box = page.locator("#picture").bounding_box()
            return page.evaluate(CONTROLS), box, copied(page, "#copy-command")

        def reload():
            page.reload()
            expect(page.locator("#frame-time")).to_contain_text("ms", timeout=30000)

        before = state()
        reload()
        assert state() == before

        stored = json.loads(page.evaluate("sessionStorage.viewer"))
        lamp = stored["values"]["lamps"]["all"][0]
        absurd = {"frame": 9, "rotate": 1e9, "at": [0, 1e9, 0], "exposure": "1", "dome": None}
        absurd |= {"light-sky": False, "zoom": {"scale": 2}}
        absurd |= {"lamps": {"all": [lamp | {"direction": [0, 0, 0]}], "chosen": 0}}
        page.add_init_script("sessionStorage.viewer = window.name")
        for damaged in "{", stored | {"about": "another file"}, stored | {"values": absurd}:
            text = damaged if isinstance(damaged, str) else json.dumps(damaged)
            page.evaluate("text => window.name = text", text)
            reload()
            assert page.evaluate(CONTROLS) == fresh
            expect(page.locator("#message")).to_be_hidden()


def test_a_projectors_page_keeps_its_state_and_copies_commands(browser, capture):
    view = "#projector-side .view"
    with viewing(browser, capture) as page:
        page.fill("#exposure", "1")
        page.fill("#brush-size", "20")
        page.fill("#brush-colour", "#ff0000")
        page.locator("#projector-side .screen").press("+")
        before = page.evaluate(CONTROLS), page.locator(view).bounding_box()
        page.reload()
        expect(page.locator("#frame-time")).to_contain_text("ms", timeout=30000)
        assert (page.evaluate(CONTROLS), page.locator(view).bounding_box()) == before
        assert before[1]["width"] == pytest.approx(
            np.sqrt(2) * page.locator("#camera-side .view").bounding_box()["width"], abs=1
        )
        await_codes(page, view, run_copied(copied(page, "#projector-side .copy"), "dual.png"))
