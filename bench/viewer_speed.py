"""Frames a second in Chromium, on the compressed head, while the panorama turns without pause."""

import shutil
import subprocess
from itertools import pairwise

from playwright.sync_api import sync_playwright

from harness import DATA, PROGRAM, compressed_head, row, table

SECONDS = 6
COUNT_FRAMES = """async (seconds) => {
    const pen = document.querySelector("#picture").getContext("2d");
    const slider = document.querySelector("#rotate"), times = [];
    const turn = () => {
        slider.value = (times.length * 3.7) % 360 - 180;
        slider.dispatchEvent(new Event("input"));
    };
    pen.putImageData = (...args) => {
        CanvasRenderingContext2D.prototype.putImageData.apply(pen, args);
        times.push(performance.now());
        turn();
    };
    turn();
    await new Promise((done) => setTimeout(done, 1000 * (seconds + 1)));
    delete pen.putImageData;
    return times.filter((time) => time > times[0] + 1000);
}"""

panorama = DATA / "panoramas/st_fagans_interior_1k.hdr"
command = [PROGRAM, "view", compressed_head(), "--env", panorama, "--no-open", "--quiet"]
table("Viewer, 1024x1024", "Frames a second", "Slowest frame")
with (
    subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server,
    sync_playwright() as playwright,
):
    assert server.stdout
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(server.stdout.readline())
    page.wait_for_selector("#frame-time:not(:empty)")
    for name, background in ("Over the panorama", True), ("Over black", False):
        page.set_checked("#background", background)
        times = page.evaluate(COUNT_FRAMES, SECONDS)
        slowest = max(b - a for a, b in pairwise(times))
        row(name, f"{1000 * (len(times) - 1) / (times[-1] - times[0]):.0f}", f"{slowest:.0f} ms")
    browser.close()
    server.terminate()
