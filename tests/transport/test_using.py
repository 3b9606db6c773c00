"""separate and compensate, a user's own T, and batches."""

import numpy as np
import OpenEXR
import pytest
import scipy.sparse

from support.images import checker, psnr, write_exr, write_png
from support.positions import source_positions
from support.program import as_json, lumat, picture, refusal
from support.quality import assert_matches
from support.rigs import opened, small_scene

RANDOM = np.random.default_rng(0)


def layers_of(path):
    with OpenEXR.File(path, separate_channels=True) as file:
        planes = {name: channel.pixels for name, channel in file.channels().items()}
    names = {"": "RGB", "direct.": "RGB", "bounced.": "RGB", "projector.": "XY"}
    assert (len(planes), "depth.Z" in planes) == (12, True)
    return [np.dstack([planes[name + c] for c in letters]) for name, letters in names.items()]


@pytest.mark.parametrize("method", ["trace", "robust", "adaptive", "brute"])
def test_direct_light_is_that_of_one_bounce(method):
    path, once = (small_scene((48, 36), "40x30", d, f"{d}.lmt") for d in (6, 2))
    if method != "trace":
        lumat("capture", path, "--method", method, "--noise", 0.002, "-o", path := "T.lmt")
    pattern = "--pattern", write_exr("pattern.exr", 0.2 + checker(40, 30, 5))
    lumat("separate", path, *pattern, "-o", "passes.exr")
    whole, direct, bounced, places = layers_of("passes.exr")
    assert_matches(direct, picture("relight", once, *pattern), 37, 0.02, wrong={"all": whole})
    assert psnr(direct + bounced, opened(path) @ (0.2 + checker(40, 30, 5))) > 100

    flood = picture("relight", once).sum(axis=2)
    lit = flood > 0.2 * np.percentile(flood, 99)
    assert np.mean(np.abs(places - source_positions(once))[lit] < 0.25) > 0.97
    assert np.mean(places[flood == 0] == -1) > 0.95


def test_layers_need_an_exr_and_a_projector():
    assert "only an EXR" in refusal("separate", small_scene((8, 8), "8x8"), "-o", "a.png")
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "-o", "S.lmt")
    assert "stage" in refusal("separate", "S.lmt", "-o", "a.exr")
    assert "--target" in refusal("compensate", "true.lmt", "-o", "a.png", status=2)


def test_a_compensated_slide_allows_for_the_room_and_stays_in_range():
    lumat("capture", small_scene(), "--method", "adaptive", "--room-light", 0.2, "-o", "T.lmt")
    slide = write_png("slide.png", RANDOM.integers(40, 230, (10, 14, 3)))
    target = picture("relight", "T.lmt", "--pattern", slide)
    write_exr("target.exr", target)
    assert "within" in lumat("compensate", "T.lmt", "--target", "target.exr", "-o", "a.png").stdout
    assert_matches(picture("relight", "T.lmt", "--pattern", "a.png"), target, 45)

    write_exr("target.exr", 9 * target)
    result = lumat("compensate", "T.lmt", "--target", "target.exr", "-o", "a.exr")
    assert "off the target" in result.stderr
    found = opened("T.lmt").compensate(9 * target)
    assert (found.min() >= 0, found.max()) == (True, 1)


@pytest.mark.parametrize("form", ["grey", "rgb", "sparse", "three sparse"])
def test_a_users_matrix_is_stored(form):
    from lumat import from_matrix

    rgb = RANDOM.normal(size=(12, 10, 3)) * (RANDOM.random((12, 10, 3)) < 0.4)
    rgb = rgb if form in ("rgb", "three sparse") else rgb[..., [0, 0, 0]]
    sparse = [scipy.sparse.coo_array(rgb[..., c]) for c in range(3)]
    given = {"grey": rgb[..., 0], "rgb": rgb, "sparse": sparse[0], "three sparse": sparse}[form]
    T = from_matrix(given, "T.lmt", camera=(4, 3), projector=(5, 2))
    pattern = RANDOM.random((2, 5, 3))
    expected = np.einsum("jic,ic->jc", rgb, pattern.reshape(10, 3)).reshape(3, 4, 3)
    assert T @ pattern == pytest.approx(expected, abs=5e-3)
    assert as_json("info", "T.lmt", "--verify")["method"] == "matrix"
    with pytest.raises(ValueError, match=r"must be \(12, 8\)"):
        from_matrix(given, camera=(4, 3), projector=(4, 2))
    with pytest.raises(ValueError, match="NaN"):
        from_matrix(rgb * np.nan, camera=(4, 3), projector=(5, 2))


def test_a_users_basis_images_are_stored():
    from lumat import Dome, from_basis

    images, directions = RANDOM.random((12, 20, 18, 3)), Dome(12).directions
    T, weights = from_basis(images, 3 * directions), RANDOM.random((12, 3))
    assert T @ weights == pytest.approx(np.einsum("lyxc,lc->yxc", images, weights), rel=2e-3)
    photographed = from_basis(images, directions, calibrated=False)
    assert photographed.relight(light=directions[5])[..., :3] == pytest.approx(images[5], abs=3e-3)
    with pytest.raises(ValueError, match="image 0 has no direction"):
        from_basis(images, 0 * directions)
    with pytest.raises(Exception, match="image 1: it is 3x3"):
        from_basis([images[0], np.ones((3, 3)), images[0]], directions[:3])


def test_a_batch_is_each_product():
    projector = opened(small_scene((21, 17), "9x7"))
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "-o", "S.lmt")
    stage = opened("S.lmt")
    pairs = (projector, (7, 9)), (stage, (12,)), (projector.T, (17, 21)), (stage.T, (17, 21))
    for T, shape in pairs:
        for own in (2, *shape), (5, *shape), (7, *shape, 3), (35, *shape, 3):
            batch = RANDOM.random(own)
            each = np.stack([T @ one for one in batch])
            assert T.batch(batch) == pytest.approx(each, rel=1e-5)
            assert np.array_equal(T @ batch, T.batch(list(batch)))
    columns = RANDOM.random((63, 4))
    assert projector.as_operator(1) @ columns == pytest.approx(
        projector.to_sparse(1) @ columns, rel=1e-4
    )


def test_a_batch_takes_rows_that_share_their_columns():
    """Runs of rows have the same four columns, among rows that are empty or of other lengths."""
    from lumat import from_matrix

    columns = [np.sort(RANDOM.choice(600, n, replace=False)) for n in RANDOM.integers(0, 7, 300)]
    rows = [own for own in columns for _ in range(RANDOM.integers(1, 9))][:900]
    dense = np.zeros((900, 600))
    for row, own in zip(dense, rows, strict=True):
        row[own] = RANDOM.random(len(own))
    T = from_matrix(scipy.sparse.csr_array(dense), camera=(30, 30), projector=(30, 20))
    pictures = RANDOM.random((19, 30, 30, 3))
    expected = np.einsum("rk,vrc->vkc", dense, pictures.reshape(19, 900, 3))
    assert T.T.batch(pictures).reshape(expected.shape) == pytest.approx(expected, rel=2e-3)
