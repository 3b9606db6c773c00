"""A stage's further frames, by whichever lumat package is on the path. It takes the stage, a file
for the results, the lattice's step, and perhaps a quality. live.py runs it for the release too."""

import sys
import time

import numpy as np

from harness import PANORAMAS
from lumat import Lighting, Transport, read_image
from references import ROTATIONS, on_lattice

stage, results, step, *quality = sys.argv[1:]
T, pictures, times = Transport(stage), [], []
for panorama in PANORAMAS:
    lighting = Lighting(read_image(panorama), rotate=60)
    if quality:
        lighting.quality = quality[0]
    T.relight(lighting)
    for rotate in ROTATIONS:
        lighting.rotate = rotate
        start = time.perf_counter()
        picture = T.relight(lighting)
        times.append(time.perf_counter() - start)
        pictures.append(on_lattice(picture, int(step)))
        del picture
np.savez(results, pictures=pictures, times=times)
