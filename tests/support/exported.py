"""Opens an exported page, with no lumat running."""

import http.server
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from support.images import from_srgb
from support.page import place_of
from support.viewer import pixels_of


def folder_bytes(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())


@contextmanager
def static_host(folder):
    """Gives the address, and a list that gets the size of each file that is sent."""
    sent = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_header(self, name, value):
            if name == "Content-Length":
                sent.append(int(value))
            super().send_header(name, value)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Handler, directory=folder)
    ) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{host.server_port}/", sent
        finally:
            host.shutdown()


@contextmanager
def visiting(browser, place, fragment="", **options):
    """`place` is an address, or a folder whose index.html is opened as a double click would."""
    base = place if str(place).startswith("http") else Path(place).resolve().as_uri() + "/"
    with browser.new_context(**{"viewport": {"width": 1100, "height": 800}, **options}) as tabs:
        page, errors, addresses = tabs.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda asked: addresses.append(asked.url))
        page.goto(base + "index.html" + fragment)
        expect(page.locator("#frame-time")).to_contain_text("ms", timeout=120000)
        yield page
        assert errors == []
        assert [a for a in addresses if not a.startswith((base, "data:", "blob:"))] == []


def settled(page, selector="#picture"):
    """The codes, once no new frame has come for a few of the screen's."""
    page.evaluate(
        """async () => {
            const time = document.querySelector("#frame-time");
            let quiet = 0;
            const watch = new MutationObserver(() => (quiet = 0));
            watch.observe(time, { childList: true });
            while (quiet++ < 4) await new Promise(requestAnimationFrame);
            watch.disconnect();
        }"""
    )
    return pixels_of(page, selector)


def after(page, action):
    """The linear picture that an action leads to."""
    page.eval_on_selector("#frame-time", "time => (time.textContent = '')")
    action()
    expect(page.locator("#frame-time")).to_contain_text("ms", timeout=120000)
    return from_srgb(settled(page) / 255)


def under_lamp(page, direction):
    """Puts the lamp there on the map of a dome that is all in front."""
    x, y, z = direction
    gain = 0.47 * np.arctan2(np.hypot(x, y), z) / (np.pi / 2) / np.hypot(x, y)
    place = 0.5 + gain * x / 2, 0.5 - gain * y
    return after(page, lambda: page.mouse.click(*place_of(page, "#map", *place)))


def slide(page, selector, value):
    return after(page, lambda: page.locator(selector).fill(str(value)))


def under_panorama(page, name):
    return after(page, lambda: page.select_option("#panoramas", name))
