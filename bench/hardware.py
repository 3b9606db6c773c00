"""The methods on hard scenes and faulty rigs, and hadamard on the hidden card.

It also draws the manual's card. With one argument, it runs only the hard rigs, at that size.
"""

import json
import subprocess
import sys

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rigs import SCENES, SOFT, judge, sizes

from harness import (
    ROOT,
    compare,
    lumat,
    read_exr,
    row,
    table,
    write_exr,
)

SIDES = [int(side) for side in sys.argv[1:]] or [128, 512]
METHODS = "robust", "hybrid", "waves", "adaptive"
FAULTS = {
    "Defocus 1.5": "--defocus 1.5",
    "Camera blur 1.5": "--blur 1.5",
    "S-curve": "--tone",
    "2% flicker, 15% room light": "--flicker 0.02 --room-light 0.15",
}
FAULTS |= {"All four": " ".join(FAULTS.values()), "20% ghost": "--ghost 0.2"}
CARD = np.s_[57:99, 41:65]


def on_hard_rigs() -> None:
    table("Scene", "Fault", *(f"{method}, {side}" for side in SIDES for method in METHODS))
    for name, scene in SCENES.items():
        faults = {"None": "", "Blur 0.75": " ".join(SOFT)} | (FAULTS if name == "plain" else {})
        cells: dict[str, list[str]] = {fault: [] for fault in faults}
        for side in SIDES:
            lumat("capture", scene, *sizes(side), "--spp", 64, "-o", "rig.lmt")
            for fault, flags in faults.items():
                cells[fault] += [judge(side, method, flags.split()) for method in METHODS]
        for fault in faults:
            row(name, fault, *cells[fault])


def on_the_path_traced_rig() -> None:
    table("Scene, path-traced", "Fault", *METHODS)
    for name, fault in ("plain", "None"), ("plain", "All four"), ("mirror", "None"):
        lumat("capture", SCENES[name], *sizes(128), "--spp", 256, "-o", "rig.lmt")
        flags = [*sizes(128), "--rig", "render", *FAULTS.get(fault, "").split()]
        row(name, fault, *(judge(128, method, flags, SCENES[name]) for method in METHODS))


def card_of(path: str) -> str:
    lumat("dual", path, "-o", "dual.exr")
    return write_exr(f"{path}.exr", read_exr("dual.exr")[CARD])


def read_the_card() -> None:
    lumat("capture", "builtin:room", *sizes(128), "--spp", 256, "-o", "rig.lmt")
    truth = card_of("rig.lmt")
    lumat("relight", "rig.lmt", "--size", "336x336", "-o", "camera.png")
    panels = {"What the camera sees": Image.open("camera.png").convert("RGB")}
    table("Photographs", "PSNR in the window")
    for budget in 128, 256, 512, 1100:
        flags = "--window", "41,57,24,42", "--photographs", budget, "--noise", 0.01
        lumat(
            "capture", "rig.lmt", "--method", "hadamard", "--no-strict", *flags, "-o", "found.lmt"
        )
        taken = json.loads(lumat("info", "found.lmt", "--json"))["patterns"]
        card = card_of("found.lmt")
        row(taken, f"{compare(card, truth)[0]:.1f} dB")
        codes = 255 * (read_exr(card) / np.percentile(read_exr(truth), 97)).clip(0, 1) ** (1 / 2.2)
        image = Image.fromarray(codes.astype(np.uint8))
        panels[f"{taken:,} photographs"] = image.resize((192, 336), Image.Resampling.LANCZOS)

    family = subprocess.check_output(["fc-match", "-f", "%{file}", "Open Sans"], text=True)
    sheet = Image.new(
        "RGB", (sum(panel.width + 6 for panel in panels.values()) - 6, 368), "#1c1c1c"
    )
    left = 0
    for caption, panel in panels.items():
        sheet.paste(panel, (left, 0))
        place = left + panel.width / 2, 352
        ImageDraw.Draw(sheet).text(place, caption, "#ddd", ImageFont.truetype(family, 16), "mm")
        left += panel.width + 6
    sheet.save(ROOT / "docs/images/card.jpg", quality=90, subsampling=0)


on_hard_rigs()
if len(SIDES) > 1:
    on_the_path_traced_rig()
    read_the_card()
