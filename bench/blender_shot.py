"""A rigged head with hair and a moving camera, from PyPI's bpy, against Cycles. It needs
micromamba."""

import subprocess
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from harness import DATA, PANORAMAS, ROOT, Pixels, lumat, read_exr, row, seconds, table
from library import turntable
from references import SUBJECTS, score

FRAMES, SIDE = (1, 12, 24, 36, 48), 192
SIZE = "--size", f"{SIDE}x{SIDE}"
LIGHTINGS: dict[str, list[object]] = {
    "sky": ["--env", DATA / "panoramas/lebombo_1k.hdr", "--rotate", 90],
    "sun": ["--light", "1,1,1,3,3,3,0.5"],
}


def blender(script: str, *args: object) -> None:
    if not Path("bpy").exists():
        packages = ["--channel", "conda-forge", "python=3.13", "pip"]
        prefix = Path("bpy").resolve()
        subprocess.run(["micromamba", "create", "-yq", "--prefix", prefix, *packages], check=True)
        subprocess.run(["bpy/bin/pip", "install", "--quiet", "bpy"], check=True)
    words = [
        "bpy/bin/python",
        "-E",
        ROOT / "bench/bpy_blender.py",
        "-P",
        ROOT / script,
        "--",
        *args,
    ]
    subprocess.run(list(map(str, words)), check=True, stdout=subprocess.DEVNULL)


def overlap(a: Pixels, b: Pixels) -> float:
    return float(np.minimum(a, b)[..., 3].sum() / np.maximum(a, b)[..., 3].sum())


def worst_outline(truth: str, *scene: object) -> str:
    overlaps = []
    for frame in FRAMES:
        moment = "--frames", f"{frame}-{frame}", "--light", "0,0,1", "--max-depth", 2
        lumat("render", *scene, *SIZE, *moment, "--spp", 16, "-q", "-o", "outline.exr")
        overlaps.append(overlap(read_exr("outline.exr"), read_exr(f"cycles-{truth}.{frame}.exr")))
    return f"{min(overlaps):.1%}"


def against_cycles() -> None:
    table("Frame", "Alpha's overlap", "Soft sky", "Energy", "Sun", "Energy")
    for frame in FRAMES:
        lumat("stage", "shot.glb", *SIZE, "--frames", f"{frame}-{frame}", "-q", "-o", "shot.#.lmt")
        cells = []
        for name, lighting in LIGHTINGS.items():
            lumat("relight", f"shot.{frame}.lmt", *lighting, "-o", f"lumat-{name}.{frame}.exr")
            ours, theirs = (read_exr(f"{who}-{name}.{frame}.exr") for who in ("lumat", "cycles"))
            decibels, energy = score(ours, theirs)
            cells += [f"{decibels:.1f} dB", f"{energy:.3f}"]
        row(frame, f"{overlap(ours, theirs):.1%}", *cells)


def other_formats() -> None:
    """Only a .blend file keeps the hair's opacity."""
    table("File", "The least overlap")
    fox = "--eye", "220,90,120", "--look-at", "0,40,0", "--fov", 39.598
    row("Fox.glb", worst_outline("fox", DATA / "gltf-shots/Fox.glb", *fox))
    row("shot.fbx", worst_outline("cards", "shot.fbx"))
    for name, truth in ("shot.blend", "sun"), ("shot.usdc", "cards"), ("shot.abc", "cards"):
        blender("examples/blender_gltf.py", name, f"{name}.glb")
        row(f"{name}, through `blender_gltf.py`", worst_outline(truth, f"{name}.glb", *SIZE))


def further_frame(stage: str) -> str:
    times = []
    for panorama in PANORAMAS:
        frame = turntable(stage, panorama, False)
        frame(0)
        start = time.perf_counter()
        frame(120), frame(240)
        times.append((time.perf_counter() - start) / 2)
    return f"{1e3 * geometric_mean(times):.0f} ms"


def speed() -> None:
    staging = seconds("stage", "shot.glb", "--frames", "24-24", "-q", "-o", "large.#.lmt")
    table("1024x1024", "`stage`", "A further frame")
    row("Frame 24", f"{staging:.0f} s", further_frame("large.24.lmt"))
    row("hair.xml", "", further_frame(SUBJECTS["hair"].stage()))
    row("head.xml", "", further_frame(SUBJECTS["head"].stage()))


if __name__ == "__main__":
    blender("bench/blender_shot_scene.py", DATA, SIDE, *FRAMES)
    against_cycles()
    other_formats()
    speed()
