"""Dual photographs from capture, against two ways to get them from Mitsuba 3, at equal error: a
render for each projector pixel, which gives all of T, and a swapped render for each pattern."""

import math
import time
from functools import cache, partial
from typing import Any

import numpy as np

from harness import PROJECTOR_BOX, lumat, read_exr, row, table, write_exr
from peer import Truth, best_time, converged, load, mi, psnr, render, resized, timer_of_quality

SIDE, SCAN_SPP, SCANNED, RENDER_SPP = 128, 16, 256, 64
Y, X = np.indices((SIDE, SIDE))
PATTERNS = {
    "White": np.ones((SIDE, SIDE)),
    "Checker": (X // 16 + Y // 16) % 2 * 1.0,
    "Spot of 8x8": (X // 8 == 9) * (Y // 8 == 5) * 1.0,
}
XML = resized(PROJECTOR_BOX, SIDE, SIDE).replace('type="projector"', 'type="projector" id="beam"')


def swapped(name: str, integrator: str) -> Any:
    """The camera and the projector change places and fields of view."""
    eye, lamp = (line for line in XML.splitlines() if "lookat" in line)
    xml = XML.replace('type="path"', f'type="{integrator}"')
    for first, second in (eye, lamp), ('"fov" value="40"', '"fov" value="55"'):
        xml = xml.replace(first, "\0").replace(second, first).replace("\0", second)
    sampler = "multijitter" if integrator == "path" else "independent"
    return load(xml, sampler, slide=write_exr("slide.exr", PATTERNS[name]))


@cache
def truth_of(name: str) -> Truth:
    return converged(swapped(name, "path"), XML + name, 16)


@cache
def captured(spp: int) -> float:
    sizes = ["--camera", f"{SIDE}x{SIDE}", "--projector", f"{SIDE}x{SIDE}"]
    command = ["capture", PROJECTOR_BOX, *sizes, "--spp", spp, "-o", f"T{spp}.lmt"]
    return best_time(lambda: lumat(*command), 3 if spp < 256 else 1)


def dual(name: str, spp: int) -> None:
    pattern = write_exr("pattern.exr", PATTERNS[name])
    lumat("dual", f"T{spp}.lmt", "--pattern", pattern, "-o", "ours.exr")


def ours(name: str, spp: int) -> tuple[float, float]:
    took = captured(spp)
    dual(name, spp)
    return psnr(read_exr("ours.exr"), truth_of(name)), took


def scan() -> tuple[dict[str, float], float]:
    """Each scanned picture, times a pattern, sums to one pixel of the dual. Only some are rendered.
    Returns each pattern's PSNR over them, and the time that all would take."""
    slide = np.zeros((SIDE, SIDE, 3), np.float32)
    scene = load(XML, slide=write_exr("slide.exr", PATTERNS["White"]))
    parameters = mi.traverse(scene)
    area_ratio = (np.tan(np.radians(20)) / np.tan(np.radians(27.5))) ** 2
    places = np.random.default_rng(0).integers(0, SIDE, (SCANNED, 2))
    times, duals = [], []
    for seed, (y, x) in enumerate(places):
        start = time.perf_counter()
        slide[:] = 0
        slide[y, x] = 1
        parameters["beam.irradiance.data"] = mi.TensorXf(slide)
        parameters.update()
        picture = render(scene, SCAN_SPP, seed)
        times.append(time.perf_counter() - start)
        duals.append([np.tensordot(lit, picture, 2) * area_ratio for lit in PATTERNS.values()])
    scores = {}
    for k, name in enumerate(PATTERNS):
        white = np.percentile(np.mean(truth_of(name), axis=0), 99)
        own, first, second = (
            np.clip(pixels / white, 0, 1)
            for pixels in (np.array(duals)[:, k], *(t[tuple(places.T)] for t in truth_of(name)))
        )
        scores[name] = -10 * np.log10(np.mean((own - first) * (own - second)))
    return scores, float(np.median(times)) * SIDE**2


def seconds_or_limit(name: str, took: float) -> str:
    return f"{took:.2f} s" if took < math.inf else f"stops at {ours(name, 4096)[0]:.1f} dB"


TIMERS = {name: timer_of_quality(partial(ours, name), 1) for name in PATTERNS}

scanned, theirs = scan()
table("Pattern", "PSNR", "Mitsuba's scan", "`capture`", "Ratio")
for name, decibels in scanned.items():
    took = TIMERS[name](decibels)
    ratio = f"{theirs / took:,.0f}x" if took < math.inf else ""
    row(name, f"{decibels:.1f} dB", f"{theirs:.0f} s", seconds_or_limit(name, took), ratio)

table("Pattern", "Integrator", "PSNR", "One render", "`capture`", "`dual`", "T is quicker from")
for name in PATTERNS:
    for integrator in "path", "ptracer":
        scene = swapped(name, integrator)
        decibels = psnr(render(scene, RENDER_SPP), truth_of(name))
        theirs, took = best_time(partial(render, scene, RENDER_SPP)), TIMERS[name](decibels)
        each = best_time(partial(dual, name, 1))
        wins = took < math.inf and each < theirs
        count = f"pattern {math.floor(took / (theirs - each)) + 1}" if wins else "never"
        times = f"{theirs:.2f} s", seconds_or_limit(name, took), f"{each:.3f} s"
        row(name, f"`{integrator}`", f"{decibels:.1f} dB", *times, count)
