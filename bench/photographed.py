"""Photographed stages: lamps from a sphere, pictures between the lights, and normals."""

import json
from itertools import product
from pathlib import Path

import numpy as np

from harness import DATA, lumat, row, table
from support import reliefs
from support.images import psnr
from support.photographed import (
    AS_SHOT,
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
for light_file, options in product(
    (DATA / "rti/icon/dirs.lp", DATA / "rti/cat/cat.lp"), ([], AS_SHOT)
):
    # A photograph is judged as under a lamp of strength 1, by the strengths of the whole set.
    paths, directions = read_lights(light_file)
    lumat("import", light_file, *options, "--quiet", "-o", "all.lmt")
    lamps = json.loads(lumat("info", "all.lmt", "--json")).get("lamps")
    strengths = np.array(lamps["strengths"] if lamps else np.ones((len(paths), 3)))
    photographs = np.stack([read_photograph(path) for path in paths]).astype(np.float32)
    terms = reliefs.hemispherical_harmonics(directions)
    scores = []
    for i in inside_the_others(directions):
        rest = import_all_but(i, paths, directions, *options)
        own = strengths[i] / np.delete(strengths, i, axis=0).mean(axis=0)
        mixture = np.insert(terms[i] @ np.linalg.pinv(np.delete(terms, i, axis=0)), i, 0)
        guesses = [own * under(rest, directions[i], *flags) for flags in ([], ["--dome-only"])]
        guesses.append(np.tensordot(mixture.astype(np.float32), photographs, 1))
        scores.append([psnr(guess, photographs[i]) for guess in guesses])
    figures = [f"{score:.1f} dB" for score in np.mean(scores, axis=0)]
    row(
        light_file.parent.name + (", as shot" if options else ""),
        f"{len(scores)} of {len(paths)}",
        *figures,
        "",
    )
for name in reliefs.RELIEFS:
    *decibels, degrees = reliefs.judge(name, side=256, spp=64)
    row(name, "20 others", *(f"{score:.1f} dB" for score in decibels), f"{degrees:.1f}°")
