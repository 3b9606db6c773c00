"""Works the viewer's page as a user would."""

import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from support.images import read_exr
from support.program import lumat
from support.viewer import pixels_of, serving


@contextmanager
def viewing(browser, *args):
    with (
        serving(*args) as port,
        browser.new_context(viewport={"width": 1100, "height": 800}) as tabs,
    ):
        page, errors, addresses = tabs.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda asked: addresses.append(asked.url))
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator("#frame-time")).to_contain_text("ms", timeout=30000)
        expect(page.locator("#refining")).to_be_hidden(timeout=30000)
        yield page
        assert errors == []
        assert all(address.startswith(f"http://127.0.0.1:{port}/") for address in addresses)


def eventually(page, holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)


def await_picture(page, selector, *command, codes=1):
    """It is shown over black, so alpha is dropped."""
    lumat(*command, "-o", "expected.exr")
    linear = np.clip(read_exr("expected.exr")[..., :3], 0, 1)
    expected = np.round(
        255 * np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    )
    await_codes(page, selector, expected, codes)


def await_codes(page, selector, expected, codes=1):
    assert expected.max() > 30
    eventually(
        page,
        lambda: (
            (shown := pixels_of(page, selector)).shape == expected.shape
            and abs(shown - expected).max() <= codes
        ),
    )


def place_of(page, selector, across, down):
    """Where that point of a canvas's picture is in the window."""
    box = page.locator(selector).bounding_box()
    width, height = page.eval_on_selector(selector, "c => [c.width, c.height]")
    scale = min(box["width"] / width, box["height"] / height)
    return (
        box["x"] + box["width"] / 2 + (across - 0.5) * width * scale,
        box["y"] + box["height"] / 2 + (down - 0.5) * height * scale,
    )


def move_to(page, selector, across, down):
    page.mouse.move(*place_of(page, selector, across, down))


def drag(page, selector, *points):
    move_to(page, selector, *points[0])
    page.mouse.down()
    for point in points[1:]:
        move_to(page, selector, *point)
    page.mouse.up()


def drop(page, selector, path, name=None):
    files = page.evaluate_handle(
        """([bytes, name]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            return files;
        }""",
        [list(Path(path).read_bytes()), name or path],
    )
    page.dispatch_event(selector, "drop", {"dataTransfer": files})


def copied(page, button):
    """The command that the button puts on the clipboard."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click(button)
    expect(page.locator("#command")).to_be_visible(timeout=30000)
    expect(page.locator("#command p")).to_contain_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    assert page.locator("#command code").text_content() == command
    return command
