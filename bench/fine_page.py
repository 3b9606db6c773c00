"""The skin head's page: its size, and its pixels in Chromium against `relight`."""

import numpy as np
from playwright.sync_api import expect

from harness import PANORAMAS, lumat, read_exr, row, seconds, table
from references import SUBJECTS
from support.exported import after, folder_bytes, slide, static_host, under_panorama, visiting
from support.images import psnr
from support.viewer import chromium

stage = SUBJECTS["skin"].stage()
skies = [word for panorama in PANORAMAS for word in ("--env", panorama)]
took = seconds("export", stage, "--to", "web", *skies, "-o", "skin")
with (
    static_host("skin") as (address, sent),
    chromium() as browser,
    visiting(browser, address) as page,
):
    page.wait_for_timeout(3000)
    table("`export`", "Page", "First view")
    row(f"{took:.0f} s", f"{folder_bytes('skin') / 1e6:.1f} MB", f"{sum(sent) / 1e6:.2f} MB")
    after(page, lambda: page.uncheck("#background"))
    expect(page.locator("#picture")).to_have_attribute("width", "1024", timeout=120000)
    table("Panorama", "Worst of three turns")
    for panorama in PANORAMAS:
        under_panorama(page, panorama.stem)
        scores = []
        for turn in 0, 120, -120:
            lumat("relight", stage, "--env", panorama, "--rotate", turn, "-o", "a.exr")
            truth = read_exr("a.exr")
            covered = truth[..., 3] > 0
            stops = np.floor(-10 * np.log2(np.percentile(truth[covered, :3], 99))) / 10
            slide(page, "#exposure", f"{stops:g}")
            seen = slide(page, "#rotate", turn)[covered] / 2**stops
            scores.append(psnr(seen, truth[covered, :3]))
        row(panorama.stem, f"{min(scores):.1f} dB")
