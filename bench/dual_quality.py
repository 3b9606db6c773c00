"""Traced dual photographs at 512x512, against render --swap."""

import numpy as np

from harness import (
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

SIZES = ["--camera", "512x512", "--projector", "512x512"]


def shadow_energy_and_speckle() -> tuple[float, int]:
    """Energy where no direct light falls, and the pixels that are off by a tenth of white."""
    dual, truth, direct = map(read_exr, ["dual.exr", "truth.exr", "direct.exr"])
    shadow = direct.sum(axis=2) == 0
    white = np.percentile(truth, 99)
    error = np.abs(np.minimum(dual, white) - np.minimum(truth, white)).max(axis=2)
    return dual[shadow].sum() / truth[shadow].sum(), int((error > white / 10).sum())


table("Scene", "Capture", "File", "Pattern", "PSNR", "Energy", "Energy in shadow", "Specks")
for name, scene in {"projector-box": PROJECTOR_BOX, "builtin:room": "builtin:room"}.items():
    took = seconds("capture", scene, *SIZES, "-o", "T.lmt")
    for pattern in "white", "checker":
        lit = ["--pattern", patterns(512)[pattern]]
        swapped = ["render", scene, *SIZES, "--swap", "--seed", 1, *lit]
        lumat("dual", "T.lmt", *lit, "-o", "dual.exr")
        lumat(*swapped, "--spp", 512, "-o", "truth.exr")
        lumat(*swapped, "--spp", 16, "--max-depth", 2, "-o", "direct.exr")
        psnr, energy = compare("dual.exr", "truth.exr")
        in_shadow, specks = shadow_energy_and_speckle()
        figures = f"{psnr:.1f} dB", f"{energy:.4f}", f"{in_shadow:.4f}", specks
        row(name, f"{took:.0f} s", megabytes("T.lmt"), pattern, *figures)
