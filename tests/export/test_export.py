import re
import shutil
from pathlib import Path

import numpy as np
import OpenEXR
import PyOpenColorIO as ocio
import pytest

from support.colour import AP0, REC709, converted, write_tagged_exr
from support.images import read_exr, soft_sky, write_exr
from support.nuke_script import (
    ACES_PROJECT,
    NUKE_PROJECT,
    evaluate,
    file_names,
    numbers,
    read_script,
    through_matrix,
)
from support.program import as_json, data, lumat, picture, refusal
from support.scenes import ball, bsdf, camera, projector, write_scene


def make_stage(lights=42):
    write_exr("sky.exr", soft_sky(64))
    lumat("stage", write_scene(camera(), ball()), "--lights", lights, "--spp", 2, "-o", "S.lmt")
    return "S.lmt"


def assert_within_a_half_float(ours, expected):
    assert expected[..., :3].max() > 0.01
    assert ours == pytest.approx(expected, rel=2**-10, abs=1e-6)


def test_each_light_has_a_calibrated_file_with_its_direction():
    lumat("export", make_stage(), "--to", "exr", "-o", "out")
    lights = as_json("weights", "sky.exr", "--stage", "S.lmt")["lights"]
    files = sorted(Path("out").glob("*.exr"))
    assert len(files) == len(list(Path("out").iterdir())) - 1 == 42
    for path, light in zip(files, lights, strict=True):
        with OpenEXR.File(str(path)) as file:
            assert file.header()["lumat:direction"] == pytest.approx(light["direction"])
            assert file.header()["lumat:calibrated"] == 1
            assert list(file.channels()) == ["RGBA"]
    white = picture(
        "relight", "S.lmt", "--dome-only", "--env", write_exr("white.exr", np.ones((16, 32)))
    )
    assert sum(read_exr(path)[..., :3] for path in files) == pytest.approx(white[..., :3], rel=2e-3)
    assert np.array_equal(read_exr(files[7])[..., 3], white[..., 3])


@pytest.mark.parametrize("source", ["out", "out/lights.lp"])
@pytest.mark.parametrize("lights", [12, 162])
def test_import_reads_them_back(source, lights):
    lumat("export", make_stage(lights), "--to", "exr", "-o", "out")
    lumat("import", source, "-o", "back.lmt")
    assert_within_a_half_float(
        *(
            picture("relight", name, "--dome-only", "--env", "sky.exr")
            for name in ("back.lmt", "S.lmt")
        )
    )


@pytest.mark.parametrize("form", ["float", "half", "compressed", "on a set"])
def test_the_graph_gives_what_relight_gives(form):
    stage, lighting = make_stage(), ["--env", "sky.exr", "--rotate", 50]
    if form == "compressed":
        lumat("compress", "S.lmt", "--psnr", 30, "-o", stage := "small.lmt")
    if form == "on a set":
        lighting += ["--set", "box:6,3,8", "--from", "0,1,0", "--at", "1,2,3"]
    lumat("export", stage, "--to", "nuke", *lighting, *["--half"] * (form == "half"), "-o", "out")
    panorama, to_project, group = read_script("out/relight.nk")
    assert (group.inputs, to_project.inputs) == ([to_project], [panorama])
    assert numbers(group.knobs["rotation"]) == [50]
    assert evaluate(group) == pytest.approx(picture("relight", stage, *lighting), abs=2**-10)
    (sharp,) = (node for node in group.children if node.knobs["name"] == "sharp")
    sharp.knobs["disable"] = "true"
    expected = picture("relight", stage, "--dome-only", *lighting)
    assert_within_a_half_float(evaluate(group), expected)
    group.knobs["exposure"] = "2"
    assert_within_a_half_float(evaluate(group), expected * [4, 4, 4, 1])

    names = [node.knobs["name"] for node in group.children]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[A-Za-z]\w*", name) for name in names)
    assert [node.kind for node in group.children].count("Input") == 1


def test_a_real_set_under_a_sun_past_the_half_range():
    sun = data("panoramas/kloppenheim_05_1k.hdr")
    lumat("import", data("rti/cat/cat.lp"), "-o", "cat.lmt")
    lumat("export", "cat.lmt", "--to", "nuke", "--env", sun, "--rotate", 180, "-o", "out")
    expected = picture("relight", "cat.lmt", "--env", sun, "--rotate", 180)
    assert np.allclose(
        evaluate(read_script("out/relight.nk")[-1]), expected, rtol=2**-10, atol=1e-6
    )


def test_chrome_shows_the_panorama_in_the_groups_own_sum():
    scene = write_scene(camera(), ball(bsdf("conductor")))
    sky = "--env", write_exr("sky.exr", soft_sky(64))
    lumat("stage", scene, "--lights", 42, "--spp", 4, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "nuke", *sky, "--dome-only", "-o", "out")
    found, truth = evaluate(read_script("out/relight.nk")[-1]), picture("render", scene, *sky)
    assert found[..., :3].sum() == pytest.approx(truth[..., :3].sum(), rel=0.05)


