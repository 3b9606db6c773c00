"""stage and capture against doing the same with Mitsuba 3, at equal error."""

import json
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import HEAD, PANORAMAS, PROJECTOR_BOX, Pixels, lumat, read_exr, row, seconds, table
from peer import best_time, converged, load, mi, psnr, render, resized, time_to_reach

STAGE_SIDE, STAGE_SPP, SCAN_SIDE, SCAN_SPP, SCANNED = 256, 16, 128, 16, 48


def aimed(scene: Any, direction: list[float]) -> Any:
    parameters = mi.traverse(scene)
    parameters["sun.to_world"] = mi.ScalarTransform4f().look_at(
        direction, [0, 0, 0], [0.36, 0.8, 0.48]
    )
    parameters.update()
    return scene


def stage() -> None:
    """The error is the mean over every 27th light. Mitsuba's time is that of all 162."""
    xml = resized(HEAD, STAGE_SIDE, '<emitter type="directional" id="sun"/>')
    Path("head.xml").write_text(xml)
    scene = load(xml)
    directions = [
        light["direction"]
        for light in json.loads(lumat("weights", PANORAMAS[0], "--json"))["lights"]
    ]
    judged = [(d, converged(aimed(scene, d), 1)) for d in directions[::27]]
    decibels = float(
        np.mean([psnr(render(aimed(scene, d), STAGE_SPP), truth) for d, truth in judged])
    )
    theirs = best_time(lambda: [render(aimed(scene, d), STAGE_SPP) for d in directions], 1)

    def ours(spp: int) -> tuple[float, float]:
        took, scores = seconds("stage", "head.xml", "--spp", spp, "-o", "S.lmt"), []
        for direction, truth in judged:
            lumat("relight", "S.lmt", "--light", ",".join(map(str, direction)), "-o", "ours.exr")
            scores.append(psnr(read_exr("ours.exr"), truth))
        return float(np.mean(scores)), took

    took = time_to_reach(decibels, ours, 8)
    row(
        "`stage`, head",
        "162 Mitsuba renders",
        f"{decibels:.1f} dB",
        f"{theirs:.1f} s",
        f"{took:.2f} s",
        f"{theirs / took:.1f}x",
    )


def scan() -> None:
    """Each scanned picture sums to one pixel of the dual. Only a sample of them is rendered."""
    one_lit = np.zeros((SCAN_SIDE, SCAN_SIDE, 3), np.float32)
    mi.Bitmap(one_lit + 1).write("slide.exr")
    xml = resized(PROJECTOR_BOX, SCAN_SIDE).replace(
        'type="projector"', 'type="projector" id="beam"'
    )
    swapped = (
        xml.replace('"fov" value="40"', '"fov" value="x"')
        .replace('"fov" value="55"', '"fov" value="40"')
        .replace('"x"', '"55"')
    )
    eye, lamp = (line for line in xml.splitlines() if "lookat" in line)
    swapped = swapped.replace(eye, "EYE").replace(lamp, eye).replace("EYE", lamp)
    truth = converged(load(swapped, slide="slide.exr"), 8)
    area_ratio = (np.tan(np.radians(20)) / np.tan(np.radians(27.5))) ** 2

    scene, places = (
        load(xml, slide="slide.exr"),
        np.random.default_rng(0).integers(0, SCAN_SIDE, (SCANNED + 1, 2)),
    )
    parameters, errors = mi.traverse(scene), []
    times: list[float] = []
    for y, x in places:
        start = time.perf_counter()
        one_lit[:] = 0
        one_lit[y, x] = 1
        parameters["beam.irradiance.data"] = mi.TensorXf(one_lit)
        parameters.update()
        pixel = render(scene, SCAN_SPP, len(times)).sum(axis=(0, 1)) * area_ratio
        times.append(time.perf_counter() - start)
        errors.append(np.clip(np.array([pixel, truth[y, x]]) / np.percentile(truth, 99), 0, 1))
    decibels = -10 * np.log10(np.mean(np.diff(errors, axis=1) ** 2))
    theirs = float(np.median(times)) * SCAN_SIDE**2

    def ours(reference: Pixels, spp: int) -> tuple[float, float]:
        sizes = ["--camera", f"{SCAN_SIDE}x{SCAN_SIDE}", "--projector", f"{SCAN_SIDE}x{SCAN_SIDE}"]
        took = best_time(
            lambda: lumat("capture", PROJECTOR_BOX, *sizes, "--spp", spp, "-o", "T.lmt")
        )
        lumat("dual", "T.lmt", "-o", "ours.exr")
        return psnr(read_exr("ours.exr"), reference), took

    took = time_to_reach(decibels, partial(ours, truth), 1)
    row(
        "`capture`, 128x128",
        f"Mitsuba's scan, from {len(places)} pixels",
        f"{decibels:.1f} dB",
        f"{theirs:.0f} s",
        f"{took:.2f} s",
        f"{theirs / took:.0f}x",
    )


def against_render() -> None:
    theirs = seconds("render", PROJECTOR_BOX, "--spp", 32, "-o", "ours.exr")
    took = seconds("capture", PROJECTOR_BOX, "--spp", 32, "-o", "T.lmt")
    row(
        "`capture`, 512x512",
        "`render`, as many paths",
        "",
        f"{theirs:.1f} s",
        f"{took:.1f} s",
        f"{took / theirs:.2f} of its time",
    )


table("Work", "Peer", "PSNR", "Peer's time", "lumat", "Ratio")
stage()
scan()
against_render()
