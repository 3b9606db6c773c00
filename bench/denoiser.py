"""Open Image Denoise, from conda-forge, as a peer. It needs micromamba."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from harness import ROOT, Pixels

PREFIX = Path("oidn").resolve()
QUALITIES = "fast", "high"

if not PREFIX.exists():
    options = ["--yes", "--quiet", "--prefix", str(PREFIX), "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", *options, "openimagedenoise"], check=True)


class Denoiser:
    """It is set up once, with clean guides, as for a sequence."""

    def __init__(self, albedo: ArrayLike, normal: ArrayLike, quality: str) -> None:
        shape, shared = np.shape(albedo), f"denoiser-{quality}.floats"
        self.images = np.memmap(shared, np.float32, "w+", shape=(4, *shape))
        self.images[:2] = np.array([albedo, normal])
        command = [sys.executable, ROOT / "bench/denoiser_process.py", PREFIX, quality, shared]
        self.process = subprocess.Popen(
            list(map(str, [*command, shape[1], shape[0]])),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self(albedo)

    def __call__(self, noisy: ArrayLike) -> tuple[Pixels, float]:
        """The clean picture, and the seconds that it took."""
        assert self.process.stdin
        assert self.process.stdout
        self.images[2] = np.asarray(noisy)[..., :3]
        self.process.stdin.write(b"\n")
        took = float(self.process.stdout.readline())
        return np.array(self.images[3], np.float64), took
