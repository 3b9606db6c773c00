"""Mitsuba 3 as a peer, and the measures that comparisons at equal error need."""

import hashlib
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
mi.set_variant("llvm_ad_rgb")
mi.set_log_level(mi.LogLevel.Error)

SAMPLERS = ["independent", "stratified", "multijitter", "orthogonal", "ldsampler"]

Truth = tuple[Pixels, Pixels]


def resized(scene: Path, width: int, height: int, extra: str = "") -> str:
    """The scene's XML with another film, absolute file names, and `extra` inside it."""
    text = scene.read_text()
    for name, value in ("width", width), ("height", height):
        text = re.sub(rf'(name="{name}" value=)"[^"]*"', rf'\1"{value}"', text)
    text = re.sub(r'(name="(?:filename|slide)" value=")(?!\$)', rf"\1{scene.parent}/", text)
    return text.replace("</scene>", extra + "</scene>")


def load(xml: str, sampler: str = "multijitter", **defines: Any) -> Any:
    xml = re.sub(r"<sampler.*?</sampler>", "", xml, flags=re.DOTALL)
    return mi.load_string(
        xml.replace("</sensor>", f'<sampler type="{sampler}"/></sensor>'), **defines
    )


def render(scene: Any, spp: int, seed: int = 0) -> Pixels:
    """A sampler that cannot make `spp` paths takes the next count that it can."""
    sampler = scene.sensors()[0].sampler()
    sampler.set_sample_count(spp)
    picture = mi.render(scene, spp=sampler.sample_count(), seed=seed)
    return np.array(picture, dtype=np.float64)[..., :3]


def converged(scene: Any, key: str, passes: int = 2) -> Truth:
    """Two pictures with independent noise, of `passes` times 256 paths. `key` names their file."""
    path = Path(f"truth-{hashlib.sha1(f'{key}{passes}'.encode()).hexdigest()}.npy")
    if not path.exists():
        pictures = [render(scene, 256, 100 + seed) for seed in range(2 * passes)]
        np.save(path, [np.mean(pictures[half::2], axis=0) for half in (0, 1)])
    first, second = np.load(path)
    return first, second


def best_time(work: Callable[[], object], rounds: int = 3) -> float:
    """The quickest of several runs, so a first one that compiles does not count."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def psnr(image: Pixels, truth: Truth) -> float:
    """As `compare`. The product of two independent differences leaves out the truth's own noise."""
    white = np.percentile((truth[0] + truth[1]) / 2, 99)
    own, first, second = (np.clip(picture[..., :3] / white, 0, 1) for picture in (image, *truth))
    return float(-10 * np.log10(np.mean((own - first) * (own - second))))


def timer_of_quality(
    trial: Callable[[int], tuple[float, float]], spp: int
) -> Callable[[float], float]:
    """The time to reach a PSNR. It doubles the paths until trial(spp), a PSNR and a time, passes
    that, and interpolates. Below the first trial, it gives that trial's time."""
    results = [trial(spp)]

    def time_to_reach(wanted: float) -> float:
        while results[-1][0] < wanted and spp << len(results) <= 4096:
            results.append(trial(spp << len(results)))
        decibels, times = np.transpose(results)
        return float(np.exp(np.interp(wanted, decibels, np.log(times), right=np.inf)))

    return time_to_reach
