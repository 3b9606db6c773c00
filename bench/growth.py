"""How time grows with pixels, lights and threads, and the heap of a 3840x2160 stage."""

import resource
import subprocess
import time
from functools import cache
from pathlib import Path

from harness import HEAD, PANORAMAS, PROGRAM, PROJECTOR_BOX, lumat, megabytes, row, seconds, table


def best(*args: object) -> float:
    return min(seconds(*args) for _ in range(2))


def cpu_seconds(*args: object, runs: int) -> float:
    """The least of several runs, user and system."""
    times = []
    for _ in range(runs):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        lumat(*args)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


START_UP = cpu_seconds("--version", runs=10)


@cache
def stage_times(side: int, lights: int) -> list[float]:
    """On one thread, and less the program's start, which would flatter the ratios."""
    size = ["--size", f"{side}x{side}", "--lights", lights]
    jobs: list[tuple[list[object], int]] = [
        (["stage", HEAD, *size, "--spp", 4, "-o", "S.lmt"], 1),
        (["compress", "S.lmt", "-o", "C.lmt"], 5),
        (["relight", "S.lmt", "--env", PANORAMAS[0], "--dome-only", "-o", "a.exr"], 5),
    ]
    return [cpu_seconds(*args, "--threads", 1, runs=runs) - START_UP for args, runs in jobs]


def under_heap_limit(*args: object) -> str:
    """RLIMIT_DATA counts all private memory, and not a mapped file."""
    start = time.perf_counter()
    subprocess.run(
        [PROGRAM, *map(str, args)],
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9)),
    )
    return f"{time.perf_counter() - start:.0f} s"


# Each ratio of times is scaled from its own step in size to a step of ten.
table("Ten times the", "`stage`", "`compress`", "`relight`")
for name, small, large, factor in [
    ("pixels, 162x162 to 512x512", (162, 162), (512, 162), (512 / 162) ** 2),
    ("lights, 42 to 642, at 162x162", (162, 42), (162, 642), 642 / 42),
    ("lights, 42 to 642, at 512x512", (512, 42), (512, 642), 642 / 42),
    ("lights, 162 to 2562, at 162x162", (162, 162), (162, 2562), 2562 / 162),
]:
    row(
        name,
        *(
            f"{b / a * 10 / factor:.1f}x"
            for a, b in zip(stage_times(*small), stage_times(*large), strict=True)
        ),
    )

table("Work", "Two threads over one")
SMALL = ["--camera", "256x256", "--projector", "256x256", "--spp", 32]
WORKS: dict[str, list[object]] = {
    "render": [PROJECTOR_BOX, *SMALL, "-o", "a.exr"],
    "capture": [PROJECTOR_BOX, *SMALL, "-o", "T.lmt"],
    "stage": [HEAD, "--size", "256x256", "--spp", 16, "-o", "S.lmt"],
}
for command, args in WORKS.items():
    one, two = (best(command, *args, "--threads", threads) for threads in (1, 2))
    row(f"`{command}`", f"{one / two:.2f}x")

Path("wall.obj").write_text("v -9 -9 0\nv 9 -9 0\nv 9 9 0\nv -9 9 0\nf 1 2 3 4\n")
table("3840x2160, no empty tiles, in 1 GB of heap", "Time", "File")
WALL = ["stage", "wall.obj", "--fov", 5, "--size", "3840x2160", "--spp", 1]
RELIGHT = ["relight", "S.lmt", "--env", PANORAMAS[0], "-o"]
row("`stage`", under_heap_limit(*WALL, "-o", "S.lmt"), megabytes("S.lmt"))
row("`relight`", under_heap_limit(*RELIGHT, "a.exr"), "")
row("`relight --turntable 2`", under_heap_limit(*RELIGHT, "a.#.exr", "--turntable", 2), "")
row("`relight --dome-only`", under_heap_limit(*RELIGHT, "a.exr", "--dome-only"), "")
row("`compress`", under_heap_limit("compress", "S.lmt", "-o", "C.lmt"), megabytes("C.lmt"))
Path("S.lmt").unlink()
row("`stage --psnr`", under_heap_limit(*WALL, "--psnr", 45, "-o", "C.lmt"), megabytes("C.lmt"))
