"""Mitsuba 3 as a peer, and the measures that comparisons at equal error need."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from harness import Pixels

# Dr.Jit's code needs LLVM 17 or later, and it may pick an older one if left to itself.
LIBRARIES = sorted(Path("/usr/lib").glob("*/libLLVM-[12][0-9].so*"))
if LIBRARIES:
    os.environ.setdefault("DRJIT_LIBLLVM_PATH", str(LIBRARIES[-1]))

import mitsuba  # noqa: E402

mi: Any = mitsuba

VARIANTS = ["llvm_ad_rgb", "scalar_rgb"]


def resized(scene: Path, side: int, extra: str = "") -> str:
    """The scene's XML with a square film, absolute file names, and `extra` inside it."""
    text = re.sub(r'(name="(?:width|height)" value=)"[^"]*"', rf'\1"{side}"', scene.read_text())
    text = re.sub(r'(name="filename" value=")(?!\$)', rf"\1{scene.parent}/", text)
    return text.replace("</scene>", extra + "</scene>")


def load(xml: str, variant: str = VARIANTS[0], sampler: str = "multijitter", **defines: Any) -> Any:
    mi.set_variant(variant)
    mi.set_log_level(mi.LogLevel.Error)
    xml = re.sub(r"<sampler.*?</sampler>", "", xml, flags=re.DOTALL)
    return mi.load_string(
        xml.replace("</sensor>", f'<sampler type="{sampler}"/></sensor>'), **defines
    )


def render(scene: Any, spp: int, seed: int = 0) -> Pixels:
    return np.array(mi.render(scene, spp=spp, seed=seed), dtype=np.float64)[..., :3]


def converged(scene: Any, passes: int) -> Pixels:
    """The mean of several pictures of 256 paths per pixel."""
    return np.array(np.mean([render(scene, 256, 100 + seed) for seed in range(passes)], axis=0))


def best_time(work: Callable[[], object], rounds: int = 3) -> float:
    """The quickest of several runs, so a first one that compiles does not count."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def psnr(image: Pixels, reference: Pixels) -> float:
    white = np.percentile(reference, 99)
    error = np.clip(image[..., :3] / white, 0, 1) - np.clip(reference / white, 0, 1)
    return float(-10 * np.log10(np.mean(error**2)))


def time_to_reach(
    wanted: float, trial: Callable[[int], tuple[float, float]], spp: int = 4
) -> float:
    """Doubles the paths until trial(spp), a PSNR and a time, passes `wanted`, and interpolates."""
    results = [trial(spp)]
    while results[-1][0] < wanted and spp < 4096:
        spp *= 2
        results.append(trial(spp))
    decibels, times = np.transpose(results)
    return float(np.exp(np.interp(wanted, decibels, np.log(times), right=np.inf)))
