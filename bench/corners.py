"""Work whose time is mostly that of files, beside the release and OpenImageIO."""

import importlib
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import DATA, PROGRAM, PROJECTOR_BOX, lumat, released_program, row, seconds_of, table
from library import package

RUNS = 3


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + usage.ru_utime + usage.ru_stime


def cost(work: Callable[[], object], output: str) -> tuple[float, float, int]:
    """The least processor time and time by the clock, and the bytes that were written."""
    times = []
    for _ in range(RUNS):
        shutil.rmtree(output, ignore_errors=True)
        start = processor_seconds(), time.perf_counter()
        work()
        times.append((processor_seconds() - start[0], time.perf_counter() - start[1]))
    files = [Path(output)] if Path(output).is_file() else Path(output).iterdir()
    return *min(times), sum(file.stat().st_size for file in files)


def report(
    name: str, peer: str, works: tuple[Callable[[], object], Callable[[], object]], output: str
) -> None:
    own, other = (cost(work, output) for work in works)
    ratios = f"{other[0] / own[0]:.1f}x", f"{other[1] / own[1]:.1f}x", f"{own[2] / other[2]:.2f}"
    row(name, peer, f"{own[0] * 1000:.0f} ms", *ratios)


def beside_release(name: str, *command: object) -> None:
    own, other = (partial(seconds_of, program, *command) for program in (PROGRAM, RELEASED))
    report(name, "0.1", (own, other), str(command[-1]))


def open_image_io() -> Any:
    folder = Path("oiio").resolve()
    if not folder.exists():
        install = "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder, "OpenImageIO"
        subprocess.run([sys.executable, *install], check=True)
    sys.path.append(str(folder))
    return importlib.import_module("OpenImageIO")


RELEASED, oiio = released_program(), open_image_io()
lumat("render", PROJECTOR_BOX, "--size", "1920x1080", "--spp", 2, "-o", "noisy.exr")
panorama = DATA / "panoramas/st_fagans_interior_1k.hdr"
lumat("panorama", panorama, "--size", "8192x4096", "-o", "8k.hdr")
smooth = oiio.ImageBufAlgo.resize(oiio.ImageBuf(str(panorama)), roi=oiio.ROI(0, 1920, 0, 1080))

table("Work", "Peer", "Processor time", "Speed in that time", "By the clock", "File's size")
for kind, pixels in ("noisy", package.read_image("noisy.exr")), ("smooth", smooth.get_pixels()):
    picture = np.ascontiguousarray(pixels[..., :3], np.float32)
    linear = oiio.ImageBuf(picture)
    codes = oiio.ImageBufAlgo.pow(oiio.ImageBufAlgo.clamp(linear, 0, 1), 1 / 2.2)
    for path, peer in (
        ("a.exr", partial(linear.write, "a.exr", "float")),
        ("a.png", partial(codes.write, "a.png", "uint8")),
    ):
        own = partial(package.write_image, path, picture)
        report(f"A {kind} 1080p {path[2:].upper()}", "OpenImageIO", (own, peer), path)
beside_release(
    "`patterns` at 1080p",
    "patterns",
    "--projector",
    "1920x1080",
    "--method",
    "gray",
    "-o",
    "slides",
)
beside_release("`panorama`, 8k to 2k", "panorama", "8k.hdr", "--size", "2048x1024", "-o", "2k.exr")
