"""robust, hybrid and adaptive on hard scenes and faulty rigs, and hadamard on the hidden card.

The truth is the rig's own T, blurred as the rig is. It also draws card.png.
"""

import json
import subprocess

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter

from harness import (
    DATA,
    PROJECTOR_BOX,
    compare,
    lumat,
    patterns,
    read_exr,
    row,
    table,
    write_exr,
)

METHODS = "robust", "hybrid", "adaptive"
SCENES = {
    name: DATA / f"scenes/hard-rigs/{name}.xml"
    for name in ("plain", "mirror", "corner", "dark", "pane")
} | {"projector-box": PROJECTOR_BOX}
FAULTS = {
    "Defocus 1.5": "--defocus 1.5",
    "Camera blur 1.5": "--blur 1.5",
    "S-curve": "--tone",
    "2% flicker, 15% room light": "--flicker 0.02 --room-light 0.15",
}
FAULTS |= {"All four": " ".join(FAULTS.values()), "20% ghost": "--ghost 0.2"}
NOISY = "--noise", 0.01, "--no-strict", "--quiet"  # A T that fails its check is judged too.
CARD = np.s_[57:99, 41:65]


def sizes(side: int) -> list[str]:
    return ["--camera", f"{side}x{side}", "--projector", f"{side}x{side}"]


def blurred(path: str, flags: list[str], option: str) -> str:
    sigma = float(flags[flags.index(option) + 1]) if option in flags else 0
    return write_exr("blurred.exr", gaussian_filter(read_exr(path), (sigma, sigma, 0)))


def judge(side: int, method: str, flags: list[str], source: object = "rig.lmt") -> str:
    """The worst PSNR under the three patterns, the photographs, and the fault if one is named."""
    lumat("capture", source, "--method", method, *NOISY, *flags, "-o", "found.lmt")
    scores = []
    for pattern in patterns(side).values():
        lumat("dual", "found.lmt", "--pattern", pattern, "-o", "dual.exr")
        lumat("dual", "rig.lmt", "--pattern", blurred(pattern, flags, "--blur"), "-o", "truth.exr")
        scores.append(compare("dual.exr", blurred("truth.exr", flags, "--defocus"))[0])
    info = json.loads(lumat("info", "found.lmt", "--json"))
    notes = [info["patterns"]] if method == "adaptive" else []
    notes += [info["fault"]] if "fault" in info else []
    return f"{min(scores):.1f}" + (f" ({', '.join(map(str, notes))})" if notes else "")


def on_hard_rigs() -> None:
    table("Scene", "Fault", *(f"{method}, {side}" for side in (128, 512) for method in METHODS))
    for name, scene in SCENES.items():
        faults = {"None": ""} | (FAULTS if name == "plain" else {})
        cells: dict[str, list[str]] = {fault: [] for fault in faults}
        for side in 128, 512:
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
    sheet.save("card.png")


on_hard_rigs()
on_the_path_traced_rig()
read_the_card()
