"""What the benchmarks of simulated rigs share.

The truth is the rig's own T, in rig.lmt, blurred as the rig is.
"""

import json

from scipy.ndimage import gaussian_filter

from harness import DATA, PROJECTOR_BOX, compare, lumat, patterns, read_exr, write_exr

SCENES: dict[str, object] = {
    name: DATA / f"scenes/hard-rigs/{name}.xml"
    for name in ("plain", "mirror", "corner", "dark", "pane")
}
SCENES |= {"projector-box": PROJECTOR_BOX, "room": "builtin:room"}
SOFT = ["--defocus", "0.75", "--blur", "0.75"]
NOISY = "--noise", 0.01, "--no-strict", "--quiet"  # A T that fails its check is judged too.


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
        lumat("dual", "found.lmt", "--pattern", pattern, "--quiet", "-o", "dual.exr")
        lumat("dual", "rig.lmt", "--pattern", blurred(pattern, flags, "--blur"), "-o", "truth.exr")
        scores.append(compare("dual.exr", blurred("truth.exr", flags, "--defocus"))[0])
    info = json.loads(lumat("info", "found.lmt", "--json", "--quiet"))
    notes = [info["patterns"]] if method == "adaptive" else []
    notes += [info["fault"]] if "fault" in info else []
    return f"{min(scores):.1f}" + (f" ({', '.join(map(str, notes))})" if notes else "")
