"""Traced dual photographs against render --swap."""

import numpy as np

from harness import (
    DATA,
    PROJECTOR_BOX,
    compare,
    lumat,
    megabytes,
    patterns,
    read_exr,
    row,
    seconds,
    table,
)

SCENES: dict[str, tuple[object, int]] = {
    "projector-box": (PROJECTOR_BOX, 512),
    "`builtin:room`": ("builtin:room", 512),
    **{
        f"hard-rigs/{name}": (DATA / f"scenes/hard-rigs/{name}.xml", 128)
        for name in ["plain", "dark", "mirror", "corner"]
    },
}


def shadow_energy_and_speckle() -> tuple[float, int]:
    """Energy where no direct light falls, and the pixels that are off by a tenth of white."""
    dual, truth, direct = map(read_exr, ["dual.exr", "truth.exr", "direct.exr"])
    shadow = direct.sum(axis=2) == 0
    white = np.percentile(truth, 99)
    error = np.abs(np.minimum(dual, white) - np.minimum(truth, white)).max(axis=2)
    return dual[shadow].sum() / truth[shadow].sum(), int((error > white / 10).sum())


table("Scene", "Side", "Capture", "File", "Pattern", "PSNR", "Energy", "Energy in shadow", "Specks")
for name, (scene, side) in SCENES.items():
    sizes = ["--camera", f"{side}x{side}", "--projector", f"{side}x{side}"]
    took = seconds("capture", scene, *sizes, "--spp", 256, "-o", "T.lmt")
    for pattern in "white", "checker":
        lit = ["--pattern", patterns(side)[pattern]]
        swapped = ["render", scene, *sizes, "--swap", "--seed", 1, *lit]
        lumat("dual", "T.lmt", *lit, "-o", "dual.exr")
        lumat(*swapped, "--spp", 1024, "-o", "truth.exr")
        lumat(*swapped, "--spp", 16, "--max-depth", 2, "-o", "direct.exr")
        psnr, energy = compare("dual.exr", "truth.exr")
        in_shadow, specks = shadow_energy_and_speckle()
        figures = f"{psnr:.1f} dB", f"{energy:.3f}", f"{in_shadow:.3f}", specks
        row(name, side, f"{took:.1f} s", megabytes("T.lmt"), pattern, *figures)
