"""dome --sphere on random sets: 100 with a sphere, and 20 with rings, coins and letters."""

import shutil

import numpy as np

from harness import row, table
from support.photographed import degrees_between, read_lights
from support.program import attempt
from support.sphere_sets import random_set


def mean_error(seed: int, has_sphere: bool) -> float:
    """NaN if the set is refused."""
    shutil.rmtree("set", ignore_errors=True)
    truth, fov = random_set("set", seed, has_sphere)
    if attempt("dome", "--sphere", "set", "--camera-fov", fov, "-o", "found.lp").returncode:
        return np.nan
    paths, found = read_lights("found.lp")
    return float(degrees_between(found, truth[[int(path.stem) for path in paths]]).mean())


table("Sets", "Within 2°", "Refused", "Worse")
for name, seeds in ("With a sphere", range(2000, 2100)), ("With none", range(2500, 2520)):
    errors = np.array([mean_error(seed, seed < 2500) for seed in seeds])
    row(name, (errors < 2).sum(), np.isnan(errors).sum(), np.round(errors[errors >= 2], 1))
