"""liblumat's calls, for timing them without the program's start and its files."""

import ctypes
import statistics
import time
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint32, c_void_p

import numpy as np
from numpy.typing import NDArray

from harness import PROGRAM

Floats = NDArray[np.float32]


class Size(ctypes.Structure):
    _fields_ = (("width", c_uint32), ("height", c_uint32))


class PanoramaOptions(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("rotate", ctypes.c_float))


class FramesOptions(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("covered_only", ctypes.c_bool))


LIBRARY = ctypes.CDLL(str(PROGRAM.with_name("liblumat.so")))
LIBRARY.lumat_context_new.restype = c_void_p
LIBRARY.lumat_context_error.restype = ctypes.c_char_p
LIBRARY.lumat_image_pixels.restype = ctypes.POINTER(ctypes.c_float)
CONTEXT = c_void_p(LIBRARY.lumat_context_new())


def call(name: str, *args: object) -> None:
    if getattr(LIBRARY, f"lumat_{name}")(CONTEXT, *args):
        raise RuntimeError(LIBRARY.lumat_context_error(CONTEXT).decode())


def make(name: str, *args: object) -> c_void_p:
    handle = c_void_p()
    call(name, *args, byref(handle))
    return handle


def open_transport(path: str) -> c_void_p:
    return make("transport_open", path.encode())


def new_image(width: int, height: int, channels: int) -> tuple[c_void_p, Floats]:
    image = make("image_new", Size(width, height), channels)
    return image, np.ctypeslib.as_array(
        LIBRARY.lumat_image_pixels(image), (height, width, channels)
    )


def relighter(path: str, weights: Floats, width: int, height: int) -> Callable[[], None]:
    """Relights reused RGBA pictures, as `lumat relight` does for a sequence."""
    frames, lights, _ = weights.shape
    transport = open_transport(path)
    pictures = (c_void_p * frames)(*(new_image(width, height, 4)[0] for _ in range(frames)))
    return lambda: call(
        "relight_frames",
        transport,
        c_void_p(weights.ctypes.data),
        lights,
        pictures,
        c_size_t(frames),
        byref(FramesOptions(ctypes.sizeof(FramesOptions), True)),
    )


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
