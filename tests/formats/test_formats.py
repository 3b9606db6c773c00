"""Files of every kind and format version, which must open and give the same pictures for good.

Never rewrite one. A new format version adds a folder.
"""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
import xxhash

from support.images import read_exr, read_layers
from support.program import as_json, lumat, picture, refusal
from support.quality import assert_matches

V1, V2 = Path(__file__).parent / "v1", Path(__file__).parent / "v2"


def assert_lit_as_before(path, name):
    light = V1 / "light.exr"
    if as_json("info", path, "--verify")["kind"] == "stage":
        commands = {"relit": ["relight", path, "--env", light, "--background"]}
    else:
        commands = {
            "relit": ["relight", path, "--pattern", light],
            "dual": ["dual", path, "--pattern", light],
        }
    for kind, command in commands.items():
        assert picture(*command) == pytest.approx(
            read_exr(V1 / f"{name}-{kind}.exr"), rel=2e-3, abs=1e-5
        )


@pytest.mark.parametrize("name", ["traced", "measured", "calibrated", "stage", "compressed"])
def test_version_1(name):
    assert_lit_as_before(V1 / f"{name}.lmt", name)


def test_version_1_with_a_response_and_a_check():
    path = V1 / "calibrated.lmt"
    found = picture("relight", path, "--pattern", V1 / "light.exr", "--as-projected")
    assert found == pytest.approx(read_exr(V1 / "calibrated-projected.exr"), rel=2e-3, abs=1e-5)
    assert as_json("info", path)["check"] > 50


@pytest.mark.parametrize("name", ["traced", "stage"])
def test_version_1_shards(name):
    lumat("merge", V1 / f"{name}-shard.lmt", "-o", "whole.lmt")
    assert_lit_as_before("whole.lmt", name)


def assert_sharp_as_before(path, name):
    """The plain product is fixed. A later release may trace other rays for the sharp one."""
    assert as_json("info", path, "--verify")["format_version"] == 2
    plain = picture("relight", path, "--env", V1 / "light.exr", "--background", "--dome-only")
    assert plain == pytest.approx(read_exr(V2 / f"{name}-relit.exr"), rel=2e-3, abs=1e-5)
    sharp = picture("relight", path, "--light", "2,3,1")
    assert_matches(sharp, read_exr(V2 / f"{name}-sharp.exr"), 35)


@pytest.mark.parametrize("name", ["stage", "compressed", "subsurface"])
def test_version_2(name):
    assert_sharp_as_before(V2 / f"{name}.lmt", name)


def test_version_2_shards():
    lumat("merge", *V2.glob("compressed-shard-?.lmt"), "-o", "whole.lmt")
    assert_sharp_as_before("whole.lmt", "compressed")


@pytest.mark.parametrize("name", ["acescg", "camera"])
def test_version_3(name):
    folder = V2.with_name("v3")
    info = as_json("info", folder / f"{name}.lmt", "--verify")
    assert (info["format_version"], info["colour_space"]) == (3, name)
    lighting = ["--env", V1 / "light.exr", "--dome-only"] if info["kind"] == "stage" else []
    found = picture("relight", folder / f"{name}.lmt", *lighting, "--colour-space", "rec709")
    assert found == pytest.approx(read_exr(folder / f"{name}-relit.exr"), rel=2e-3, abs=1e-5)


@pytest.mark.parametrize("name", ["passes", "compressed"])
def test_version_4(name):
    path = V2.with_name("v4") / f"{name}.lmt"
    info = as_json("info", path, "--verify")
    assert (info["format_version"], info["ground"], info["passes"]) == (4, True, True)
    lumat("relight", path, "--env", V1 / "light.exr", "--dome-only", "--passes", "-o", "a.exr")
    found, expected = read_layers("a.exr"), read_layers(path.with_name(f"{name}-relit.exr"))
    for layer in "", "shadow", "diffuse", "specular", "subsurface":
        assert expected[layer].any()
        assert found[layer] == pytest.approx(expected[layer], rel=2e-3, abs=1e-5), layer
    sharp = picture("relight", path, "--light", "2,3,1")
    assert_matches(sharp, read_exr(path.with_name(f"{name}-sharp.exr")), 35)


@pytest.mark.parametrize("name", ["passes", "compressed"])
def test_version_5(name):
    """A wide lamp is a product with the fine dome, which is fixed. A small one is traced."""
    path = V2.with_name("v5") / f"{name}.lmt"
    assert as_json("info", path, "--verify")["format_version"] == 5
    lumat("relight", path, "--light", "2,3,1,1,1,1,20", "--passes", "-o", "a.exr")
    found, expected = read_layers("a.exr"), read_layers(path.with_name(f"{name}-relit.exr"))
    for layer in "", "shadow", "diffuse", "specular", "subsurface":
        assert expected[layer].any()
        assert found[layer] == pytest.approx(expected[layer], rel=2e-3, abs=1e-5), layer
    sharp = picture("relight", path, "--light", "2,3,1")
    assert_matches(sharp, read_exr(path.with_name(f"{name}-sharp.exr")), 35)


