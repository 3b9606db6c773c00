"""Depth and points, from a projector's direct light."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support.images import read_layers
from support.program import ROOT, SANITIZED_PYTHON, lumat, refusal
from support.rigs import Hardware, measured, opened
from support.scenes import ball, camera, floor, projector, wall, write_scene

FIELDS = {"camera_fov": 40, "projector_fov": 35}


def traced(*things):
    scene = write_scene(camera(size=(160, 120)), projector(fov=35.0), *things, depth=4)
    lumat("capture", scene, "--projector", "160x120", "--spp", 16, "-o", "true.lmt")
    return opened("true.lmt")


def points_of(path):
    header, body = Path(path).read_bytes().split(b"end_header\n")
    points = np.frombuffer(body, [("at", "<f4", 3), ("codes", "u1", 3)])
    assert f"element vertex {len(points)}\n".encode() in header
    return points


def error_of(depth, expected):
    """The median, at the best scale."""
    return np.nanmedian(np.abs(depth / expected / np.nanmedian(depth / expected) - 1))


def test_points_of_a_traced_wall_lie_in_a_plane_in_front_of_the_camera():
    truth = traced(wall())
    lumat("export", truth.path, "--to", "ply", "-o", "out")
    points = points_of("out/points.ply")
    assert len(points) == np.isfinite(truth.depth()).sum() > 3000
    at = points["at"]
    assert np.linalg.svd(at - at.mean(axis=0), compute_uv=False)[2] < 0.01 * np.sqrt(len(at))
    assert -at[:, 2] == pytest.approx(truth.depth()[np.isfinite(truth.depth())])
    assert at[0, 0] < at[1, 0]
    assert at[0, 1] > at[-1, 1]
    assert np.median(points["codes"]) > 128


@pytest.mark.parametrize("upside_down", [False, True])
def test_photographs_give_depth_up_to_scale(upside_down):
    truth = traced(floor(), wall(), ball())
    rig, turn = Hardware(truth, defocus=0.75, blur=0.75), -1 if upside_down else 1

    def hanging(slide):
        return rig(slide[::turn, ::turn])

    hanging.T = truth
    found, _ = measured(hanging, "waves", **FIELDS)
    lumat("separate", found.path, "-o", "layers.exr")
    depth = read_layers("layers.exr")["depth"][..., 0]
    assert (depth > 0).sum() > 0.9 * np.isfinite(truth.depth()).sum()
    assert error_of(np.where(depth > 0, depth, np.nan), truth.depth()) < 0.005


def test_pythons_depth_is_the_layer_of_separate():
    """glibc overwrites what is freed, so a read of a freed image shows."""
    truth = traced(floor(), wall(), ball())
    lumat("separate", truth.path, "-o", "layers.exr")
    script = "import lumat, numpy; numpy.save('depth.npy', lumat.open('true.lmt').depth())"
    settings = {"MALLOC_PERTURB_": "65", "PYTHONPATH": str(ROOT / "python"), **SANITIZED_PYTHON}
    subprocess.run([sys.executable, "-c", script], env=os.environ | settings, check=True)
    layer = read_layers("layers.exr")["depth"][..., 0]
    assert np.array_equal(np.load("depth.npy"), np.where(layer > 0, layer, np.nan), equal_nan=True)


def test_there_is_no_depth_without_the_fields_of_view():
    found, _ = measured(Hardware(traced(floor(), wall(), ball())), "waves")
    assert lumat("separate", found.path, "-o", "layers.exr").stderr == ""
    assert "depth" not in read_layers("layers.exr")
    assert "--camera-fov" in refusal("export", found.path, "--to", "ply", "-o", "out")


def test_a_flat_scene_has_the_right_depth_or_none():
    truth = traced(wall())
    found, _ = measured(Hardware(truth), "waves", **FIELDS)
    said = lumat("separate", found.path, "-o", "layers.exr").stderr
    if "depth" in read_layers("layers.exr"):
        assert error_of(found.depth(), truth.depth()) < 0.01
    else:
        assert "too flat" in said
