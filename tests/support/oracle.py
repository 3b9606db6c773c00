"""Mitsuba 3 as the judge of lumat's pictures."""

import mitsuba as mi
import numpy as np

from support.program import picture
from support.quality import assert_only_it_passes, spoiled

mi.set_variant("scalar_rgb")
mi.set_log_level(mi.LogLevel.Error)


def mitsuba_pictures(path, spp, integrator=None):
    """Two pictures with independent noise."""
    scene = mi.load_file(str(path))
    chosen = mi.load_dict(integrator) if integrator else None
    renders = [mi.render(scene, integrator=chosen, spp=spp, seed=seed) for seed in (1, 2)]
    return [np.array(render, dtype=np.float64)[..., :3] for render in renders]


def assert_agrees(path, spp=512, integrator=None, our_spp=1024):
    """Energy is within 1% in each channel, and the error shrinks as noise does.

    Mitsuba takes `spp` paths in each of two pictures. Raise `our_spp` where tiny lamps are in
    view, since they then hold most of the energy and few paths find them.
    """
    first, second = mitsuba_pictures(path, spp, integrator)
    reference = (first + second) / 2
    fine = picture("render", path, "--spp", our_spp)[..., :3]
    coarse = [picture("render", path, "--spp", 16, "--seed", seed)[..., :3] for seed in (1, 2, 3)]

    # The product of two independent differences leaves out Mitsuba's own noise. Dividing by the
    # brightness keeps a few highlights from deciding the result.
    weight = 1 / (reference + reference.mean()) ** 2

    def squared_error(image):
        return np.mean((image - first) * (image - second) * weight)

    # 64 times the paths divide the squared error by at least 64, unless there is a bias.
    uncertainty = np.mean((first - second) ** 2 * weight) / 8
    allowed = np.mean([squared_error(image) for image in coarse]) / 32 + uncertainty

    def judge(image):
        ratios = image.sum(axis=(0, 1)) / reference.sum(axis=(0, 1))
        excess = squared_error(image) / allowed
        passes = np.abs(ratios - 1).max() < 0.01 and excess < 1
        return passes, f"energy {ratios.round(4)}, {excess:.2f} times the error allowed"

    assert_only_it_passes(judge, fine, spoiled(fine))