@pytest.mark.parametrize("name", ["thin-lens", "orthographic"])
def test_version_5_with_a_character(name):
    """Their scenes have those lenses, UDIM tiles, and each material that glTF's layers come to."""
    path = V2.with_name("v5") / f"{name}.lmt"
    assert as_json("info", path, "--verify")["format_version"] == 5
    sharp = picture("relight", path, "--light", "2,3,4")
    assert_matches(sharp, read_exr(path.with_name(f"{name}-sharp.exr")), 35)


def test_a_traced_shard_with_lone_pixels():
    folder = V2.with_name("v5")
    lumat("merge", folder / "traced-shard.lmt", "-o", "whole.lmt")
    found = picture("dual", "whole.lmt", "--pattern", V1 / "light.exr")
    assert found == pytest.approx(read_exr(folder / "traced-dual.exr"), rel=2e-3, abs=1e-5)


def test_an_imported_stage_with_its_lamps_and_width():
    path = V2.with_name("v5") / "imported.lmt"
    info = as_json("info", path, "--verify")
    assert (info["width"], info["lamps"]["distance"], info["lamps"]["strengths"][1]) == (
        40,
        2,
        [2, 2, 2],
    )
    found = picture("relight", path, "--env", V1 / "light.exr", "--dome-only")
    assert found == pytest.approx(
        read_exr(path.with_name("imported-relit.exr")), rel=2e-3, abs=1e-5
    )


def forged(name, change):
    """A changed file whose header has a true checksum."""
    whole = (V1 / f"{name}.lmt").read_bytes()  # A name may lead to another version.
    start = 8 + struct.unpack("<Q", whole[:8])[0]
    header, data = json.loads(whole[8:start]), bytearray(whole[start:])
    metadata = header["__metadata__"]

    def array(key):
        begin, end = header[key]["data_offsets"]
        kind = {"U32": np.uint32, "U64": np.uint64, "F32": np.float32}[header[key]["dtype"]]
        return np.frombuffer(memoryview(data)[begin:end], kind)

    change(header, metadata, array)
    del metadata["xxh3"]
    metadata["xxh3"] = xxhash.xxh3_64_hexdigest(
        json.dumps(header, sort_keys=True, separators=(",", ":")).encode()
    )
    Path("bad.lmt").write_bytes(whole[:8] + json.dumps(header).encode().ljust(start - 8) + data)
    return "bad.lmt"


def resized(device, size):
    return lambda _, m, __: m.update({device: json.dumps({**json.loads(m[device]), "size": size})})


def filled(key, value):
    return lambda _, __, array: array(key).fill(value)


def test_forging_alone_does_no_damage():
    assert as_json("info", forged("stage", lambda *_: None), "--verify")["lights"] == 12


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("traced", resized("camera", [0, 5])),
        ("traced", resized("projector", [30000, 3000])),
        ("stage", resized("camera", [2**32 + 20, 12])),
        ("stage", resized("camera", [4, 4])),
        ("traced", filled("t0.f0.indices", 2**31)),
        ("traced", filled("t0.f0.starts", 2**62)),
        ("calibrated", filled("response", np.nan)),
        ("stage", filled("tile_ids", 1)),
        ("stage", filled("triangles", 12)),
        ("stage", filled("directions", np.nan)),
        ("compressed", filled("rank_starts", 2**63)),
        ("stage", lambda header, *_: header["planes"].update(shape=[2**60, 12, 3, 16, 16])),
        ("stage", lambda header, *_: header["alpha"].update(data_offsets=[64, 0])),
        ("stage", lambda header, *_: header.pop("scales")),
        ("../v2/stage", filled("bounced.rank_starts", 2**40)),
        ("../v2/stage", lambda header, *_: header.pop("bounced.mixes")),
        ("../v2/subsurface", lambda header, *_: header["subsurface.returned"].update(shape=[1])),
        ("../v4/passes", filled("specular.rank_starts", 2**40)),
        ("../v4/passes", lambda header, *_: header.pop("ground.alpha")),
        ("../v4/passes", lambda header, *_: header.pop("diffuse.bounced.mixes")),
        ("../v4/passes", lambda _, metadata, __: metadata.update(ground_albedo="[1]")),
        ("../v5/passes", filled("fine.starts", 2**40)),
        ("../v5/passes", lambda header, *_: header.pop("fine.kinds")),
        ("../v5/passes", lambda header, *_: header.pop("diffuse.fine.tiles")),
        ("measured", lambda _, metadata, __: metadata.update(terms="[[]]")),
    ],
)
def test_impossible_sizes_and_indices_are_refused(name, change):
    assert "bad.lmt: the file is damaged" in refusal("info", forged(name, change))


@pytest.mark.parametrize(("word", "value"), [(0, 65), (0, 2**32 - 1), (1, 2**31), ("light", 2562)])
def test_an_impossible_tile_of_the_fine_dome_is_refused(word, value):
    def change(_, metadata, array):
        words = array("fine.tiles")
        words[2 + words[0] if word == "light" else word] = value
        metadata["xxh3:fine.tiles"] = xxhash.xxh3_64_hexdigest(words.tobytes())

    lit = "--light", "2,3,1,1,1,1,20", "-o", "a.exr"
    assert "fine dome is impossible" in refusal("relight", forged("../v5/passes", change), *lit)
