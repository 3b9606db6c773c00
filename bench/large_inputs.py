"""Inputs whose cost could grow faster than their size, and what verifying a file costs."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from harness import (
    PANORAMAS,
    PROGRAM,
    exact_head,
    lumat,
    released_program,
    row,
    seconds_of,
    table,
    write_exr,
)

TINY = "--size", "8x8", "--spp", 1, "-o", "a.exr"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def materials(count: int, gloss: bool) -> list[object]:
    coats = (f"Ks 0.5 0.5 0.5\nNs {5 + k * 900 / count}\n" * gloss for k in range(count))
    Path("m.mtl").write_text(
        "".join(f"newmtl m{k}\nKd 0.5 0.4 0.3\n{c}" for k, c in enumerate(coats))
    )
    faces = "".join(f"usemtl m{k}\nf 1 2 3\n" for k in range(count))
    Path("m.obj").write_text(f"mtllib m.mtl\n{TRIANGLE}{faces}")
    return ["render", "m.obj", *TINY]


def star(corners: int) -> list[object]:
    angles, radii = np.linspace(0, 2 * np.pi, corners, endpoint=False), [1, 0.9] * (corners // 2)
    points = zip(radii * np.cos(angles), radii * np.sin(angles), strict=True)
    face = " ".join(map(str, range(1, corners + 1)))
    Path("m.obj").write_text("".join(f"v {x:.9f} {y:.9f} 0\n" for x, y in points) + f"f {face}\n")
    return ["render", "m.obj", *TINY]


def libraries(count: int) -> list[object]:
    Path("m.mtl").write_text("".join(f"newmtl m{k}\nKd 0.5 0.4 0.3\n" for k in range(count)))
    Path("m.obj").write_text("mtllib m.mtl\n" * count + f"{TRIANGLE}usemtl m0\nf 1 2 3\n")
    return ["render", "m.obj", *TINY]


def names(count: int) -> list[object]:
    folder = Path(f"names-{count}")
    folder.mkdir(exist_ok=True)
    picture, lines = Path(write_exr("a.exr", np.ones((2, 2)))).read_bytes(), []
    for k in range(count):
        (folder / f"photo{k}.exr").write_bytes(picture)
        z, angle = 1 - (k + 0.5) / count, 2.399963 * k
        across = np.sqrt(1 - z * z)
        lines.append(f"PHOTO{k}.EXR {across * np.cos(angle)} {across * np.sin(angle)} {z}\n")
    (folder / "set.lp").write_text("".join(lines))
    return ["import", folder / "set.lp", "-o", "S.lmt"]


RELEASED = released_program()
CASES: list[tuple[str, int, Callable[[int], list[object]]]] = [
    ("matte materials", 2000, lambda count: materials(count, gloss=False)),
    ("plastics", 2000, lambda count: materials(count, gloss=True)),
    ("corners of a concave polygon", 40000, star),
    ("`mtllib` lines", 5000, libraries),
    ("`.lp` names in another case", 4000, names),
]
table("Input", "Version 0.1", "Now", "Now, with four times as many")
for title, count, write in CASES:
    times = [seconds_of(program, *write(count)) for program in (RELEASED, PROGRAM)]
    row(
        f"{count:,} {title}",
        *(f"{t:.2f} s" for t in [*times, seconds_of(PROGRAM, *write(4 * count))]),
    )

lumat("compress", exact_head(), "-o", "C.lmt")
RELIGHT = "relight", "C.lmt", "--env", PANORAMAS[0], "--dome-only", "--half", "-o"
JOBS: dict[str, list[object]] = {
    "One frame": ["a.exr"],
    "51 frames": ["a.#.exr", "--turntable", 51],
}
table("The compressed head, `--dome-only`", "Version 0.1, which verifies nothing", "Now")
for title, words in JOBS.items():
    runs = [[seconds_of(p, *RELIGHT, *words) for p in (RELEASED, PROGRAM)] for _ in range(9)]
    row(title, *(f"{1000 * t:.0f} ms" for t in np.min(runs, axis=0)))
