"""liblumat's calls, for timing them without the program's start and its files."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_void_p
from pathlib import Path

from numpy.typing import ArrayLike

from harness import PROGRAM, ROOT

# The package of this checkout, over the library that is beside the program.
os.environ["LUMAT_LIBRARY"] = str(PROGRAM.with_name("liblumat.so"))
sys.path.insert(0, str(ROOT / "python"))

import lumat
from lumat import Dome, Lighting, Transport, read_image
from lumat._arrays import Floats, data_of, size_of
from lumat_binding import call, make
from lumat_binding.c import FramesOptions

package = lumat


def relighter(path: str, weights: Floats) -> Callable[[], None]:
    """Relights reused RGBA pictures, as `lumat relight` does for a sequence."""
    frames, lights, _ = weights.shape
    T, options = Transport(path), FramesOptions(covered_only=True)
    pictures = [make("image", "image_new", size_of(T.camera), 4) for _ in range(frames)]

    def relight() -> None:
        addresses = (c_void_p * frames)(*(picture.address for picture in pictures))
        call(
            "relight_weights",
            T.handle,
            data_of(weights),
            lights,
            addresses,
            frames,
            byref(options),
        )

    return relight


def turntable(path: str, panorama: Path, dome_only: bool = False) -> Callable[[float], ArrayLike]:
    """The picture at any rotation. As in a sequence, only the first frame traces camera rays."""
    T, lighting = Transport(path), Lighting(read_image(panorama), dome_only=dome_only)

    def frame(rotate: float) -> Floats:
        lighting.rotate = rotate
        return T.relight(lighting)

    return frame


def product_sum(path: str, weights: Floats) -> float:
    """The sum of T w, to check a peer by."""
    return float((Transport(path) @ weights).sum(dtype="float64"))


def weigher(pixels: Floats, rotate: float) -> Callable[[], None]:
    """Finds the default dome's weights for a panorama that the library already holds."""
    dome, lighting = Dome(), Lighting(pixels, rotate=rotate)._handle()
    weights = dome.weights(pixels)
    return lambda: call("lighting_weights", lighting, dome.handle, None, data_of(weights))


def dualizer(path: str) -> Callable[[], object]:
    """Makes the dual under a white pattern, and leaves it in the library."""
    T = Transport(path)
    return lambda: make("image", "dual", T.handle, None)


def race(*works: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each one's median time, in bursts that take turns. A pause lets the other's threads sleep."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, own in zip(works, times, strict=True):
            time.sleep(0.15)
            for repeat in range(3):
                start = time.perf_counter()
                work()
                own += [time.perf_counter() - start] if repeat else []
    return [statistics.median(own) for own in times]
