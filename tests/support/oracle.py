"""Mitsuba 3 as the judge of lumat's pictures."""

import hashlib
import os
import re
from pathlib import Path

import mitsuba as mi
import numpy as np

from support.program import ROOT, picture
from support.quality import assert_only_it_passes, spoiled

mi.set_variant("scalar_rgb")
mi.set_log_level(mi.LogLevel.Error)


KEPT = ROOT / "build/oracle"


def scene_bytes(path):
    """The XML, and each file that it names."""
    text = path.read_bytes()
    values = sorted(set(re.findall(rb"(?:value|filename)=[\"']([^\"']{1,200})", text)))
    files = [path.parent / os.fsdecode(value) for value in values]
    named = (scene_bytes(f) if f.suffix == ".xml" else f.read_bytes() for f in files if f.is_file())
    return b"".join([text, *named])


def mitsuba_pictures(path, spp, integrator=None):
    """Two pictures with independent noise. They are kept, for the other builds' runs."""
    job = repr([mi.__version__, mi.variant(), spp, integrator]).encode() + scene_bytes(Path(path))
    kept = KEPT / f"{hashlib.sha256(job).hexdigest()}.npy"
    if not kept.exists():
        scene = mi.load_file(str(path))
        chosen = mi.load_dict(integrator) if integrator else None
        renders = [mi.render(scene, integrator=chosen, spp=spp, seed=seed) for seed in (1, 2)]
        KEPT.mkdir(parents=True, exist_ok=True)
        partial = KEPT / f"{os.getpid()}.npy"
        np.save(partial, [np.array(render)[..., :3] for render in renders])
        partial.replace(kept)
    return list(np.load(kept).astype(np.float64))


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
