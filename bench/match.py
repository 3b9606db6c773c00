"""Lightings that `match` finds, against the true ones. Every target is path-traced, with its noise
and its background. Arguments name some of the parts."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

import harness
import library  # noqa: F401  It finds the package of this checkout.
import lumat
from harness import DATA, PANORAMAS, Pixels, released_program, row, table
from references import SUBJECTS, Subject, on_lattice, reference, score
from support.photographed import import_all_but, read_lights, read_photograph
from support.scenes import bsdf, camera, look, shape, write_scene

TURN = 120
PATHS = {"head": 8, "still-life": 16, "grey-ball": 16}
SEEN = camera(look((0, 0, 5)), (512, 512), fov=25.0)
BALL = write_scene(SEEN, shape("sphere", bsdf("diffuse", reflectance=0.18)), path="grey-ball.xml")
HEAD, STILL_LIFE = SUBJECTS["head"], SUBJECTS["still-life"]
GREY_BALL = Subject("grey-ball", BALL, 512, 4, 256)


@cache
def stage_of(subject: Subject) -> lumat.Transport:
    return lumat.open(subject.stage())


def target_of(subject: Subject, name: str, *lighting: object) -> Pixels:
    """It is kept from run to run."""
    path = Path(f"target-{subject.name}-{name}.exr")
    if not path.exists():
        harness.lumat("render", subject.scene, *lighting, "--spp", PATHS[subject.name], "-o", path)
    return harness.read_exr(str(path))


def target_under(subject: Subject, panorama: Path) -> Pixels:
    return target_of(subject, panorama.stem, "--env", panorama, "--rotate", TURN, "--background")


def decibels(subject: Subject, found: lumat.Lighting, truth: Pixels) -> float:
    return score(on_lattice(stage_of(subject).relight(found), subject.step), truth)[0]


def both_subjects(found: lumat.Lighting, truth: lumat.Lighting) -> list[str]:
    truths = {s: on_lattice(stage_of(s).relight(truth), s.step) for s in (HEAD, STILL_LIFE)}
    return [f"{decibels(s, found, picture):.1f} dB" for s, picture in truths.items()]


def degrees_apart(a: object, b: object) -> float:
    u, v = (np.divide(d, np.linalg.norm(d)) for d in np.array([a, b], float))
    return float(np.degrees(np.arccos(min(u @ v, 1))))


def turns() -> None:
    rng = np.random.default_rng(1)
    table("Subject", "Panorama", "Turn", "Tint", "Head", "Still life")
    for subject in HEAD, GREY_BALL:
        for path in PANORAMAS:
            panorama, tint = lumat.read_image(path)[..., :3], rng.uniform(0.5, 2, 3)
            columns = int(rng.integers(panorama.shape[1]))
            given = np.roll(panorama, columns, axis=1)
            turn = TURN + 360 * columns / panorama.shape[1]
            target = target_under(subject, path) * tint
            found = lumat.match(stage_of(subject), target, env=given).lighting
            off = abs((found.rotate - turn + 180) % 360 - 180)
            colour = np.abs(found.gain * np.array(found.tint) / tint - 1).max()
            truth = lumat.Lighting(given, rotate=turn, tint=list(tint))
            cells = f"{off:.2f}°", f"{colour:.1%}", *both_subjects(found, truth)
            row(subject.name, path.stem, *cells)


def three_lamps(rng: np.random.Generator) -> list[lumat.Lamp]:
    """They are at least 30 degrees apart, and at most 110 from the camera."""
    while True:
        around, height = rng.uniform(-1.9, 1.9, 3), rng.uniform(0, 1.1, 3)
        d = np.stack([np.sin(around), np.tan(height), np.cos(around)], axis=1)
        if min(degrees_apart(d[k], d[k - 1]) for k in range(3)) > 30:
            colours = rng.uniform(0.6, 1, (3, 3)) * [[3], [1.5], [1]]
            sizes = rng.choice([0, 0, 5, 15], 3)
            return [lumat.Lamp(d[k], colours[k], degrees=sizes[k]) for k in range(3)]


def lamps() -> None:
    table("Subject", "Lamps", "Worst direction", "Worst irradiance", "Head", "Still life")
    for subject in HEAD, STILL_LIFE, GREY_BALL:
        for seed in range(12):
            truth = lumat.Lighting(lamps=three_lamps(np.random.default_rng(seed)))
            truth.save("lamps.json")
            target = target_of(subject, f"lamps-{seed}", "--lighting", "lamps.json")
            found = lumat.match(stage_of(subject), target, lamps=3).lighting
            angles, shares = [], []
            for lamp in truth.lamps:
                apart = [degrees_apart(x.direction, lamp.direction) for x in found.lamps]
                nearest = found.lamps[int(np.argmin(apart))]
                angles.append(min(apart))
                shares.append(np.abs(np.divide(nearest.irradiance, lamp.irradiance) - 1).max())
            cells = f"{max(angles):.2f}°", f"{max(shares):.1%}", *both_subjects(found, truth)
            row(subject.name, seed, *cells)


def skies() -> None:
    """It leaves a sheet for each subject: the target, the match, and the sky that was found."""
    table("Subject", "Panorama", "Lamps", "Error", "On the subject", "On the other")
    for subject, other in (HEAD, STILL_LIFE), (STILL_LIFE, HEAD):
        sheet = []
        for path in PANORAMAS:
            target = target_under(subject, path)
            found, error, *_ = lumat.match(stage_of(subject), target)
            scores = [decibels(s, found, reference(s, path, TURN)[0]) for s in (subject, other)]
            cells = len(found.lamps), f"{error:.1%}", *(f"{x:.1f} dB" for x in scores)
            row(subject.name, path.stem, *cells)
            step, relit = subject.side // 256, stage_of(subject).relight(found)
            pair = [
                x[..., :3].reshape(256, step, 256, step, 3).mean((1, 3)) for x in (target, relit)
            ]
            true_sky = lumat.Lighting(path, rotate=TURN).bake((256, 128))
            maps = np.vstack([true_sky, found.bake((256, 128))]) / 4
            sheet.append(np.vstack([*pair, maps]) / np.percentile(pair[1], 99))
        lumat.write_image(f"match-{subject.name}.png", np.hstack(sheet))


def cat() -> None:
    paths, lights = read_lights(DATA / "rti/cat/cat.lp")
    errors = []
    for k, path in enumerate(paths):
        with lumat.open(import_all_but(k, paths, lights)) as others:
            found = lumat.match(others, read_photograph(path), lamps=1).lighting
        errors.append(degrees_apart(found.lamps[0].direction, lights[k]))
    table("The cat, with a photograph left out", "Mean", "Worst")
    row("Its lamp", f"{np.mean(errors):.1f}°", f"{max(errors):.1f}°")


def least_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def released_frame(panorama: Path) -> float:
    """A further frame of the head, through the release's own Python package."""
    program, stage = released_program(), Path("head-released.lmt")
    if not stage.exists():
        harness.seconds_of(program, "stage", HEAD.scene, "-o", stage)
    script = (
        "import lumat, sys, timeit; T = lumat.open(sys.argv[1]);"
        "light = lumat.Lighting(lumat.read_image(sys.argv[2]));"
        "print(min(timeit.repeat(lambda: T.relight(light), number=1, repeat=4)[1:]))"
    )
    paths = {
        "PYTHONPATH": str(program.parents[1] / "python"),
        "LUMAT_LIBRARY": str(program.with_name("liblumat.so")),
    }
    command = [sys.executable, "-c", script, str(stage), str(panorama)]
    return float(subprocess.check_output(command, env=os.environ | paths))


