"""The head under light that is new in every frame, its passes, and its first frame as a whole
command. All are beside the release's."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean, mean
from typing import TYPE_CHECKING

from harness import DATA, HEAD, PANORAMAS, PROGRAM, ROOT, released_program, row, seconds_of, table
from references import SUBJECTS

if TYPE_CHECKING:
    from lumat import Transport

ROOM, SHOT_FROM = DATA / "sets/living-room/living_room.obj", (-2.5, 1.5, -3)


def typical_frame(T: "Transport", path: Path, case: str) -> float:
    from lumat import Lighting, Set, read_image

    panorama, times = read_image(path)[..., :3], []
    factor = 2048 // panorama.shape[1]
    large = panorama.repeat(factor, axis=0).repeat(factor, axis=1)
    in_room, lighting = case in ("moved", "scaled"), Lighting(panorama)
    if in_room:
        scale = 0.03 if case == "scaled" else None
        lighting = Lighting(Set(ROOM, [(panorama, SHOT_FROM)]), at=SHOT_FROM, scale=scale)
    for number in range(4):
        graded = large * (1 + 0.1 * number)
        start = time.perf_counter()
        if case == "graded":
            lighting = Lighting(graded)
        if in_room:
            lighting.at = (-3.2 + 0.1 * number, 1.5, -2.4)
        lighting.rotate = 120 * number
        (T.layers if case == "passes" else T.relight)(lighting)
        times.append(time.perf_counter() - start)
    return mean(times[1:])


def measure(stage: str, case: str) -> float:
    """By whichever package is on the path."""
    from lumat import Transport

    T = Transport(stage)
    return geometric_mean(typical_frame(T, path, case) for path in PANORAMAS)


def main() -> None:
    released = released_program()
    old, new = "head-released.lmt", SUBJECTS["head"].stage()
    seconds_of(released, "stage", HEAD, "-o", old)

    builds = [(released, released.parents[1], old), (PROGRAM, ROOT, new)]
    for program, _, stage in builds:
        seconds_of(program, "stage", HEAD, "--passes", "-o", f"passes-{stage}")

    def both(case: str) -> list[float]:
        times = []
        for program, root, stage in builds:
            library = program.with_name("liblumat.so")
            paths = {"PYTHONPATH": str(root / "python"), "LUMAT_LIBRARY": str(library)}
            asked = "turned" if (program, case) == (released, "graded") else case
            command = [sys.executable, __file__, "passes-" * (case == "passes") + stage, asked]
            times.append(float(subprocess.check_output(command, env=os.environ | paths)))
        return times

    def report(name: str, before: float, now: float) -> None:
        row(name, f"{1e3 * before:.0f} ms", f"{1e3 * now:.0f} ms", f"{before / now:.1f}x")

    table("Frame", "Release", "Now", "Ratio")
    report("A new 2k panorama, against the release's further frame", *both("graded"))
    report("A new position in the living room", *both("moved"))
    report("The same with `--scale 0.03`", *both("scaled"))
    report("A further frame with all its passes", *both("passes"))
    firsts = [
        geometric_mean(
            seconds_of(program, "relight", stage, "--env", panorama, "-o", "a.exr", runs=2)
            for panorama in PANORAMAS
        )
        for program, stage in [(released, old), (PROGRAM, new)]
    ]
    report("The first, as a whole command", *firsts)


if sys.argv[1:]:
    print(measure(*sys.argv[1:]))
else:
    main()
