"""One lighting file, through every interface."""

import json
from pathlib import Path

import numpy as np
import pytest

import lumat as package
from support.images import energy, psnr, read_exr, soft_sky, write_exr
from support.manual import shell
from support.nuke_script import evaluate, numbers, read_script
from support.program import PROGRAM, ROOT, SANITIZED_PYTHON, as_json, lumat, picture, refusal
from support.scenes import ball, camera, floor, write_scene
from support.suns import sunny
from support.viewer import request, saved, serving

KEY = {"direction": [1, 2, 2], "irradiance": [2, 1, 0.5], "degrees": 8}
RIM = {"direction": [-1, 1, -1], "fixed": True}
ON_A_SET = {"set": "box:6,3,8", "from": [0, 1, 0, 25], "at": [1, 1.2, -1]}
LIGHTINGS = {
    "lamps": {"lamps": [KEY, RIM], "rotate": 30},
    "sky": {"env": "sky.exr", "rotate": 70, "heading": 15, "lamps": KEY},
    "set": {"env": "sky.exr", **ON_A_SET, "rotate": -40, "lamps": [RIM]},
    "near": {"env": "sky.exr", **ON_A_SET, "scale": 0.2},
}
IN_C = """#include <lumat/lumat.h>
int main(void) {
    lumat_context *ctx = lumat_context_new();
    lumat_transport *T; lumat_lighting *lighting; lumat_image *picture;
    return lumat_transport_open(ctx, "S.lmt", &T) ||
           lumat_lighting_open(ctx, "in/a.json", &lighting) ||
           lumat_relight(ctx, T, lighting, &picture) ||
           lumat_image_write(ctx, picture, "c.exr", NULL);
}
"""


@pytest.fixture(autouse=True)
def stage():
    Path("in").mkdir()
    write_exr("in/sky.exr", 0.3 * soft_sky(64))
    scene = write_scene(camera(size=(32, 24)), ball(), floor())
    lumat("stage", scene, "--spp", 32, "-o", "S.lmt")


def file_of(lighting):
    Path("in/a.json").write_text(json.dumps(lighting))
    return "--lighting", "in/a.json"


@pytest.mark.parametrize("name", LIGHTINGS)
def test_every_interface_gives_the_same_picture(name):
    given = file_of(LIGHTINGS[name])
    expected = picture("relight", "S.lmt", *given)
    assert expected[..., :3].mean() > 0.02

    Path("a.c").write_text(IN_C)
    flags = "-fsanitize=address,undefined" if SANITIZED_PYTHON else ""
    folder = PROGRAM.parent
    shell(f"cc {flags} a.c -I'{ROOT}/include' -L'{folder}' -Wl,-rpath,'{folder}' -llumat")
    shell("LSAN_OPTIONS=detect_leaks=0 ./a.out")
    assert np.array_equal(read_exr("c.exr"), expected)

    in_python = package.open("S.lmt").relight(package.Lighting.open("in/a.json"))
    assert np.array_equal(in_python, expected)

    with serving("S.lmt", *given) as port:
        assert np.array_equal(saved(port, ""), expected)
        Path("page.json").write_text(json.loads(request(port, "/lighting")[1])["text"])
    assert np.array_equal(picture("relight", "S.lmt", "--lighting", "page.json"), expected)

    lumat("export", "S.lmt", "--to", "nuke", *given, "-o", "out")
    (group,) = (node for node in read_script("out/relight.nk") if node.children)
    nodes = [node for node in group.children if "weight_" in node.knobs["name"]]
    weights = [x["weight"] for x in as_json("weights", *given, "--stage", "S.lmt")["lights"]]
    in_script = np.array([numbers(node.knobs["value"])[:3] for node in nodes])
    assert in_script == pytest.approx(np.array(weights), rel=1e-5)
    assert evaluate(group) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("name", LIGHTINGS)
def test_render_gives_its_truth(name):
    given = file_of(LIGHTINGS[name])
    truth = picture("render", "scene.xml", *given, "--spp", 512)[..., :3]
    relit = picture("relight", "S.lmt", *given)[..., :3]
    assert energy(relit, truth) == pytest.approx(1, abs=0.02)
    least = 32 if name == "near" else 36  # Only a set's lamps are near in a relit picture.
    assert psnr(relit, truth) > least
    assert psnr(picture("relight", "S.lmt", *given, "--rotate", 180)[..., :3], truth) < least


def test_options_override_the_file_and_can_be_saved():
    Path(sunny()).rename("sun.exr")
    options = ["--env", "sun.exr", "--light", "0,1,1", "--rotate", 5, "--heading", 0]
    expected = picture("relight", "S.lmt", *options, "--save-lighting", "in/b.json")
    assert np.array_equal(
        picture("relight", "S.lmt", *file_of(LIGHTINGS["sky"]), *options), expected
    )
    assert json.loads(Path("in/b.json").read_text())["env"] == ["../sun.exr"]
    assert np.array_equal(picture("relight", "S.lmt", "--lighting", "in/b.json"), expected)
    for name, status in ("sun.exr", 1), ("S.lmt", 2):
        before, over_input = Path(name).read_bytes(), [*options, "--save-lighting", name]
        assert "is an input" in refusal(
            "relight", "S.lmt", *over_input, "-o", "a.exr", status=status
        )
        assert Path(name).read_bytes() == before


def test_a_shot_in_python_has_the_commands_frames():
    lumat("relight", "S.lmt", *file_of(LIGHTINGS["sky"]), "--turntable", 3, "-o", "t#.exr")
    frames = dict(package.Shot("S.lmt", package.Lighting.open("in/a.json"), turntable=3))
    assert list(frames) == [1, 2, 3]
    for number, frame in frames.items():
        assert np.array_equal(frame, read_exr(f"t{number}.exr"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor(encoding):
    expected = picture("relight", "S.lmt", *file_of(LIGHTINGS["sky"]))
    Path("in/a.json").write_text(json.dumps(LIGHTINGS["sky"], indent=1), encoding, newline="\r\n")
    assert np.array_equal(picture("relight", "S.lmt", "--lighting", "in/a.json"), expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"env": "sky.exr",\n}', "line 2 is not JSON"),
        ("[]", "one JSON object"),
        ("{}", "gives no light"),
        ('{"env": "sky.exr", "rotation": 3}', 'no key "rotation"'),
        ('{"env": "sky.exr", "rotate": "3"}', '"rotate" must be a number'),
        ('{"env": "sky.exr", "env": "b.exr"}', "duplicate"),
        ('{"lamps": [{"direction": [1, 2]}]}', '"direction" must be three numbers'),
        ('{"lamps": [{"irradiance": [1, 2, 3]}]}', "direction"),
        ('{"env": "gone.exr"}', "in/gone.exr"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, words):
    Path("in/a.json").write_text(text)
    assert words in refusal("relight", "S.lmt", "--lighting", "in/a.json", "-o", "a.exr")
    assert not Path("a.exr").exists()
