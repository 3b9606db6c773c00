"""Shape groups and their instances."""

import subprocess

import numpy as np
import pytest

from support.images import checker, read_exr, soft_sky, write_exr
from support.meshes import lumpy_ball
from support.plugins import PAINTED, SKY, write_assets
from support.program import PROGRAM, lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import (
    ball,
    camera,
    emitter,
    floor,
    group,
    instance,
    look,
    place,
    projector,
    shape,
    write_scene,
)

POSES = [place((0.9, 1.2, 0.7), 10, 30, (-0.8, 0, 0)), place((0.6,) * 3, 0, 200, (0.8, 0, 0.5))]


def lumps(*children):
    return shape("obj", PAINTED, *children, filename="smooth.obj")


def shared_and_copied():
    write_assets()
    rest = [camera(), projector(), floor()]
    shared = [group("lumps", lumps()), *(instance("lumps", pose) for pose in POSES)]
    return (
        write_scene(*rest, *shared, path="shared.xml"),
        write_scene(*rest, *map(lumps, POSES), path="copied.xml"),
    )


def test_a_stage_of_instances_is_that_of_copies():
    def relit(scene):
        lumat("stage", scene, "--lights", 42, "--spp", 8, "-o", "S.lmt")
        return picture("relight", "S.lmt", "--env", write_exr("sky.exr", soft_sky(64)))

    assert_matches(*map(relit, shared_and_copied()), 45)


def test_a_capture_of_instances_is_that_of_copies():
    def dual(scene):
        lumat("capture", scene, "--projector", "32x32", "--spp", 64, "-o", "T.lmt")
        return picture("dual", "T.lmt", "--pattern", write_exr("pattern.exr", checker(40, 30)))

    assert_matches(*map(dual, shared_and_copied()), 45)


def test_instances_far_from_the_origin_keep_their_detail():
    def seen_at(x):
        eye = camera(look((x + 0.6, 1.8, 4), (x, 0.6, 0)))
        parts = [group("all", floor(), ball(PAINTED)), instance("all", place(at=(x, 0, 0)))]
        return picture("render", write_scene(eye, SKY, *parts), "--spp", 16)

    write_assets()
    assert_matches(seen_at(1e8), seen_at(0), 50)


def test_groups_that_are_empty_or_unused_show_nothing():
    parts = [group("unused", ball()), group("empty"), instance("empty")]
    image = picture("render", write_scene(camera(), emitter("constant"), *parts), "--spp", 1)
    assert np.all(image == 1)


def test_shards_of_scenes_whose_instances_differ_do_not_merge():
    for k, pose in enumerate(POSES, 1):
        # The floor and the camera fix the scene's origin.
        scene = write_scene(
            camera(), floor(), group("a", ball()), instance("a"), instance("a", pose)
        )
        lumat("stage", scene, "--lights", 12, "--spp", 1, "--shard", f"{k}/2", "-o", f"{k}.lmt")
    assert "scene" in refusal("merge", "1.lmt", "2.lmt", "-o", "S.lmt")


WRONG = {
    "an emitter in a group": ([group("a", ball(emitter("area")))], "cannot be an emitter"),
    "an instance in a group": ([group("a", instance("a"))], "cannot hold an instance"),
    "a group in a group": ([group("a", group("b"))], "another shapegroup"),
    "no group": ([shape("instance")], "needs a <ref> to a shapegroup"),
    "a plain shape": ([shape("instance", ball())], "needs a <ref> to a shapegroup"),
    "an unknown group": ([instance("gone")], "gone"),
    "two groups": ([group("a"), instance("a", '<ref id="a"/>')], "no place"),
    "a material of its own": ([group("a"), instance("a", PAINTED)], "no place"),
    "a group's transform": ([group("a", place())], "to_world"),
    "flat": ([group("a", ball()), instance("a", place((1, 0, 1)))], "flatten"),
    "too far": ([group("a", ball()), instance("a", place(at=(1e12, 0, 0)))], "limit"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_fault_is_named(name):
    parts, words = WRONG[name]
    assert words in refusal("render", write_scene(camera(), *parts), "-o", "a.exr")


@pytest.mark.measures_memory
def test_ten_thousand_instances_of_a_large_mesh_fit_in_500_mb():
    positions, _, _, triangles = lumpy_ball(200, 250)
    assert len(triangles) == 100_000
    with open("large.obj", "w") as file:
        np.savetxt(file, positions, "v %.6f %.6f %.6f")
        np.savetxt(file, triangles + 1, "f %d %d %d")
    places = [(2 * (k % 100) - 99, 0, 2 * (k // 100) - 99) for k in range(10_000)]
    scene = write_scene(
        camera(look((0, 150, 0), up=(0, 0, 1)), (100, 100), fov=67.4),
        emitter("constant"),
        group("large", shape("obj", filename="large.obj")),
        *(instance("large", place(turn_y=k, at=at)) for k, at in enumerate(places)),
    )
    command = ["time", "--format=%M", PROGRAM, "render", scene, "--spp", "16", "-o", "a.exr"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert 1024 * int(result.stderr.splitlines()[-1]) < 500e6
    assert (read_exr("a.exr") < 0.99).mean() > 0.99  # Each pixel has a grey ball in it.
