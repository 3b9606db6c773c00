"""A damaged file gives an error or the right picture, and never another picture."""

import json
from pathlib import Path

import numpy as np
import pytest

from support.images import soft_sky, write_exr
from support.program import ROOT, attempt, lumat, picture, refusal

FORMATS = ROOT / "tests/formats"
LIT = "--env", "sky.exr", "--light", "1,1,1"
USES = {
    "v1/stage.lmt": LIT,
    "v1/compressed.lmt": LIT,
    "v1/traced.lmt": (),
    "v1/calibrated.lmt": (),
    "v2/compressed.lmt": LIT,
    "v2/subsurface.lmt": LIT,
    "v3/acescg.lmt": LIT,
    "v3/camera.lmt": (),
    "v4/passes.lmt": (*LIT, "--passes"),
    "v4/compressed.lmt": (*LIT, "--passes", "--dome-only"),
    "v5/passes.lmt": (*LIT, "--passes"),
    "v5/compressed.lmt": LIT,
}


@pytest.fixture(autouse=True)
def sky():
    write_exr("sky.exr", soft_sky(32))


@pytest.mark.parametrize("name", USES)
def test_twenty_damaged_copies_give_no_other_picture(name):
    good, command = (FORMATS / name).read_bytes(), ("relight", "T.lmt", *USES[name], "-o")
    Path("T.lmt").write_bytes(good)
    lumat(*command, "good.exr")
    random, refused = np.random.default_rng(len(good)), 0
    for copy in range(20):
        damaged = np.frombuffer(good, np.uint8).copy()
        places = random.integers(16384 if copy % 5 else 0, len(good), 1 + copy % 3)
        damaged[places] ^= random.integers(1, 256, len(places), np.uint8)
        Path("T.lmt").write_bytes(damaged.tobytes())
        result = attempt(*command, "found.exr")
        assert result.returncode in (0, 1), result.stderr
        refused += result.returncode
        assert result.returncode or Path("found.exr").read_bytes() == Path("good.exr").read_bytes()
    assert refused >= 5


def damage(name, array):
    content = bytearray((FORMATS / name).read_bytes())
    start = 8 + int.from_bytes(content[:8], "little")
    content[start + json.loads(content[8:start])[array]["data_offsets"][0]] ^= 1
    Path("T.lmt").write_bytes(content)


def test_an_array_is_verified_only_when_it_is_used():
    damage("v2/stage.lmt", "bounced.components")
    lumat("info", "T.lmt")
    plain = *LIT, "--dome-only"
    assert np.array_equal(
        picture("relight", "T.lmt", *plain), picture("relight", FORMATS / "v2/stage.lmt", *plain)
    )
    assert '"bounced.components" does not match' in refusal("relight", "T.lmt", *LIT, "-o", "a.exr")


def test_every_way_to_read_t_in_python_notices_damage():
    import lumat as package

    damage("v1/stage.lmt", "planes")
    with package.open("T.lmt") as T:
        for use in lambda: T @ np.ones(T.lights), lambda: T.basis(0), T.normals, T.to_sparse:
            with pytest.raises(package.FormatError, match="checksum"):
                use()
    damage("v1/traced.lmt", "t0.f0.values")
    with package.open("T.lmt") as T:
        for use in T.dual, T.separate, lambda: T.terms(0), lambda: T.T @ np.ones(T.shape[0]):
            with pytest.raises(package.FormatError, match="checksum"):
                use()
