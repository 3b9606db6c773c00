"""What the benchmarks share: running lumat, timing it, and printing tables."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import OpenEXR
from numpy.typing import NDArray

Pixels = NDArray[np.float64]

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("LUMAT_PROGRAM", ROOT / "build/lumat")).resolve()
DATA = Path(os.environ.get("LUMAT_DATA", ROOT.parent / "shared/data")).resolve()
FIRST_RELEASE, RELEASE = "32dfc43", "f849c6c"
PROJECTOR_BOX = DATA / "scenes/projector-box/scene.xml"
HEAD = DATA / "head/head.xml"
PANORAMAS = sorted([*DATA.glob("panoramas/*.hdr"), *DATA.glob("panoramas/*.exr")])


def lumat(*args: object) -> str:
    command = [str(PROGRAM), *map(str, args)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds(*args: object) -> float:
    start = time.perf_counter()
    lumat(*args)
    return time.perf_counter() - start


def peak_memory(*args: object, program: Path = PROGRAM) -> int:
    """The most bytes that were resident at once. A child starts with its parent's count, so the
    parent is a new, small one."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, program, *map(str, args)])
    return 1024 * int(printed.split()[-1])


def released_program(commit: str = RELEASE) -> Path:
    folder = Path(commit).resolve()
    if not folder.exists():
        folder.mkdir()
        tree = subprocess.run(
            ["git", "-C", ROOT, "archive", commit], check=True, stdout=subprocess.PIPE
        ).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=tree, check=True)
    for script in "scripts/setup", "scripts/build":
        subprocess.run([folder / script], check=True, stdout=subprocess.DEVNULL)
    return folder / "build/lumat"


def seconds_of(program: Path, *args: object, runs: int = 1) -> float:
    """The least of several runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([program, *map(str, args), "--quiet"], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def exact_head() -> str:
    """T alone. It takes minutes, so it is kept from run to run."""
    if not Path("head-1024.lmt").exists():
        lumat("stage", HEAD, "--spp", 64, "--dome-only", "--no-denoise", "-o", "head-1024.lmt")
    return "head-1024.lmt"


def compare(image: object, reference: object, *flags: str) -> tuple[float, float]:
    """PSNR and energy."""
    result = json.loads(lumat("compare", image, reference, "--json", *flags))
    return result["psnr"], result["energy"]


def megabytes(path: str) -> str:
    return f"{Path(path).stat().st_size / 1e6:.0f} MB"


def read_exr(path: str) -> Pixels:
    with OpenEXR.File(path) as file:
        channels = file.channels()
        return np.array((channels.get("RGBA") or channels["RGB"]).pixels, dtype=np.float64)


def write_exr(path: str, pixels: Pixels) -> str:
    rgb = pixels if pixels.ndim == 3 else np.stack([pixels] * 3, axis=-1)
    OpenEXR.File({}, {"RGB": np.ascontiguousarray(rgb, dtype=np.float32)}).write(path)
    return path


def patterns(side: int) -> dict[str, str]:
    """The files of the patterns that a dual is judged under."""
    y, x = np.indices((side, side)) * 8 // side
    shapes = {"white": x >= 0, "half-lit": x < 4, "checker": (x + y) % 2}
    return {name: write_exr(f"{name}-{side}.exr", lit * 1.0) for name, lit in shapes.items()}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")
