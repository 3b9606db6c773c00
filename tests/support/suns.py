"""Panoramas with a sun."""

import numpy as np

from support.images import latlong_directions, soft_sky, texel_solid_angles, write_exr

SUN = np.array([0.55, 0.7, 0.3]) / np.linalg.norm([0.55, 0.7, 0.3])


def disc(degrees, irradiance=3, width=512):
    """A panorama of one round lamp."""
    cosines = latlong_directions(width, width // 2) @ SUN
    lit = cosines > np.cos(np.radians(degrees / 2))
    projected = (cosines * texel_solid_angles(width, width // 2))[lit].sum()
    return lit[..., None] * np.full(3, irradiance / projected)


def sunny():
    return write_exr("sunny.exr", 0.2 * soft_sky() + disc(1.5))