def speed() -> None:
    lebombo, T = DATA / "panoramas/lebombo_1k.hdr", stage_of(HEAD)
    frame = released_frame(lebombo)
    table("The head at 1024x1024", "Panorama", "Time", "In the release's frames")
    row("The release's frame", lebombo.stem, f"{1e3 * frame:.0f} ms", 1)
    for path in PANORAMAS:
        target, sky = target_under(HEAD, path).astype(np.float32), lumat.read_image(path)
        start, stroke = lumat.Lighting(sky, rotate=TURN - 30), [(400, 520), (420, 600)]
        command = "match", HEAD.stage(), "--target", f"target-head-{path.stem}.exr", "-o", "x.json"
        works: dict[str, Callable[[], object]] = {
            "A whole sky": partial(lumat.match, T, target),
            "A turn": partial(lumat.match, T, target, env=sky),
            "Three lamps": partial(lumat.match, T, target, lamps=3),
            "A change": partial(lumat.match, T, target, lighting=start),
            "A stroke": partial(lumat.paint, T, start, stroke, 20, keep=0.5, colour=(0, 0.1, 0.3)),
            "A whole sky, as a command": partial(harness.lumat, *command, "--quiet"),
        }
        for name, work in works.items():
            took = least_time(work)
            row(name, path.stem, f"{1e3 * took:.0f} ms", f"{took / frame:.2f}")


PARTS = {part.__name__: part for part in (turns, lamps, skies, cat, speed)}
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
