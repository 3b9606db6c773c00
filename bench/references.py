"""References from `render --env`, for the pixels of a lattice. They are kept from run to run."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from harness import DATA, HEAD, PROGRAM, Pixels, lumat, read_exr

ROTATIONS = 0, 120, 240
LEAST_PSNR = 52.5  # Of a reference's own noise.


@dataclass(frozen=True)
class Subject:
    name: str
    scene: object
    side: int
    step: int  # Of the lattice.
    first_spp: int

    def stage(self) -> str:
        """With default settings. It is kept from run to run."""
        path = Path(f"{self.name}-default.lmt")
        if not path.exists():
            lumat("stage", self.scene, "-o", path)
        return str(path)


SUBJECTS = {
    subject.name: subject
    for subject in [
        Subject("head", HEAD, 1024, 8, 512),
        Subject("skin", DATA / "head/skin.xml", 1024, 24, 4096),
        Subject("hair", DATA / "head/hair.xml", 1024, 16, 1024),
        Subject("still-life", "builtin:still-life", 512, 4, 1024),
    ]
}


def on_lattice(picture: ArrayLike, step: int) -> Pixels:
    pixels = np.asarray(picture)
    side = len(pixels) // step
    return pixels[step // 2 :: step, step // 2 :: step][:side, :side].astype(np.float64)


def score(picture: Pixels, reference: Pixels) -> tuple[float, float]:
    """PSNR and energy, as `compare --covered` has them."""
    covered = reference[..., 3] > 0
    a, b = picture[covered][:, :3], reference[covered][:, :3]
    white = np.percentile(b, 99)
    error = np.clip(a / white, 0, 1) - np.clip(b / white, 0, 1)
    return float(-10 * np.log10(np.mean(error**2))), float(a.sum() / b.sum())


def render_lattice(subject: Subject, panorama: Path, rotate: float, spp: int, seed: int) -> Pixels:
    path = Path("references", f"{subject.name}-{panorama.stem}-{rotate}-{spp}-{seed}.exr")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        args = [subject.scene, panorama, rotate, subject.side, subject.step, spp, seed, path]
        subprocess.run([PROGRAM.parent / "bench/render_lattice", *map(str, args)], check=True)
    return read_exr(str(path))


def reference(subject: Subject, panorama: Path, rotate: float) -> tuple[Pixels, float]:
    """The mean of two halves that share no path, and the PSNR of its noise."""
    halves = np.zeros((2, subject.side // subject.step, subject.side // subject.step, 4))
    rounds = 0
    while True:
        for k, half in enumerate(halves):
            half += render_lattice(
                subject, panorama, rotate, subject.first_spp, 100 + 2 * rounds + k
            )
        rounds += 1
        noise = score(halves[0] / rounds, halves[1] / rounds)[0] + 20 * np.log10(2)
        if noise >= LEAST_PSNR:
            return halves.mean(axis=0) / rounds, noise
