"""The methods that work from photographs, against render --swap.

Also draws methods.png, a sheet of their dual photographs, and rounds.png, adaptive's patterns.
"""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from harness import PROGRAM, PROJECTOR_BOX, compare, lumat, megabytes, patterns, row, seconds, table
from scenes import box_in_a_lit_room, textured_box

PANEL = 256
NOISE = ("--noise", 0.01)
panels: list[list[Image.Image]] = []


def sizes(side: int) -> list[str]:
    return ["--camera", f"{side}x{side}", "--projector", f"{side}x{side}"]


def render_truths(scene: object, side: int) -> None:
    for name, pattern in patterns(side).items():
        lumat(
            "render",
            scene,
            *sizes(side),
            "--swap",
            "--pattern",
            pattern,
            "--spp",
            128,
            "--seed",
            1,
            "-o",
            f"truth-{name}.exr",
        )


def judge(label: str, side: int, source: object, method: str, *flags: object) -> None:
    """Prints the worst PSNR and the worst energy under the three patterns."""
    took = seconds(
        "capture", source, "--method", method, "--no-strict", *flags, "-o", "measured.lmt"
    )
    results = []
    for name, pattern in patterns(side).items():
        lumat("dual", "measured.lmt", "--pattern", pattern, "-o", "dual.exr")
        results.append(compare("dual.exr", f"truth-{name}.exr"))
    psnr = min(result[0] for result in results)
    energy = max((result[1] for result in results), key=lambda e: abs(e - 1))
    photographs = json.loads(lumat("info", "measured.lmt", "--json"))["patterns"]
    row(
        label,
        method,
        photographs,
        f"{psnr:.1f} dB",
        f"{energy:.3f}",
        f"{took:.0f} s",
        megabytes("measured.lmt"),
    )


def add_panel(path: str, caption: str) -> None:
    lumat("dual", path, "--size", f"{PANEL}x{PANEL}", "-o", "panel.png")
    panel = Image.open("panel.png").convert("RGB")
    ImageDraw.Draw(panel).text((6, 4), caption, font_size=15, stroke_width=2, stroke_fill="black")
    panels[-1].append(panel)


def save_sheet(rows: list[list[Image.Image]], path: str) -> None:
    sheet = Image.new("RGB", ((PANEL + 4) * max(map(len, rows)), (PANEL + 4) * len(rows)), "grey")
    for y, images in enumerate(rows):
        for x, image in enumerate(images):
            sheet.paste(image, ((PANEL + 4) * x + 2, (PANEL + 4) * y + 2))
    sheet.save(path)
    print(f"\nDrew {Path(path).resolve()}")


def on_the_matrix_rig(name: str, scene: object) -> None:
    render_truths(scene, 512)
    lumat("capture", scene, *sizes(512), "--spp", 64, "-o", "rig.lmt")
    panels.append([])
    add_panel("rig.lmt", "traced")
    for method in "robust", "hybrid", "adaptive", "fixed", "gray":
        if method in ("robust", "hybrid", "adaptive"):
            judge(f"{name}, no noise", 512, "rig.lmt", method)
        judge(name, 512, "rig.lmt", method, *NOISE)
        add_panel("measured.lmt", method)


def with_faults() -> None:
    lumat("capture", box_in_a_lit_room(), "--spp", 64, "-o", "lit.lmt")
    for method in "robust", "hybrid", "adaptive":
        judge(
            "box, stray light, black level", 512, "lit.lmt", method, *NOISE, "--black-level", 0.005
        )
        judge(
            "box, 8 bits, clipped at white",
            512,
            "rig.lmt",
            method,
            *NOISE,
            "--bits",
            8,
            "--clip",
            1,
        )


def at_small_sizes() -> None:
    render_truths(PROJECTOR_BOX, 128)
    judge(
        "box 128, threshold 0.001, no noise",
        128,
        PROJECTOR_BOX,
        "adaptive",
        *sizes(128),
        "--threshold",
        0.001,
    )
    for method in "robust", "hybrid", "adaptive", "fixed", "gray":
        judge(
            "box 128, render rig",
            128,
            PROJECTOR_BOX,
            method,
            *sizes(128),
            "--rig",
            "render",
            "--spp",
            4,
            *NOISE,
        )
    render_truths(PROJECTOR_BOX, 64)
    judge(
        "box 64, render rig, no noise",
        64,
        PROJECTOR_BOX,
        "brute",
        *sizes(64),
        "--rig",
        "render",
        "--spp",
        1,
    )


def draw_rounds() -> None:
    """The first pattern of each round. A round's blocks are half as wide as those before."""
    lumat("capture", PROJECTOR_BOX, *sizes(PANEL), "--spp", 16, "-o", "rig.lmt")
    shutil.rmtree("rounds", ignore_errors=True)
    script = f'{shlex.quote(str(PROGRAM))} relight rig.lmt --pattern "$0" -o "$1"'
    lumat(
        "capture",
        "--rig-command",
        f"sh -c {shlex.quote(script)}",
        "--keep-photos",
        "rounds",
        "--projector",
        f"{PANEL}x{PANEL}",
        "--method",
        "adaptive",
        "-o",
        "measured.lmt",
    )
    firsts: dict[int, Image.Image] = {}
    for path in sorted(Path("rounds").glob("*.png")):
        image = Image.open(path).convert("RGB")
        edges = np.flatnonzero(np.diff(np.array(image)[..., 0].astype(int), axis=1).any(axis=0)) + 1
        if len(edges):
            firsts.setdefault(int(np.gcd.reduce([*edges, PANEL])), image)
    rounds = list(firsts.values())
    save_sheet([rounds[:4], rounds[4:]], "rounds.png")


table("Scene", "Method", "Photographs", "PSNR", "Energy", "Time", "File")
on_the_matrix_rig("box", PROJECTOR_BOX)
with_faults()
on_the_matrix_rig("room", "builtin:room")
on_the_matrix_rig("textured box", textured_box())
at_small_sizes()
save_sheet(panels, "methods.png")
draw_rounds()
