"""The OpenFX node beside the library itself, with a new 2k HDR in every frame of a 1080p head."""

import time
from collections.abc import Callable
from ctypes import byref, c_void_p
from itertools import cycle
from pathlib import Path
from statistics import median

import numpy as np

import harness
import library  # noqa: F401  It finds the package of this checkout.
import lumat
from harness import DATA, HEAD, row, table
from lumat._arrays import image_of
from lumat_binding import LIBRARY, c, call, make
from support.ofx_host import Host, Picture

STAGE, ROUNDS = "head-1080p.lmt", 30
if not Path(STAGE).exists():
    harness.lumat("stage", HEAD, "--size", "1920x1080", "-o", STAGE)
T, host = lumat.open(STAGE), Host()


def medians(*works: Callable[[], object]) -> list[float]:
    """They take turns, and each starts with the others' threads at rest."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(ROUNDS):
        for work, own in zip(works, times, strict=True):
            LIBRARY.lumat_rest()
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return [1e3 * median(own[4:]) for own in times]


def by_library(skies: list[np.ndarray]) -> Callable[[], None]:
    """Its quickest way, into a picture that it keeps."""
    lighting, images = make("lighting", "lighting_new"), cycle(map(image_of, skies))

    def frame() -> None:
        LIBRARY.lumat_lighting_use_panorama(lighting, next(images))
        call("relight_preview", T.handle, lighting, byref(c.PreviewOptions()), byref(c_void_p()))

    return frame


def by_node(skies: list[np.ndarray], scale: float) -> Callable[[], None]:
    step, frames = round(1 / scale), cycle(range(len(skies)))
    small = [sky.reshape(1024 // step, step, -1, step, 3).mean((1, 3)) for sky in skies]
    pictures = list(map(Picture, small))
    node = host.node(stage=STAGE, Source=lambda t: pictures[int(t)])
    rows = np.ones((1080 // step, 1920 // step + 3, 4), np.float32)

    def frame() -> None:
        node.render_into(rows, (0, 0, *node.prepare(next(frames), scale)))

    return frame


def by_copying() -> Callable[[], None]:
    """The HDR and the output, each once, as RGBA floats."""
    sources = [np.ones((h, w, 4), np.float32) for w, h in ((2048, 1024), (1920, 1080))]
    copies = [source.copy() for source in sources]

    def frame() -> None:
        for source, copy in zip(sources, copies, strict=True):
            np.copyto(copy, source)

    return frame


table("HDR", "Library", "Node", "One copy", "Added, in copies", "Half scale", "Quarter scale")
for name in "lebombo_1k.hdr", "kloppenheim_05_1k.hdr":
    sky = lumat.Lighting(DATA / "panoramas" / name).bake((2048, 1024))
    skies = [np.roll(sky, 300 * k, axis=1) for k in range(3)]
    nodes = [by_node(skies, scale) for scale in (1, 0.5, 0.25)]
    own, copy, whole, *proxies = medians(by_library(skies), by_copying(), *nodes)
    cells = [f"{x:.1f} ms" for x in (own, whole, copy, *proxies)]
    row(name, *cells[:3], f"{(whole - own) / copy:.1f}", *cells[3:])
host.close()
