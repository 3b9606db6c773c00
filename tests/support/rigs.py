"""A projector and a camera with faults, simulated without lumat's own simulation."""

import warnings

import numpy as np
from scipy.ndimage import gaussian_filter, shift

from support.images import checker, from_srgb, psnr
from support.program import lumat
from support.scenes import ball, bsdf, camera, floor, projector, wall, write_scene


def opened(path):
    import lumat as package

    return package.open(path)


def small_scene(camera_size=(64, 48), projector_size="56x40", depth=5, path="true.lmt"):
    things = camera(size=camera_size), projector(fov=35.0), floor(), wall()
    scene = write_scene(*things, ball(bsdf("roughplastic", alpha=0.3)), depth=depth)
    lumat("capture", scene, "--projector", projector_size, "--spp", 16, "-o", path)
    return path


def blurred(image, sigma):
    return gaussian_filter(image, (sigma, sigma, 0), mode="reflect") if sigma else image


def to_srgb(light):
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def worst_dual(found, truth, defocus=0, blur=0, any_gain=False):
    """The lowest PSNR under white, half-lit and checker patterns, against the blurred rig's T."""
    width, height = truth.camera
    half_lit = np.tile(np.arange(width) < width // 2, (height, 1))
    scores, gain = [], None
    for grey in np.ones((height, width)), half_lit, checker(width, height):
        pattern = np.dstack([grey] * 3).astype(float)
        image, expected = found.T @ pattern, blurred(truth.T @ blurred(pattern, blur), defocus)
        gain = gain or (expected.sum() / image.sum() if any_gain else 1)
        scores.append(psnr(gain * image, expected))
    return min(scores)


class Hardware:
    """A rig for lumat.measure(). Each keyword is a fault, and "white" is the flood's."""

    def __init__(self, truth, seed=0, noise=0.01, **faults):
        self.T, self.noise, self.faults = truth, noise, faults
        self.random = np.random.default_rng(seed)
        self.flood = truth @ np.ones(truth.projector[::-1])
        self.white = np.percentile(self.flood, 99)
        self.count, self.last = 0, 0 * self.flood + faults.get("room_light", 0)

    def light(self, pattern):
        fault = self.faults.get
        if fault("gamma"):
            pattern = to_srgb(pattern) ** fault("gamma")
        crosstalk, leak = fault("crosstalk", 0), fault("black_level", 0)
        pattern = (1 - 3 * crosstalk) * pattern + crosstalk * pattern.sum(axis=2, keepdims=True)
        pattern = blurred(leak + (1 - leak) * pattern, fault("defocus", 0))
        return blurred(self.T @ pattern, fault("blur", 0)) * fault("projector", 1)

    def __call__(self, pattern):
        fault, self.count = self.faults.get, self.count + 1
        lamp, room = 1 + fault("flicker", 0) * self.random.normal(size=2)
        lamp *= 1 + fault("drift", 0) * (self.count / 250 - 0.5)
        light = lamp * self.light(pattern) / self.white + room * fault("room_light", 0)
        if self.count > fault("moves_after", np.inf):
            light = shift(light, (0, 1, 0), order=0, mode="nearest")
        light, self.last = light + fault("ghost", 0) * (self.last - light), light
        if fault("auto_exposure"):
            light = light * np.clip(self.flood.mean() / self.white / (light.mean() + 1e-9), 1, 4)
        if fault("stops"):
            light = light * 2.0 ** fault("stops")[(self.count - 1) % len(fault("stops"))]
        grain = self.random.normal(size=(*light.shape[:2], 1 if fault("grey_noise") else 3))
        light += self.noise * np.sqrt(light.clip(0) + 1e-3) * grain
        if fault("s_curve"):
            code = to_srgb(light / 1.3).clip(0, 1)
            light = 1.3 * from_srgb(code - 0.07 * np.sin(2 * np.pi * code))
        if fault("clip"):
            return (light / fault("clip")).clip(max=1)
        return self.white * light


def measured(rig, method, path="found.lmt", **options):
    """T, even if it fails its check, and what lumat said."""
    import lumat as package

    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        found = package.measure(
            rig, path, projector=rig.T.projector, method=method, strict=False, **options
        )
    return found, " ".join(str(warning.message) for warning in heard)
