"""The server's lamps, plates and frames, without a browser."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.images import write_exr
from support.program import lumat, picture, refusal
from support.viewer import lamp, lit, request, saved, serving, shown


def test_lamps_have_their_own_colours_strengths_and_sizes(stage):
    lights = [f"{k - 4},2,3,{2 ** (k % 2)},0,{k * 2 ** (k % 2)},{3 * k}" for k in range(1, 9)]
    lamps = [lamp([k - 4, 2, 3], [2 ** (k % 2), 0, k * 2 ** (k % 2)], 3 * k) for k in range(1, 9)]
    query = lit(*lamps, env_off=True)
    with serving(stage) as port:
        all_eight = saved(port, query)
        assert np.array_equal(
            all_eight, picture("relight", stage, *[f"--light={light}" for light in lights])
        )
        for change in {"irradiance": [1, 1, 8]}, {"degrees": 0}:
            saved(port, query)
            changed = lit(*lamps[:-1], lamps[-1] | change, env_off=True)
            assert not np.array_equal(saved(port, changed), all_eight)
        for bad, words in [
            (lamp([0, 0, 0]), b"lamp"),
            (lamp([1, 1, 1], "red"), b"irradiance"),
            (lamp([1, 1, 1], degrees=200), b"lamp"),
        ]:
            for route in "frame", "command":
                status, cause = request(port, f"/{route}?{lit(bad)}")
                assert status == 400
                assert words in cause


@pytest.mark.parametrize("sharp", ["on", "off"])
def test_a_ground_shows_its_shadow_in_motion_and_at_rest(shot, sharp):
    dim = ["S.0001.lmt", "--env", "dim.exr"]
    write_exr("dim.exr", np.full((8, 16, 3), 0.2))
    key = ["--light", "1,1,-2,4,4,4", *(["--dome-only"] if sharp == "off" else [])]
    with serving(*dim, "--plate", "plate1.exr") as port:
        for query, behind in ("", "--plate=plate1.exr"), ("plate=off", "--background"):
            query += "&" + lit(
                lamp([1, 1, -2], [4, 4, 4]), background=True, dome_only=sharp == "off"
            )
            drafts = {step: shown(port, f"{query}&moving=on&step={step}") for step in (1, 2, 3)}
            assert np.array_equal(
                saved(port, query)[..., :3], picture("relight", *dim, *key, behind)[..., :3]
            )
            exact = shown(port, query)
            is_ground = picture("relight", *dim, *key)[..., 3] == 0
            in_shadow = is_ground & (exact[..., 1] < 0.7 * exact[-1, -1, 1])
            for step, draft in drafts.items():
                kept = np.s_[step // 2 :: step, step // 2 :: step]
                errors = abs(draft - exact[kept])
                assert in_shadow[kept].sum() > 30 / step**2
                assert errors[in_shadow[kept]].mean() < 12
                assert errors[is_ground[kept]].mean() < 3


def test_each_frame_has_its_own_stage_panorama_and_plate(shot):
    inputs = [shot, "--env", "sky#.exr", "--plate", "plate%d.exr"]
    with serving(*inputs, "--frames", "1-3") as port:
        for query, k in ("", 1), ("frame=3", 3), ("frame=2", 2), ("frame=1", 1):
            still = [f"S.000{k}.lmt", "--env", f"sky{k}.exr", "--plate", f"plate{k}.exr"]
            assert np.array_equal(saved(port, query)[..., :3], picture("relight", *still)[..., :3])
        maps = [request(port, f"/panorama?frame={k}")[1] for k in (1, 2)]
        assert maps[0] != maps[1]
        # Or two tabs on different frames would wake each other for ever.
        assert json.loads(request(port, "/changes")[1])["version"] == 0


def test_a_frame_that_is_missing_or_unfit_is_named(shot, capture):
    lumat("stage", "shot.xml", "-Dframe=1", "--lights", 42, "--spp", 1, "-o", "S.0005.lmt")
    wide = ["--lights", 12, "--spp", 1, "--colour-space", "acescg"]
    lumat("stage", "shot.xml", "-Dframe=1", *wide, "-o", "S.0007.lmt")
    shutil.copy(capture, "S.0006.lmt")
    for k in 5, 7:
        shutil.copy("sky1.exr", f"sky{k}.exr")
        shutil.copy("plate1.exr", f"plate{k}.exr")
    Path("plate2.exr").unlink()
    Path("sky3.exr").write_bytes(b"")
    with serving(shot, "--frames", "1-7", "--env", "sky#.exr", "--plate", "plate#.exr") as port:
        before = saved(port, "")
        for frame, words in [
            (2, "frame 2: plate2.exr: cannot read"),
            (3, "frame 3: sky3.exr"),
            (4, "frame 4: S.0004.lmt: cannot open"),
            (5, "frame 5: it has another number of lights"),
            (6, "S.0006.lmt: this is a projector's capture"),
            (7, "frame 7: it has another colour space"),
            *[(bad, "a whole number from 1 to 7") for bad in (0, 8, 1.5, "x", 1e20)],
        ]:
            for route in "frame", "command":
                status, cause = request(port, f"/{route}?frame={frame}")
                assert status == 400
                assert words in cause.decode()
        assert request(port, "/frame?frame=2&plate=off")[0] == 200
        assert np.array_equal(saved(port, ""), before)
        shutil.copy("plate1.exr", "plate2.exr")
        assert request(port, "/frame?frame=2")[0] == 200


def test_a_plate_is_watched_and_can_be_uploaded(shot):
    def corner():
        return saved(port, "")[0, 0, :3]

    with serving("S.0001.lmt", "--env", "sky1.exr", "--plate", "plate1.exr") as port:
        first = corner()
        write_exr("plate1.exr", np.full((4, 4, 3), 0.125))
        assert json.loads(request(port, "/changes")[1])["plate"] == "plate1.exr"
        assert corner() == pytest.approx([0.125] * 3, rel=0.02)
        assert request(port, "/upload?as=plate&name=a.exr", b"junk")[0] == 400
        assert corner() == pytest.approx([0.125] * 3, rel=0.02)
        reply = request(port, "/upload?as=plate&name=b.exr", Path("plate2.exr").read_bytes())[1]
        assert json.loads(reply)["names"] == ["sky1.exr"]
        assert corner() == pytest.approx(first * [2, 1, 1], rel=0.02)


def test_refusals(shot, capture):
    for options, status, words in [
        (shot, 2, "needs --frames"),
        ("S.0001.lmt --plate plate#.exr", 2, "needs --frames"),
        ("S.0001.lmt --frames 1-2", 2, "needs a sequence"),
        (f"{shot} --frames 4-5", 1, "S.0004.lmt"),
        ("S.0001.lmt --plate gone.png", 1, "gone.png"),
        (f"{capture} --plate plate1.exr", 1, "for a light stage"),
    ]:
        assert words in refusal("view", "--no-open", *options.split(), status=status, timeout=60)
