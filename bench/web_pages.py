"""Pages of photographed stages: their size, and their pixels as Chromium shows them."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from harness import DATA, Pixels, lumat, peak_memory, row, table
from support import reliefs
from support.exported import (
    folder_bytes,
    static_host,
    under_lamp,
    visiting,
)
from support.images import psnr
from support.photographed import read_lights, read_photograph
from support.viewer import chromium


def report(name: str, folder: str, scores: list[float]) -> None:
    size = f"{folder_bytes(folder) / 1e6:.2f} MB"
    row(name, size, f"{np.mean(scores):.1f} dB", f"{min(scores):.1f} dB")


def large_photographs(directions: Pixels) -> Iterator[Image.Image]:
    """6000x4000: the icon under its nearest light, mirrored again and again, with its own noise."""
    paths, known = read_lights(DATA / "rti/icon/dirs.lp")
    noise = np.random.default_rng(0)
    for direction in directions:
        codes = np.array(Image.open(paths[np.argmax(known @ direction)]))
        tiled = np.pad(codes, [(0, 4000 - 395), (0, 6000 - 402), (0, 0)], "symmetric")
        grain = noise.integers(-2, 3, (4000, 6000, 1), np.int16)
        yield Image.fromarray(np.clip(tiled + grain, 0, 255).astype(np.uint8))


table("Page", "Size", "Mean", "Worst")
lumat("import", DATA / "rti/icon", "-o", "icon.lmt")
lumat("export", "icon.lmt", "--to", "web", "-o", "icon")
with chromium() as browser, visiting(browser, "icon") as page:
    pairs = zip(*read_lights(DATA / "rti/icon/dirs.lp"), strict=True)
    report("Icon", "icon", [psnr(under_lamp(page, d), read_photograph(p)) for p, d in pairs])

table("24 megapixels", "Time", "Peak memory")
Path("large").mkdir(exist_ok=True)
lights = reliefs.spiral(48, 15)
for i, photograph in enumerate(large_photographs(lights)):
    photograph.save(f"large/{i}.jpg", quality=92)
Path("large/set.lp").write_text(
    "".join(f"{i}.jpg {x} {y} {z}\n" for i, (x, y, z) in enumerate(lights))
)
for command in (
    ("import", "large", "-o", "large.lmt"),
    ("export", "large.lmt", "--to", "web", "-o", "page"),
):
    start = time.perf_counter()
    peak = peak_memory(*command)
    row(command[0], f"{time.perf_counter() - start:.0f} s", f"{peak / 1e9:.2f} GB")
Path("large.lmt").unlink()
screen = {"width": 1920, "height": 1080}
with (
    static_host("page") as (address, sent),
    chromium() as browser,
    visiting(browser, address, viewport=screen) as page,
):
    page.wait_for_timeout(3000)
    whole, first = folder_bytes("page") / 1e6, sum(sent) / 1e6
    print(f"\nThe page is {whole:.0f} MB, and its first view is {first:.2f} MB.")
