"""stage against one Mitsuba render for each light, at equal error."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import HEAD, PANORAMAS, lumat, read_exr, row, table
from peer import SAMPLERS, best_time, converged, load, mi, psnr, render, resized, timer_of_quality

SIDE, SPP = 256, 16
XML = resized(HEAD, SIDE, SIDE, '<emitter type="directional" id="sun"/>')
# On smooth normals the two draw a shadow's edge differently, which would count as lumat's noise.
XML = XML.replace("</shape>", '<boolean name="face_normals" value="true"/></shape>')
DOME = json.loads(lumat("weights", PANORAMAS[0], "--json"))["lights"]
DIRECTIONS = [light["direction"] for light in DOME]


def aimed(scene: Any, direction: list[float]) -> Any:
    parameters = mi.traverse(scene)
    parameters["sun.to_world"] = mi.ScalarTransform4f().look_at(
        direction, [0, 0, 0], [0.36, 0.8, 0.48]
    )
    parameters.update()
    return scene


def render_all(scene: Any) -> None:
    for direction in DIRECTIONS:
        render(aimed(scene, direction), SPP)


def ours(spp: int) -> tuple[float, float]:
    """Writing the file counts. Loading the scene counts for neither side."""
    stage = partial(lumat, "stage", "head.xml", "--dome-only", "--no-denoise", "-q", "-o", "S.lmt")
    loading = best_time(lambda: stage("--size", "1x1"), 5)
    took = best_time(lambda: stage("--spp", spp), 5) - loading
    scores = []
    for direction, truth in JUDGED:
        lumat("relight", "S.lmt", "--light", ",".join(map(str, direction)), "-o", "ours.exr")
        scores.append(psnr(read_exr("ours.exr"), truth))
    return float(np.mean(scores)), took


# The error is the mean over every 14th light. The samplers are ranked on those too.
Path("head.xml").write_text(XML)
JUDGED = [(d, converged(aimed(load(XML), d), f"{XML}{d}", 1)) for d in DIRECTIONS[::14]]
if __name__ == "__main__":
    time_to_reach, trials = timer_of_quality(ours, 4), []
    for sampler in SAMPLERS:
        scene = load(XML, sampler)
        decibels = float(np.mean([psnr(render(aimed(scene, d), SPP), t) for d, t in JUDGED]))
        one = best_time(partial(render, aimed(scene, [0, 0, 1]), SPP))
        trials.append((one / time_to_reach(decibels), sampler, decibels))
    _, sampler, decibels = min(trials)
    scene = load(XML, sampler)
    render(aimed(scene, DIRECTIONS[0]), SPP)
    theirs, took = best_time(partial(render_all, scene), 1), time_to_reach(decibels)

    table("Work", "Mitsuba's best sampler", "PSNR", "162 renders", "lumat", "Ratio")
    times = f"{theirs:.1f} s", f"{took:.2f} s", f"{theirs / took:.0f}x"
    row("`stage`, head", f"`{sampler}`", f"{decibels:.1f} dB", *times)
