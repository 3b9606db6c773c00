"""Frames a second on the compressed head, while the panorama turns without pause."""

import subprocess
import time
from http.client import HTTPConnection
from statistics import median

from chromium import page_at
from harness import DATA, PROGRAM, compressed_head, row, table

TURN = """new Promise((done) => {
    const pen = document.querySelector("#picture").getContext("2d");
    const slider = document.querySelector("#rotate"), frames = [], start = performance.now();
    const turn = () => {
        slider.value = (Number(slider.value) + 183.7) % 360 - 180;
        slider.dispatchEvent(new Event("input"));
    };
    pen.putImageData = (image, x, y) => {
        CanvasRenderingContext2D.prototype.putImageData.call(pen, image, x, y);
        const now = performance.now() - start;
        if (now > 2000) frames.push([now, image.width]);
        if (now < 8000) return turn();
        delete pen.putImageData;
        done(frames);
    };
    turn();
})"""


def served_a_second(address: str, background: str) -> float:
    connection, start = HTTPConnection(address.split("/")[2]), time.perf_counter()
    for frame in range(100):
        connection.request("GET", f"/frame?rotate={3.7 * frame}&background={background}")
        connection.getresponse().read()
    return 100 / (time.perf_counter() - start)


panorama = DATA / "panoramas/st_fagans_interior_1k.hdr"
command = [PROGRAM, "view", compressed_head(), "--env", panorama, "--no-open", "--quiet"]
table("Background", "Served at 1024x1024", "Shown in Chromium", "Their width")
with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
    assert server.stdout
    address = server.stdout.readline().strip()
    served = {background: served_a_second(address, background) for background in ("on", "off")}
    with page_at(address) as evaluate:
        time.sleep(5)
        for background, rate in served.items():
            evaluate(f"document.querySelector('#background').checked = '{background}' == 'on'")
            times, widths = zip(*evaluate(TURN), strict=True)
            shown = 1000 * (len(times) - 1) / (times[-1] - times[0])
            row(
                background, f"{rate:.0f} a second", f"{shown:.0f} a second", f"{median(widths):.0f}"
            )
    server.terminate()
