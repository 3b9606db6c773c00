"""Mitsuba 3 as the judge of lumat's pictures."""

import mitsuba as mi
import numpy as np

from support.images import energy
from support.program import picture

mi.set_variant("scalar_rgb")
mi.set_log_level(mi.LogLevel.Error)


def mitsuba_pictures(path, spp, integrator=None):
    """Two pictures with independent noise."""
    scene = mi.load_file(str(path))
    chosen = mi.load_dict(integrator) if integrator else None
    renders = [mi.render(scene, integrator=chosen, spp=spp, seed=seed) for seed in (1, 2)]
    return [np.array(render, dtype=np.float64)[..., :3] for render in renders]


def assert_agrees(path, spp=256, integrator=None):
    """Energy is within 1% in each channel, and the error shrinks as noise does."""
    first, second = mitsuba_pictures(path, spp, integrator)
    reference = (first + second) / 2
    most = max(spp, 512)
    coarse, fine = (picture("render", path, "--spp", n)[..., :3] for n in (most // 64, most))
    for channel in range(3):
        assert abs(energy(fine[..., [channel]], reference[..., [channel]]) - 1) < 0.01

    # The product of two independent differences leaves out Mitsuba's own noise. Dividing by the
    # brightness keeps a few highlights from deciding the result.
    weight = 1 / (reference + reference.mean()) ** 2

    def squared_error(image):
        return np.mean((image - first) * (image - second) * weight)

    # 64 times the paths divide the squared error by at least 64, unless there is a bias.
    uncertainty = np.mean((first - second) ** 2 * weight) / 8
    assert squared_error(fine) < squared_error(coarse) / 32 + uncertainty
