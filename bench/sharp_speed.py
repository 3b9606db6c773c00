"""A further frame of the head at 1024x1024, against `render --env` at equal error."""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from harness import HEAD, PANORAMAS, read_exr, row, seconds, table
from library import turntable
from references import SUBJECTS, on_lattice, reference, render_lattice, score

SUBJECT = SUBJECTS["head"]
DENOISED = "noon_grass_1k", "lebombo_1k"  # These need whole renders.
LOADING = min(
    seconds("render", HEAD, "--env", PANORAMAS[0], "--size", "1x1", "-o", "a.exr") for _ in range(3)
)


def decibels_of(picture: ArrayLike, panorama: Path) -> float:
    return score(on_lattice(picture, SUBJECT.step), reference(SUBJECT, panorama, 0)[0])[0]


def further_frame(panorama: Path, dome_only: bool = False) -> tuple[float, float, float]:
    """Its PSNR, the first frame's time, and the median of frames all round the turn."""
    frame, times = turntable(SUBJECT.stage(), panorama, dome_only), []
    for rotate in range(0, 361, 72):
        start = time.perf_counter()
        picture = frame(rotate)
        times.append(time.perf_counter() - start)
    return decibels_of(picture, panorama), times[0], statistics.median(times[1:])


def render(panorama: Path, spp: int, flags: Sequence[str] = ()) -> tuple[float, float]:
    took = seconds("render", HEAD, "--env", panorama, "--spp", spp, *flags, "-o", "a.exr")
    return decibels_of(read_exr("a.exr"), panorama), took - LOADING


def scaled_render(panorama: Path, per_path: float, spp: int) -> tuple[float, float]:
    """Only the pixels that are judged are traced. The time is that of the whole picture."""
    pixels = render_lattice(SUBJECT, panorama, 0, spp, 0)
    return score(pixels, reference(SUBJECT, panorama, 0)[0])[0], spp * per_path


def time_to_reach(wanted: float, trial: Callable[[int], tuple[float, float]], spp: int) -> float:
    """It doubles the paths until the PSNR is passed, and interpolates."""
    results = [trial(spp)]
    assert results[0][0] < wanted
    while results[-1][0] < wanted:
        results.append(trial(spp << len(results)))
    decibels, times = np.transpose(results)
    return float(np.exp(np.interp(wanted, decibels, np.log(times))))


table("Panorama", "PSNR", "First frame", "Further", "`render`", "Ratio", "`--denoise`", "Ratio")
for panorama in PANORAMAS:
    decibels, first, further = further_frame(panorama)
    per_path = render(panorama, 64)[1] / 64
    times = [time_to_reach(decibels, partial(scaled_render, panorama, per_path), 16)]
    if panorama.stem in DENOISED:
        times += [time_to_reach(decibels, partial(render, panorama, flags=["--denoise"]), 64)]
    cells = [text for took in times for text in (f"{took:.0f} s", f"{took / further:.0f}x")]
    row(panorama.stem, f"{decibels:.1f} dB", f"{first:.2f} s", f"{further:.2f} s", *cells)
table("`--dome-only`")
row(f"{1e3 * further_frame(PANORAMAS[0], dome_only=True)[2]:.0f} ms")
