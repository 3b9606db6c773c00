"""Jobs that are split between machines."""

import os
import subprocess
from pathlib import Path

import pytest

from support.program import PROGRAM, attempt, lumat, refusal
from support.scenes import ball, bsdf, camera, emitter, floor, projector, wall, write_scene

JOBS = {
    "stage": ["stage", "scene.xml", "--lights", "12", "--spp", "2"],
    "soft stage": ["stage", "scene.xml", "--lights", "12", "--spp", "2", "--light-shape", "soft"],
    "compressed": ["stage", "scene.xml", "--lights", "12", "--spp", "2", "--psnr", "40"],
    "capture": ["capture", "scene.xml", "--projector", "30x20", "--spp", "4"],
}


def scene(reflectance=0.5):
    paint = bsdf("diffuse", reflectance=reflectance)
    write_scene(
        camera(size=(50, 40)),
        projector(),
        emitter("constant"),
        floor(paint),
        wall(),
        ball(bsdf("dielectric")),
    )


def whole(job):
    scene()
    lumat(*job, "-o", "whole.lmt")
    return Path("whole.lmt").read_bytes()


def merged(*parts):
    lumat("merge", *parts, "-o", "merged.lmt")
    return Path("merged.lmt").read_bytes()


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("count", [1, 3, 13])
def test_merging_gives_the_bytes_of_one_machine(job, count):
    expected = whole(JOBS[job])
    for k in range(1, count + 1):
        lumat(*JOBS[job], "--shard", f"{k}/{count}", "--threads", 1 + k % 2, "-o", "part-##.lmt")
    assert merged(*sorted(Path().glob("part-??.lmt"), reverse=True)) == expected


@pytest.mark.parametrize("job", ["stage", "capture"])
def test_under_mpirun(job):
    expected = whole(JOBS[job])
    launch = [
        "mpirun",
        "--allow-run-as-root",
        "--oversubscribe",
        "--mca",
        "plm",
        "isolated",
        "-n",
        "3",
    ]
    subprocess.run(
        [*launch, PROGRAM, *JOBS[job], "--shard", "auto", "-o", "T.lmt"], check=True, timeout=120
    )
    assert merged("T.1.lmt", "T.2.lmt", "T.3.lmt") == expected


def test_in_a_slurm_array():
    expected = whole(JOBS["stage"])
    for task in 10, 15:
        array = {"ID": task, "COUNT": 2, "MIN": 10, "STEP": 5}
        variables = {f"SLURM_ARRAY_TASK_{key}": str(value) for key, value in array.items()}
        variables |= {"SLURM_PROCID": "0", "SLURM_NTASKS": "1"}
        assert (
            attempt(
                *JOBS["stage"], "--shard", "auto", "-o", "T.lmt", env=os.environ | variables
            ).returncode
            == 0
        )
    assert merged("T.1.lmt", "T.2.lmt") == expected


@pytest.mark.parametrize("name", ["stage", "capture"])
def test_missing_repeated_and_mismatched_parts_are_named(name):
    job = JOBS[name]
    whole(job)
    for k in 1, 2, 3:
        lumat(*job, "--shard", f"{k}/3", "-o", f"{k}.lmt")

    def refused(*parts):
        return refusal("merge", *(f"{part}.lmt" for part in parts), "-o", "merged.lmt")

    assert "missing: number 2" in refused(1, 3)
    assert "2.lmt and 2.lmt are both shard 2" in refused(1, 2, 2, 3)
    assert "whole.lmt: this is a whole file" in refused(1, 2, "whole")
    assert "1.lmt: this is only shard 1 of 3" in refusal("info", "1.lmt")

    Path("other.lmt").write_bytes(
        Path("3.lmt").read_bytes()[:20000] + b"\x55" + Path("3.lmt").read_bytes()[20001:]
    )
    assert "other.lmt: the file is damaged" in refused(1, 2, "other")
    lumat(*job, "--shard", "3/4", "-o", "other.lmt")
    assert "other.lmt is one of 4 shards" in refused(1, 2, "other")
    lumat(*job, "--shard", "3/3", "--seed", 1, "-o", "other.lmt")
    assert "differ in their settings" in refused(1, 2, "other")
    scene(reflectance=0.51)
    lumat(*job, "--shard", "3/3", "-o", "other.lmt")
    assert (
        "other.lmt and 1.lmt are shards of different jobs: they differ in their scene"
        in refused(1, 2, "other")
    )


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "1/2x", "auto"])
def test_a_shard_that_cannot_be(shard):
    assert "--shard" in refusal("stage", "builtin:room", "--shard", shard, "-o", "T.lmt", status=2)
