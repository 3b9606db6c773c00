"""Photographed stages: lamps from a sphere, pictures between the lights, and normals."""

from pathlib import Path

import numpy as np

from harness import DATA, lumat, row, table
from support import reliefs
from support.images import psnr
from support.photographed import (
    degrees_between,
    import_all_but,
    inside_the_others,
    read_lights,
    read_photograph,
    under,
)
from support.spheres import photograph_sphere

table("Sphere", "Found", "Mean error", "Worst")
lights = reliefs.spiral(24, 10)
for name in "real", "black", "chrome", "mirror":
    if name == "real":
        folder, truth = DATA / "rti/sphere", read_lights(DATA / "rti/sphere/published.txt")[1]
    else:
        folder, truth = Path(name), lights
        photograph_sphere(folder, name, lights, at=(1.27, -0.41), cloth=name == "black")
    lumat("dome", "--sphere", folder, "--quiet", "-o", "found.lp")
    paths, found = read_lights("found.lp")
    numbers = [int(path.stem.replace("_", " ").split()[-1]) - 1 for path in paths]
    errors = degrees_between(found, truth[numbers])
    row(name, f"{len(found)} of {len(truth)}", f"{errors.mean():.1f}°", f"{errors.max():.1f}°")

table("Set", "Lights", "Predicted", "Blended", "Harmonics", "Normals")
for light_file in DATA / "rti/icon/dirs.lp", DATA / "rti/cat/cat.lp":
    paths, directions = read_lights(light_file)
    photographs = np.stack([read_photograph(path) for path in paths]).astype(np.float32)
    terms = reliefs.hemispherical_harmonics(directions)
    scores = []
    for i in inside_the_others(directions):
        rest = import_all_but(i, paths, directions)
        mixture = np.insert(terms[i] @ np.linalg.pinv(np.delete(terms, i, axis=0)), i, 0)
        guesses = [under(rest, directions[i], *flags) for flags in ([], ["--dome-only"])]
        guesses.append(np.tensordot(mixture.astype(np.float32), photographs, 1))
        scores.append([psnr(guess, photographs[i]) for guess in guesses])
    figures = [f"{score:.1f} dB" for score in np.mean(scores, axis=0)]
    row(light_file.parent.name, f"{len(scores)} of {len(paths)}", *figures, "")
for name in reliefs.RELIEFS:
    *decibels, degrees = reliefs.judge(name, side=256, spp=64)
    row(name, "20 others", *(f"{score:.1f} dB" for score in decibels), f"{degrees:.1f}°")
