"""Each of 360 frames of the head under a turning sun, against its own render."""

from dataclasses import replace

import numpy as np

from harness import DATA, row, table
from library import turntable
from references import SUBJECTS, on_lattice, reference, score

SUN = DATA / "panoramas/noon_grass_1k.hdr"
SPARSE = replace(SUBJECTS["head"], name="sparse-head", step=16)

table("Frames", "Mean", "Worst", "Largest step in PSNR", "In energy")
for name, dome_only in ("Sharp", False), ("`--dome-only`", True):
    frame = turntable(SUBJECTS["head"].stage(), SUN, dome_only)
    results = np.array(
        [
            score(on_lattice(frame(rotate), SPARSE.step), reference(SPARSE, SUN, rotate)[0])
            for rotate in range(360)
        ]
    )
    decibels, steps = results[:, 0], np.abs(results - np.roll(results, 1, axis=0)).max(axis=0)
    cells = [f"{value:.1f} dB" for value in (decibels.mean(), decibels.min(), steps[0])]
    row(name, *cells, f"{steps[1]:.2%}")