def test_with_no_panorama_it_is_lit_by_a_white_dome():
    lumat("export", make_stage(12), "--to", "nuke", "-o", "out")
    (group,) = read_script("out/relight.nk")
    Path("ones.txt").write_text("1 1 1\n" * 12)
    assert_within_a_half_float(
        evaluate(group), picture("relight", "S.lmt", "--weights", "ones.txt")
    )


@pytest.mark.parametrize(
    "name", ["a b", "[exit 3]", "$env(HOME)", 'it\'s "so"', "naïve 照明", "}{", "a\\n", "a\nb"]
)
def test_paths_stay_text(name):
    make_stage(12)
    shutil.copy("sky.exr", f"{name}.exr")
    lumat("export", "S.lmt", "--to", "nuke", "--env", f"{name}.exr", "-o", name)
    panorama, _, group = read_script(f"{name}/relight.nk")
    reads = [node for node in (panorama, *group.children) if "file" in node.knobs]
    files = file_names([node.knobs["file"] for node in reads[:3]])
    ends = ".exr", "/traced.exr", "/light_0001.exr"
    assert files == [str(Path(f"{name}{end}").resolve()) for end in ends]


def test_what_nuke_would_misread_and_what_cannot_be_exported():
    assert "frame number" in refusal("export", make_stage(12), "--to", "nuke", "-o", "take #2")
    assert "gone.exr" in refusal(
        "export", "S.lmt", "--to", "nuke", "--env", "gone.exr", "-o", "out"
    )
    assert "--to" in refusal("export", "S.lmt", "--to", "maya", "-o", "out", status=2)
    lumat(
        "capture",
        write_scene(camera(), projector(), ball()),
        "--projector",
        "4x4",
        "--spp",
        1,
        "-o",
        "T.lmt",
    )
    assert "light stage" in refusal("export", "T.lmt", "--to", "exr", "-o", "out")


@pytest.mark.parametrize("space", ["rec709", "acescg"])
def test_the_colours_are_right_in_either_project(space):
    write_tagged_exr("sky.exr", converted(soft_sky(64), "ACES2065-1"), chromaticities=AP0)
    scene = write_scene(camera(), ball(bsdf("diffuse", reflectance=(0.7, 0.2, 0.1))))
    lumat("stage", scene, "--lights", 12, "--spp", 1, "--colour-space", space, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "nuke", "--env", "sky.exr", "-o", "out")
    read, *matrices, group = read_script("out/relight.nk")
    assert read.knobs["raw"] == "true"
    for root, own, name in (NUKE_PROJECT, "rec709", REC709), (ACES_PROJECT, "acescg", "ACEScg"):
        expected = picture("relight", "S.lmt", "--env", "sky.exr", "--colour-space", own)
        assert evaluate(group, root) == pytest.approx(expected, abs=1e-3)
        sky = read_exr("sky.exr")
        for node in matrices:
            sky = through_matrix(node, sky, root)
        assert sky == pytest.approx(converted(soft_sky(64), name), abs=1e-3)


def studio_project(path, working_space):
    config = ocio.Config.CreateFromFile(ACES_PROJECT["OCIOConfigPath"])
    config.setRole("scene_linear", working_space)
    Path(path).parent.mkdir()
    Path(path).write_text(config.serialize())
    return ACES_PROJECT | {
        "OCIO_config": "custom",
        "OCIOConfigPath": "",
        "customOCIOConfigPath": path,
    }


@pytest.mark.parametrize(
    ("path", "space"),
    [
        ("show/config.ocio", "ACEScg"),
        ("aces/aces.ocio", REC709),
        ("show/a.ocio", "Linear Rec.2020"),
    ],
)
def test_a_studios_own_config_decides_the_colours_whatever_it_is_called(path, space, monkeypatch):
    write_exr("sky.exr", soft_sky(64))
    scene = write_scene(camera(), ball(bsdf("diffuse", reflectance=(0.7, 0.2, 0.1))))
    lumat("stage", scene, "--lights", 12, "--spp", 1, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "nuke", "--env", "sky.exr", "-o", "out")
    group = read_script("out/relight.nk")[-1]
    expected = converted(picture("relight", "S.lmt", "--env", "sky.exr")[..., :3].copy(), space)
    project = studio_project(path, space)
    monkeypatch.setenv("OCIO", path)
    for root in project, project | {"customOCIOConfigPath": "[getenv OCIO]"}:
        assert evaluate(group, root)[..., :3] == pytest.approx(expected, abs=1e-3)

    Path(path).write_text(ocio.Config.CreateRaw().serialize())
    with pytest.raises(ValueError, match="has no aces_interchange role"):
        evaluate(group, project)
