"""Frames a second on the compressed head, while the panorama turns without pause."""

import json
import subprocess
import time
from http.client import HTTPConnection
from statistics import mean, median
from urllib.parse import urlencode

from chromium import page_at
from harness import DATA, PROGRAM, lumat, row, table
from references import SUBJECTS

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
        if (now > 2000) frames.push([now, image.width, document.querySelector("#refining").hidden]);
        if (now < 8000) return turn();
        delete pen.putImageData;
        done(frames);
    };
    turn();
})"""


def served_a_second(address: str, sharp: bool, frames: int) -> float:
    connection, start = HTTPConnection(address.split("/")[2]), time.perf_counter()
    for frame in range(frames):
        lighting = {"rotate": 3.7 * frame, "background": True, "dome_only": not sharp}
        connection.request("GET", "/frame?" + urlencode({"lighting": json.dumps(lighting)}))
        connection.getresponse().read()
    return frames / (time.perf_counter() - start)


lumat("compress", SUBJECTS["head"].stage(), "-o", "viewed.lmt")
panorama = DATA / "panoramas/st_fagans_interior_1k.hdr"
command = [PROGRAM, "view", "viewed.lmt", "--env", panorama, "--no-open", "--quiet"]
table("Sharp", "Exact frames served", "Shown in Chromium", "Their width", "Finished")
with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
    assert server.stdout
    address = server.stdout.readline().strip()
    served = {
        sharp: served_a_second(address, sharp == "on", frames)
        for sharp, frames in [("on", 100), ("off", 100)]
    }
    with page_at(address) as evaluate:
        time.sleep(5)
        for sharp, rate in served.items():
            evaluate(f"document.querySelector('#sharp').checked = '{sharp}' == 'on'")
            times, widths, finished = zip(*evaluate(TURN), strict=True)
            shown = 1000 * (len(times) - 1) / (times[-1] - times[0])
            row(
                sharp,
                f"{rate:.0f} a second",
                f"{shown:.0f} a second",
                f"{median(widths):.0f}",
                f"{mean(finished):.0%}",
            )
    server.terminate()
