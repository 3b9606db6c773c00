"""capture against the first release, at equal error. It builds that one from the git history."""

import subprocess
import time
from functools import partial
from pathlib import Path

from harness import (
    FIRST_RELEASE,
    PROGRAM,
    PROJECTOR_BOX,
    RELEASE,
    compare,
    lumat,
    patterns,
    released_program,
    row,
    table,
)
from peer import timer_of_quality

SPP = 64
SIZES = ["--camera", "512x512", "--projector", "512x512"]
PATTERNS = [patterns(512)[name] for name in ("white", "checker")]


def trial(program: Path, scene: object, spp: int) -> tuple[float, float]:
    """The mean PSNR of the duals, and the time of the whole command."""
    start = time.perf_counter()
    command = [program, "capture", scene, *SIZES, "--spp", spp, "-o", "T.lmt"]
    subprocess.run(list(map(str, command)), check=True)
    took, total = time.perf_counter() - start, 0.0
    for pattern in PATTERNS:
        lumat("dual", "T.lmt", "--pattern", pattern, "-o", "dual.exr")
        total += compare("dual.exr", f"truth-{pattern}")[0]
    return total / len(PATTERNS), took


released = released_program(FIRST_RELEASE)
table("Scene", "PSNR", RELEASE, "lumat", "Ratio")
for name, scene in {"projector-box": PROJECTOR_BOX, "`builtin:room`": "builtin:room"}.items():
    for pattern in PATTERNS:
        swapped = ["--swap", "--pattern", pattern, "--spp", 512, "--seed", 1]
        lumat("render", scene, *SIZES, *swapped, "-o", f"truth-{pattern}")
    decibels, theirs = trial(released, scene, SPP)
    took = timer_of_quality(partial(trial, PROGRAM, scene), SPP // 2)(decibels)
    row(name, f"{decibels:.1f} dB", f"{theirs:.1f} s", f"{took:.1f} s", f"{theirs / took:.1f}x")
