"""The .lmt file, read as docs/internals/file-format.md says, and damaged."""

import json
import resource
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from scipy.sparse import csr_array

from support.images import write_exr
from support.program import as_json, lumat, picture, refusal
from support.scenes import ball, camera, floor, projector, write_scene

RANDOM = np.random.default_rng(0)


@pytest.fixture
def capture():
    scene = write_scene(camera(size=(20, 18)), projector(), floor(), ball())
    lumat("capture", scene, "--projector", "16x12", "--spp", 8, "-o", "T.lmt")
    return "T.lmt"


@pytest.fixture
def stage():
    lumat(
        "stage",
        write_scene(camera(size=(70, 20), fov=90.0), ball()),
        "--lights",
        12,
        "--spp",
        2,
        "-o",
        "S.lmt",
    )
    return "S.lmt"


def opened(path):
    with safe_open(path, "np") as file:
        return file.metadata(), {name: file.get_tensor(name) for name in list(file.keys())}


def factor_matrix(arrays, name, factor, channel):
    shape = factor["rows"], factor["columns"]
    values = arrays[f"{name}.values"][..., channel].astype(float).ravel()
    if f"{name}.starts" in arrays:
        indices, starts = (
            arrays[f"{name}.{part}"].astype(np.int64) for part in ("indices", "starts")
        )
        matrix = csr_array((values[: len(indices)], indices, starts), shape).toarray()
    else:
        matrix = values[: shape[0] * shape[1]].reshape(shape)
    matrix = matrix * arrays[f"{name}.scales"][:, None]
    return matrix.T if factor["transposed"] else matrix


def test_numpy_can_multiply_by_a_capture(capture):
    metadata, arrays = opened(capture)
    p, c = RANDOM.random((12, 16, 3)), RANDOM.random((18, 20, 3))
    primal = picture("relight", capture, "--pattern", write_exr("p.exr", p))
    dual = picture("dual", capture, "--pattern", write_exr("c.exr", c))
    area_ratio = (
        json.loads(metadata["camera"])["pitch"] / json.loads(metadata["projector"])["pitch"]
    ) ** 2
    for channel in range(3):
        matrix = 0
        for t, term in enumerate(json.loads(metadata["terms"])):
            product = np.eye(360)
            for f, factor in enumerate(term):
                product = product @ factor_matrix(arrays, f"t{t}.f{f}", factor, channel)
            matrix = matrix + product
        assert primal[..., channel].ravel() == pytest.approx(
            matrix @ p[..., channel].ravel(), rel=1e-4
        )
        assert dual[..., channel].ravel() == pytest.approx(
            area_ratio * matrix.T @ c[..., channel].ravel(), rel=1e-4
        )


def test_numpy_can_relight_a_stage(stage):
    _, arrays = opened(stage)
    assert 0 < len(arrays["tile_ids"]) < 10
    weights = RANDOM.normal(size=(12, 3))
    np.savetxt("w.txt", weights)
    tiles = np.zeros((10, 16, 16, 4))
    tiles[arrays["tile_ids"], ..., :3] = np.einsum(
        "tlcyx,tl,lc->tyxc", arrays["planes"].astype(float), arrays["scales"], weights
    )
    tiles[arrays["tile_ids"], ..., 3] = arrays["alpha"]
    expected = tiles.reshape(2, 5, 16, 16, 4).swapaxes(1, 2).reshape(32, 80, 4)[:20, :70]
    assert picture("relight", stage, "--weights", "w.txt") == pytest.approx(expected, abs=1e-6)


def test_info(capture, stage):
    common = {"format_version": 1, "method": "trace", "patterns": 0, "colour_space": "rec709"}
    assert as_json("info", capture, "--verify") == {
        "kind": "projector",
        "camera": [20, 18],
        "projector": [16, 12],
        "spp": 8,
        "bytes": Path(capture).stat().st_size,
        **common,
    }
    assert as_json("info", stage, "--verify") == {
        "kind": "stage",
        "camera": [70, 20],
        "lights": 12,
        "light_shape": "point",
        "spp": 2,
        "bytes": Path(stage).stat().st_size,
        "scene_bytes": len(opened(stage)[1]["scene"]),
        **common,
        "format_version": 5,
    }
    assert "70x20" in lumat("info", stage).stdout


@pytest.mark.parametrize("kind", ["capture", "stage"])
def test_a_cut_off_file_is_refused(kind, request):
    whole = Path(request.getfixturevalue(kind)).read_bytes()
    for length in 0, 4, 8, 100, len(whole) // 2, len(whole) - 1:
        Path("cut.lmt").write_bytes(whole[:length])
        assert "cut.lmt: " in refusal("dual", "cut.lmt", "-o", "a.exr")


@pytest.mark.parametrize("kind", ["capture", "stage"])
def test_verify_finds_a_flipped_bit(kind, request):
    whole = Path(request.getfixturevalue(kind)).read_bytes()
    for place in [*RANDOM.integers(0, 1500, 8), *RANDOM.integers(0, len(whole), 8), len(whole) - 1]:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << RANDOM.integers(8)
        Path("bad.lmt").write_bytes(damaged)
        assert "bad.lmt: " in refusal("info", "bad.lmt", "--verify")


def test_a_newer_format_says_so(stage):
    whole = Path(stage).read_bytes()
    Path("new.lmt").write_bytes(whole.replace(b'version":"5"', b'version":"9"'))
    assert "newer" in refusal("info", "new.lmt")


def test_the_wrong_kind_is_named(capture, stage):
    sky = write_exr("sky.exr", np.ones((4, 8)))
    assert "S.lmt: this is a light stage" in refusal("dual", stage, "-o", "a.exr")
    assert "T.lmt: this is a projector" in refusal("relight", capture, "--env", sky, "-o", "a.exr")
    assert "sky.exr: not a" in refusal("dual", sky, "-o", "a.exr")
    assert "S.lmt: not a" in refusal("weights", stage)


def test_a_failed_write_keeps_the_old_file(stage):
    old = Path(stage).read_bytes()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "S.lmt: " in refusal(
        "stage", "scene.xml", "--spp", 1, "-o", stage, preexec_fn=limit_files
    )
    assert Path(stage).read_bytes() == old
