"""Compressed stages against exact ones."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

from support.images import psnr, read_exr, soft_sky, write_exr
from support.program import as_json, lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import camera, floor, projector, write_scene

STAGE = ["stage", "builtin:still-life", "--size", "70x50", "--lights", 42, "--spp", 4]


@pytest.fixture
def exact():
    lumat(*STAGE, "-o", "S.lmt")
    return "S.lmt"


def compressed(exact, *flags):
    lumat("compress", exact, *flags, "-o", "C.lmt")
    return "C.lmt"


@pytest.mark.parametrize(("target", "at_once"), [(30, False), (45, False), (65, False), (45, True)])
def test_the_target_holds_for_a_sky_a_sun_and_lone_lights(exact, target, at_once):
    if at_once:
        lumat(*STAGE, "--psnr", target, "-o", small := "C.lmt")
    else:
        small = compressed(exact, *(["--psnr", target] if target != 45 else []))
    assert as_json("info", small, "--verify")["psnr"] == target
    sun = np.zeros((64, 128))
    sun[20, 45] = 1e4
    lightings = [
        ["--env", write_exr("sky.exr", soft_sky(64))],
        ["--env", write_exr("sun.exr", sun)],
        ["--light", "-1,0.3,-1"],
    ]
    for light in as_json("weights", "sky.exr", "--stage", small)["lights"][::3]:
        lightings += [["--light", ",".join(map(str, light["direction"]))]] * (
            light["direction"][1] > 0
        )
    for lighting in lightings:
        found, expected = (picture("relight", s, *lighting, "--dome-only") for s in (small, exact))
        assert psnr(found, expected) >= target, lighting
        assert found.min() >= 0
        assert np.array_equal(found[..., 3], expected[..., 3])

    # The lowest target alone would let a wrong gain pass.
    sky = [*lightings[0], "--dome-only"]
    assert_matches(*(picture("relight", path, *sky) for path in (small, exact)), target)


def arrays(path):
    with safe_open(path, "np") as file:
        return {name: file.get_tensor(name).astype(float) for name in list(file.keys())}


@pytest.mark.parametrize(("lights", "target"), [(12, 70), (162, 45), (642, 35)])
def test_every_light_keeps_the_target_at_nearly_the_rank_of_an_svd(lights, target):
    size = ["--size", "64x48", "--lights", lights]
    lumat("stage", "builtin:still-life", *size, "--spp", 2, "-o", "S.lmt")
    exact, small = arrays("S.lmt"), arrays(compressed("S.lmt", "--psnr", target))
    basis = exact["planes"].reshape(-1, lights, 768) * exact["scales"][..., None]
    starts = small["rank_starts"].astype(int)
    mixes = small["mixes"][:, :lights] * small["scales"][:, None] * small["light_scales"]
    planes = small["components"].reshape(-1, 768)
    found = np.array([mixes[a:b].T @ planes[a:b] for a, b in pairwise(starts)])

    # PSNR's white is the 99th percentile, empty tiles included, or else the peak.
    values = (
        np.pad(basis, ((0, 12 - len(basis)), (0, 0), (0, 0))).swapaxes(0, 1).reshape(lights, -1)
    )
    white = np.percentile(values, 99, axis=1, method="higher")
    white = np.where(white > 0, white, values.max(axis=1)).clip(1e-30)[:, None]

    def worst_psnr(pictures):
        errors = np.square((pictures / white).clip(0, 1) - (basis / white).clip(0, 1))
        return -10 * np.log10(errors.sum(axis=(0, 2)).max() / (3 * 64 * 48) + 1e-30)

    assert worst_psnr(found) >= target

    # Little rank is wasted: with a tenth less, an exact SVD of each tile misses the target. At
    # 70 dB, much of the rank corrects rounding, which this SVD does not have.
    if target < 70:
        u, s, vt = np.linalg.svd(basis / white, full_matrices=False)
        kept = s * (s >= np.sort(s, axis=None)[-int(0.9 * starts[-1])])
        assert worst_psnr((u * kept[:, None]) @ vt * white) < target


def test_the_file_is_no_larger_than_the_first_releases():
    kept = Path(__file__).parents[1] / "formats/v1"
    target = as_json("info", kept / "compressed.lmt")["psnr"]
    small = Path(compressed(kept / "stage.lmt", "--psnr", target))
    assert small.stat().st_size <= (kept / "compressed.lmt").stat().st_size


def test_a_plain_surface_has_rank_one_and_a_lower_target_is_smaller(exact):
    assert (
        Path(compressed(exact, "--psnr", 25)).stat().st_size
        < Path(compressed(exact)).stat().st_size
        < Path(exact).stat().st_size
    )
    lumat("stage", write_scene(camera(), floor()), "--spp", 1, "-o", "flat.lmt")
    with safe_open(compressed("flat.lmt"), "np") as file:
        assert set(np.diff(file.get_tensor("rank_starts"))) == {1}


def test_numpy_can_relight_it(exact):
    a = arrays(compressed(exact))
    weights = np.random.default_rng(0).normal(size=(42, 3))
    np.savetxt("w.txt", weights)
    mixed = a["mixes"][:, :42] @ (weights * a["light_scales"][:, None]) * a["scales"][:, None]
    tiles, starts = np.zeros((20, 16, 16, 3)), a["rank_starts"].astype(int)
    for tile, first, end in zip(a["tile_ids"].astype(int), starts, starts[1:], strict=False):
        tiles[tile] = np.einsum("kcyx,kc->yxc", a["components"][first:end], mixed[first:end])
    expected = tiles.reshape(4, 5, 16, 16, 3).swapaxes(1, 2).reshape(64, 80, 3)[:50, :70]
    assert picture("relight", "C.lmt", "--weights", "w.txt")[..., :3] == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize("flags", [[], ["--dome-only"]])
def test_frames_made_together_equal_frames_made_alone(exact, small, flags):
    stage, sky = compressed(exact) if small else exact, write_exr("sky.exr", soft_sky(64))
    lumat("relight", stage, "--env", sky, *flags, "--turntable", 8, "-o", "turn.####.exr")
    for frame, path in enumerate(sorted(Path().glob("turn.*.exr"))):
        assert read_exr(path) == pytest.approx(
            picture("relight", stage, "--env", sky, *flags, "--rotate", 45 * frame), abs=1e-5
        )
    assert frame == 7


def test_bytes_do_not_depend_on_threads(exact):
    assert (
        Path(compressed(exact, "--threads", 1)).read_bytes()
        == Path(compressed(exact, "--threads", 3)).read_bytes()
    )


def test_an_empty_stage_compresses():
    lumat("stage", write_scene(camera()), "--spp", 1, "-o", "empty.lmt")
    assert not picture("relight", compressed("empty.lmt"), "--light", "0,1,0").any()


def test_what_cannot_be_compressed_is_named(exact):
    assert "compressed already" in refusal("compress", compressed(exact), "-o", "again.lmt")
    assert "at most 70" in refusal("compress", exact, "--psnr", 200, "-o", "a.lmt")
    lumat(
        "capture",
        write_scene(camera(), projector(), floor()),
        "--projector",
        "4x4",
        "--spp",
        1,
        "-o",
        "T.lmt",
    )
    assert "projector's capture" in refusal("compress", "T.lmt", "-o", "a.lmt")
