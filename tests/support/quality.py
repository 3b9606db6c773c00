"""Checks of picture quality that also show that they would notice a fault.

Each one asserts that the result passes, and that copies of it which are spoiled on purpose fail.
"""

from scipy.ndimage import gaussian_filter, shift

from support.images import energy, psnr

GAIN = 1.03


def shifted(image, down, right):
    """Repeats the edge, so that the border itself gives nothing away."""
    return shift(image, (down, right, 0), order=0, mode="nearest")


FAULTS = {
    "shifted right": lambda image: shifted(image, 0, 1),
    "shifted down": lambda image: shifted(image, 1, 0),
    "blurred": lambda image: gaussian_filter(image, (1, 1, 0), mode="nearest"),
    "brighter": lambda image: image * GAIN,
    "darker": lambda image: image / GAIN,
}
SHIFTS, BLUR, GAINS = ("shifted right", "shifted down"), ("blurred",), ("brighter", "darker")


def spoiled(image, faults=FAULTS):
    return {name: FAULTS[name](image) for name in faults}


def assert_only_it_passes(judge, result, spoiled_results):
    """`judge` returns whether a result passes, and its figures for the message."""
    passes, figures = judge(result)
    assert passes, figures
    for name, copy in spoiled_results.items():
        passes, copys_figures = judge(copy)
        assert not passes, f"the check misses a fault: {name} gives {copys_figures}; {figures}"


def assert_matches(
    image, reference, decibels, energy_within=0.01, *, where=..., faults=FAULTS, wrong=None
):
    """The PSNR and the energy are good enough, over the pixels that `where` picks.

    They must not be for the image with any of `faults`, nor for the named pictures in `wrong`.
    """

    def judge(candidate):
        pair = candidate[where], reference[where]
        score, ratio = psnr(*pair), energy(*pair)
        passes = score > decibels and abs(ratio - 1) < energy_within
        return passes, f"{score:.1f} dB, energy {ratio:.4f}"

    assert_only_it_passes(judge, image, spoiled(image, faults) | (wrong or {}))
