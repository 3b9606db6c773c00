"""How well the check predicts a dual's quality, on faults that the calibration has no model of.

Each cell is the worst PSNR of three patterns, and any fault that the check named.
"""

import io
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from rigs import SCENES, sizes
from scipy.ndimage import gaussian_filter, median_filter, shift

import harness
from harness import Pixels, row, table
from library import package as lumat

SIDE, METHODS = 256, ("robust", "hybrid", "waves")
RANDOM = np.random.default_rng(0)
ACROSS = np.linspace(-1, 1, SIDE)[:, None]

# A fault takes a photograph whose white is 1, and a severity from 0 to 1.
Fault = Callable[[Pixels, float], Pixels]


def soft(picture: ArrayLike, sigma: float = 0.75) -> Pixels:
    return np.asarray(gaussian_filter(picture, (sigma, sigma, 0)))


def jpeg(photo: Pixels, severity: float) -> Pixels:
    file = io.BytesIO()
    codes = np.round(255 * (photo / 2).clip(0, 1) ** (1 / 2.2)).astype(np.uint8)
    Image.fromarray(codes).save(file, "JPEG", quality=round(100 - 70 * severity))
    return np.asarray(2 * (np.asarray(Image.open(file)) / 255) ** 2.2)


def shadow(photo: Pixels, severity: float) -> Pixels:
    """Now and then, someone stands in the beam."""
    hidden = np.exp(-(((ACROSS - RANDOM.uniform(-1, 1)) / 0.2) ** 2))
    return np.asarray(photo * (1 - severity * hidden * (RANDOM.random() < 0.1)))


FAULTS: dict[str, Fault] = {
    "Vibration": lambda photo, s: shift(
        photo, (*RANDOM.normal(0, s / 2, 2), 0), order=1, mode="nearest"
    ),
    "JPEG": jpeg,
    "Noise reduction": lambda photo, s: photo + s * (median_filter(photo, (3, 3, 1)) - photo),
    "Local contrast": lambda photo, s: photo * (0.3 / (soft(photo, 20) + 0.1)) ** (s / 3),
    "White balance drifts": lambda photo, s: photo * (1 + RANDOM.normal(0, s / 15, 3)),
    "Uneven flicker": lambda photo, s: photo * (1 + RANDOM.normal(0, s / 15) * ACROSS),
    "A passing shadow": shadow,
}


def judge(rig: "lumat.Transport", method: str, fault: Fault, severity: float) -> tuple[float, str]:
    white = float(np.percentile(rig.relight(pattern=np.ones((SIDE, SIDE, 3), np.float32)), 99))

    def photograph(slide: NDArray[np.float32]) -> Pixels:
        photo = soft(rig.relight(pattern=soft(slide * np.ones((1, 1, 3), np.float32)))) / white
        photo = photo + 0.01 * np.sqrt(photo.clip(0)) * RANDOM.standard_normal(photo.shape)
        return np.asarray(white * fault(photo, severity), np.float32)

    try:
        found = lumat.measure(photograph, projector=(SIDE, SIDE), method=method, strict=False)
    except lumat.LumatError:
        return 0, "refused"
    patterns = map(harness.read_exr, harness.patterns(SIDE).values())
    scores = [lumat.compare(found.T @ lit, soft(rig.T @ soft(lit)))[0] for lit in patterns]
    return min(scores), found.fault or ""


warnings.simplefilter("ignore")
table("Scene", "Fault", *(f"{method}, {word}" for method in METHODS for word in ("mild", "bad")))
verdicts = []
for scene in "plain", "projector-box":
    harness.lumat("capture", SCENES[scene], *sizes(SIDE), "--spp", 64, "-o", "rig.lmt")
    with lumat.open("rig.lmt") as transport:
        for name, spoil in FAULTS.items():
            cells = [judge(transport, m, spoil, s) for m in METHODS for s in (0.25, 1)]
            row(scene, name, *(f"{score:.1f} {named}" for score, named in cells))
            verdicts += cells
table("Captures", "Under 28 dB, and passed", "Over 34 dB, and failed")
row(
    len(verdicts),
    sum(score < 28 and not named for score, named in verdicts),
    sum(score > 34 and bool(named) for score, named in verdicts),
)
