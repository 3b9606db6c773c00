"""Further frames of each subject under every panorama: beside the release's, and beside `render`
with Open Image Denoise. Arguments name some of the subjects."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import OpenEXR

from denoiser import QUALITIES, Denoiser
from harness import (
    PANORAMAS,
    PROGRAM,
    ROOT,
    Pixels,
    lumat,
    megabytes,
    read_exr,
    released_program,
    row,
    seconds_of,
    table,
)
from references import ROTATIONS, SUBJECTS, Subject, on_lattice, reference, score

RELEASED = released_program()

# The peer's time is for this PSNR, or for lumat's if that is lower.
ENOUGH = {"head": 45, "skin": 40, "hair": 40}


@dataclass
class Frames:
    """For each panorama: the mean time, and the worst PSNR and energy of the rotations."""

    times: Pixels
    decibels: Pixels
    energies: Pixels

    def cells(self, k: int) -> tuple[str, str]:
        return f"{1e3 * self.times[k]:.0f} ms", f"{self.decibels[k]:.1f} dB"


def frames_of(subject: Subject, program: Path, stage: str, *quality: str) -> Frames:
    package = (ROOT if program == PROGRAM else program.parents[1]) / "python"
    paths = {"PYTHONPATH": str(package), "LUMAT_LIBRARY": str(program.with_name("liblumat.so"))}
    command = [
        sys.executable,
        ROOT / "bench/frames.py",
        stage,
        "frames.npz",
        subject.step,
        *quality,
    ]
    subprocess.run(list(map(str, command)), check=True, env=os.environ | paths)
    results = np.load("frames.npz")
    truths = [reference(subject, sky, rotate)[0] for sky in PANORAMAS for rotate in ROTATIONS]
    scores = np.reshape(list(map(score, results["pictures"], truths)), (len(PANORAMAS), -1, 2))
    times = results["times"].reshape(len(PANORAMAS), -1).mean(axis=1)
    return Frames(times, scores[..., 0].min(axis=1), np.abs(scores[..., 1] - 1).max(axis=1))


def denoisers_of(stage: str) -> list[Denoiser]:
    lumat("relight", stage, "--env", PANORAMAS[0], "--passes", "--quiet", "-o", "guides.exr")
    with OpenEXR.File("guides.exr", separate_channels=True) as file:
        planes = {name: part.pixels for name, part in file.channels().items()}
    albedo, normal = (
        np.dstack([planes[f"{layer}.{channel}"] for channel in channels])
        for layer, channels in [("albedo", "RGB"), ("normal", "XYZ")]
    )
    return [Denoiser(albedo, normal, quality) for quality in QUALITIES]


def peer_time(subject: Subject, panorama: Path, denoisers: list[Denoiser], wanted: float) -> float:
    """The paths double until each denoiser passes the PSNR or is already the slower. Loading the
    scene and writing the picture are not counted."""
    render = "render", subject.scene, "--env", panorama, "-o", "noisy.exr"
    idle = seconds_of(PROGRAM, *render, "--spp", 1, "--size", "1x1")
    truth = reference(subject, panorama, 0)[0]
    curves: list[list[tuple[float, float]]] = [[] for _ in denoisers]
    best, spp = np.inf, 1
    while any(not curve or curve[-1][1] < best for curve in curves):
        traced = seconds_of(PROGRAM, *render, "--spp", spp) - idle
        for denoiser, curve in zip(denoisers, curves, strict=True):
            if curve and curve[-1][1] >= best:
                continue
            clean, took = denoiser(read_exr("noisy.exr"))
            curve.append((score(on_lattice(clean, subject.step), truth)[0], traced + took))
            if curve[-1][0] >= wanted:
                decibels, times = np.transpose(curve[-2:])
                best = min(best, float(np.exp(np.interp(wanted, decibels, np.log(times)))))
                curve.append((np.inf, np.inf))
        spp *= 2
    return best


def against_the_peer(subject: Subject, stage: str, now: Frames, staging: float) -> None:
    denoisers, times = denoisers_of(stage), []
    table(subject.name, "PSNR", "`render` and denoiser", "Ratio")
    for panorama, own, decibels in zip(PANORAMAS, now.times, now.decibels, strict=True):
        wanted = min(ENOUGH[subject.name], decibels)
        times.append(peer_time(subject, panorama, denoisers, wanted))
        row(panorama.stem, f"{wanted:.1f} dB", f"{times[-1]:.2f} s", f"{times[-1] / own:.0f}x")
    peer, own = geometric_mean(times), geometric_mean(now.times)
    row("Geometric mean", "", f"{peer:.2f} s", f"{peer / own:.0f}x")
    print(f"\nThe stage has paid for itself after {np.ceil(staging / (peer - own)):.0f} frames.")


def judge(subject: Subject) -> None:
    old, new, small = (f"{subject.name}-{kind}.lmt" for kind in ("released", "default", "small"))
    old_staging = seconds_of(RELEASED, "stage", subject.scene, "-o", old)
    staging = seconds_of(PROGRAM, "stage", subject.scene, "-o", new)
    lumat("compress", new, "-o", small)
    table(subject.name, "`stage`", "File", "Compressed")
    row("Release", f"{old_staging:.1f} s", megabytes(old), "")
    row("Now", f"{staging:.1f} s", megabytes(new), megabytes(small))

    before, now = frames_of(subject, RELEASED, old), frames_of(subject, PROGRAM, new)
    compressed = frames_of(subject, PROGRAM, small)
    ratios = before.times / now.times
    table(subject.name, "Release", "PSNR", "Now", "PSNR", "Ratio", "Energy", "Compressed")
    for k, panorama in enumerate(PANORAMAS):
        energy, lossy = f"{now.energies[k]:.1%}", compressed.cells(k)[1]
        row(panorama.stem, *before.cells(k), *now.cells(k), f"{ratios[k]:.0f}x", energy, lossy)
    means = [f"{1e3 * geometric_mean(frames.times):.0f} ms" for frames in (before, now)]
    row("Geometric mean", means[0], "", means[1], "", f"{geometric_mean(ratios):.0f}x", "", "")
    if subject.name == "head":
        table("`--quality`", "Time", "Worst PSNR", "Most below the release")
        for quality in "draft", "best":
            own = frames_of(subject, PROGRAM, new, quality)
            time, lost = 1e3 * geometric_mean(own.times), max(before.decibels - own.decibels)
            row(quality, f"{time:.0f} ms", f"{min(own.decibels):.1f} dB", f"{lost:.1f} dB")
    if subject.name in ENOUGH:
        against_the_peer(subject, new, now, staging)


for name in sys.argv[1:] or SUBJECTS:
    judge(SUBJECTS[name])
