"""No command loses a file, or drops an option in silence."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support.images import read_exr, soft_sky, write_exr, write_png
from support.program import PROGRAM, attempt, lumat, picture, refusal
from support.scenes import ball, bitmap, bsdf, camera, floor, projector, write_scene

ON_SET = "--set set.obj --from 0,1,0"
INPUTS = {  # Each command, and the files that it reads.
    "render scene.xml --env sky.exr -o a.exr": "scene.xml paint.png sky.exr",
    "render set.obj -o a.exr": "set.obj",
    "render scene.xml --pattern slide.png -o a.png": "scene.xml slide.png!",
    "capture scene.xml -o a.lmt": "scene.xml paint.png",
    "capture T.lmt -o a.lmt": "T.lmt",
    "capture --photos slides --projector 4x4 --method gray -o a.lmt": "slides/003.png",
    "dual T.lmt --pattern slide.png -o a.png": "T.lmt slide.png!",
    "relight T.lmt --pattern slide.png -o a.png": "T.lmt slide.png!",
    "separate T.lmt --pattern sky.exr -o a.exr": "T.lmt sky.exr!",
    "compensate T.lmt --target slide.png -o a.png": "T.lmt slide.png",
    "stage scene.xml -o a.lmt": "scene.xml paint.png",
    "stage scene.xml --shard 1/2 -o a.#.lmt": "scene.xml",
    "dome --stage S.lmt -o a.lp": "S.lmt",
    "dome --sphere slides -o a.lp": "slides/003.png",
    "panorama sky.exr -o a.exr": "sky.exr",
    "import set.lp -o a.lmt": "set.lp slides/003.png",
    f"localize sky.exr {ON_SET} --at 0,1,1 -o a.exr": "sky.exr! set.obj",
    f"localize sky.exr {ON_SET} --path path.txt -o a.#.exr": "sky.exr set.obj path.txt",
    f"weights sky.exr --stage S.lmt {ON_SET} --at 0,1,1 --map a.exr": "sky.exr S.lmt set.obj",
    f"relight S.lmt --env sky.exr {ON_SET} --path path.txt -o a.#.exr": "S.lmt set.obj path.txt",
    "relight S.lmt --env sky#.exr --frames 1-2 -o a.#.exr": "sky1.exr sky2.exr",
    "relight S.lmt --light 0,1,0 --plate sky1.exr -o a.exr": "sky1.exr",
    "relight S.lmt --light 0,1,0 --plate sky#.exr --frames 1-2 -o a.#.exr": "sky1.exr sky2.exr",
    "relight S.lmt --weights w.txt -o a.exr": "S.lmt w.txt",
    "match S.lmt --target sky1.exr --mask sky2.exr -o a.json": "S.lmt sky1.exr sky2.exr",
    "panorama --lighting light.json -o a.exr": "light.json sky.exr",
    "compress S.lmt -o a.lmt": "S.lmt!",
    "export S.lmt --to nuke --env sky.exr -o a": "S.lmt sky.exr",
    "export S.lmt --to web --env sky.exr -o a": "S.lmt sky.exr",
    "export S.lmt --to normals -o a": "S.lmt",
    "merge 1.lmt 2.lmt -o a.lmt": "1.lmt 2.lmt",
    "compare sky1.exr sky2.exr --diff a.exr": "sky1.exr sky2.exr",
}  # A file with ! may be replaced.
EXPORTED = {"nuke": "relight.nk", "web": "index.html", "normals": "albedo.exr"}


@pytest.fixture(autouse=True)
def scene(in_own_folder):
    write_png("paint.png", np.full((2, 2, 3), 128))
    write_exr("sky.exr", soft_sky(16))
    write_scene(
        camera(size=(8, 8)), projector(), floor(bsdf("diffuse", bitmap("reflectance", "paint.png")))
    )
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "-o", "S.lmt")


def furnish():
    write_png("slide.png", np.full((4, 4, 3), 200))
    for k in 1, 2:
        write_exr(f"sky{k}.exr", k * soft_sky(16))
        lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "--shard", f"{k}/2", "-o", "#.lmt")
    lumat("capture", "scene.xml", "--projector", "4x4", "--spp", 1, "-o", "T.lmt")
    lumat("patterns", "--projector", "4x4", "--method", "gray", "-o", "slides")
    Path("set.obj").write_text("v -9 0 -9\nv 9 0 -9\nv 0 0 9\nf 1 2 3\n")
    Path("set.lp").write_text("slides/001.png 1 0 1\nslides/002.png 0 1 1\nslides/003.png -1 0 1\n")
    Path("path.txt").write_text("0 1 0\n0 1 1\n")
    Path("light.json").write_text('{"env": "sky.exr"}')
    Path("w.txt").write_text("1 1 1\n" * 12)


def test_no_command_replaces_its_input():
    """Each is given each input as its output: through a link, and by name where it can be."""
    furnish()
    commands = {line.split()[0] for line in lumat("--help").stdout.splitlines() if line[:2] == "  "}
    assert commands - {line.split()[0] for line in INPUTS} == {"demo", "patterns", "view", "info"}
    Path("a").mkdir()
    for line, inputs in INPUTS.items():
        *command, output = line.split()
        link = Path(f"a/{EXPORTED[command[3]]}" if output == "a" else output.replace("#", "1"))
        for name in inputs.split():
            path, may_go = Path(name.rstrip("!")), name.endswith("!")
            before = path.read_bytes()
            link.symlink_to(path.resolve())
            can_name = (
                "#" not in output and output != "a" and link.suffix in (path.suffix, ".lmt", ".lp")
            )
            for target in [output, path][: 1 + can_name]:
                result = attempt(*command, target)
                assert (result.returncode == 0) == may_go, (line, name, result.stderr)
                assert may_go or re.search("would replace it|end it in .lp", result.stderr), (
                    line,
                    name,
                )
                assert (path.read_bytes() == before) != may_go, (line, name)
                path.write_bytes(before)
            link.unlink()


@pytest.mark.parametrize(
    "command", ["stage scene.xml --spp 1 -o a.lmt", "relight S.lmt --light 0,1,0 -o a.exr"]
)
def test_an_output_keeps_its_link_and_its_mode(command):
    link, real = Path(command.split()[-1]), Path("elsewhere/real")
    real.parent.mkdir()
    link.symlink_to(real)
    lumat(*command.split())
    made = real.read_bytes()
    real.write_text("old")
    real.chmod(0o600)
    lumat(*command.split())
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        made,
        0o600,
    )


def test_text_never_replaces_a_stage_nor_a_sequence_its_only_panorama():
    stage = Path("S.lmt").read_bytes()
    assert attempt("dome", "-o", "S.lmt").returncode == 1
    assert Path("S.lmt").read_bytes() == stage
    shutil.copy("sky.exr", "e.0002.exr")
    Path("walk.txt").write_text("0 1 0\n0 1 1\n0 1 2\n")
    walk = "--set", "box:6,3,8", "--from", "0,1,0", "--path", "walk.txt"
    assert "would replace it" in refusal("localize", "e.0002.exr", *walk, "-o", "e.####.exr")


def test_stage_says_whether_the_file_holds_the_mesh():
    job = "stage", "scene.xml", "--lights", 12, "--spp", 1, "-o", "S.lmt"
    assert "holds the subject's mesh and textures" in lumat(*job).stderr.splitlines()[-1]
    assert "not its mesh" in lumat(*job, "--dome-only").stderr.splitlines()[-1]


def test_a_plate_keeps_its_detail_in_a_picture_larger_than_the_stage():
    plate = np.random.default_rng(0).random((32, 32, 3))
    write_scene(camera(size=(8, 8)), ball())
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "-o", "S.lmt")
    shown = "--plate", write_exr("plate.exr", plate), "--size", "32x32"
    relit = picture("relight", "S.lmt", "--light", "0,1,0", *shown)
    assert relit[:, :2, :3] == pytest.approx(plate[:, :2], abs=0.02)


@pytest.mark.parametrize("folder", ["take#2", "50%d"])
def test_a_path_that_nuke_would_take_for_a_sequence_is_refused(folder):
    Path(folder).mkdir()
    sky = shutil.copy("sky.exr", folder)
    assert "Nuke" in refusal("export", "S.lmt", "--to", "nuke", "--env", sky, "-o", "out")


def test_an_older_export_is_replaced_whole_and_an_edited_script_is_kept():
    lumat("stage", "scene.xml", "--lights", 42, "--spp", 1, "-o", "older.lmt")
    lumat("export", "older.lmt", "--to", "nuke", "-o", "out")
    assert lumat("export", "S.lmt", "--to", "nuke", "-o", "out").stderr == ""
    assert len(list(Path("out").iterdir())) == 12 + 3 + 2
    edited = Path("out/relight.nk").read_text() + "Blur {}\n"
    Path("out/relight.nk").write_text(edited)
    assert (
        "kept as out/relight.kept-1.nk"
        in lumat("export", "S.lmt", "--to", "nuke", "-o", "out").stderr
    )
    assert Path("out/relight.kept-1.nk").read_text() == edited
    write_exr("out/light_0003.exr", np.ones((2, 2)))
    assert "light_0003.exr is not from an export" in refusal(
        "export", "S.lmt", "--to", "exr", "-o", "out"
    )


def test_what_cannot_be_exported():
    damaged = bytearray(Path("S.lmt").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    Path("S.lmt").write_bytes(damaged)
    assert "damaged" in refusal("export", "S.lmt", "--to", "exr", "-o", "out")
    lumat("capture", "scene.xml", "--projector", "4x4", "--spp", 1, "-o", "T.lmt")
    assert "only a light stage can be exported" in refusal(
        "export", "T.lmt", "--to", "exr", "-o", "out"
    )
    assert not Path("out").exists()


def started(*args):
    return subprocess.Popen([PROGRAM, *map(str, args)], stderr=subprocess.PIPE, text=True)


def await_file(run, name):
    while not Path(name).exists():
        assert run.poll() is None
        time.sleep(0.005)


@pytest.mark.parametrize("flags", [[], ["--dome-only"]])
@pytest.mark.parametrize("other", ["sky.exr", "copy.lmt"])
def test_a_file_that_is_copied_over_while_it_is_open(other, flags):
    shutil.copy("S.lmt", "copy.lmt")
    with started(
        "relight", "S.lmt", "--light", "1,1,1", *flags, "--turntable", 5000, "-o", "#.exr"
    ) as run:
        await_file(run, "1.exr")
        shutil.copyfile(other, "S.lmt")
        (line,) = run.stderr.read().splitlines()
    assert (run.returncode, "S.lmt: the file was changed" in line) == (1, True)


@pytest.mark.parametrize("command", ["stage", "render", "capture"])
def test_a_signal_stops_one_long_step(command):
    write_scene(camera(size=(16, 16)), projector(), floor(), ball())
    with started(command, "scene.xml", "--spp", 2**20, "-o", "a.exr") as run:
        time.sleep(1)
        run.send_signal(signal.SIGINT)
        try:
            assert run.wait(10) == -signal.SIGINT
        finally:
            run.kill()


def test_a_signal_stops_a_rig_command_and_what_it_started():
    Path("rig.sh").write_text("trap '' TERM\nsleep 600 &\necho $! > new\nmv new pid\nwait\n")
    with started(
        "capture", "--rig-command", "sh rig.sh", "--projector", "4x4", "-o", "a.lmt"
    ) as run:
        await_file(run, "pid")
        run.terminate()
        run.communicate(timeout=10)  # The command holds this pipe open for as long as it lives.
    assert run.returncode == -signal.SIGTERM


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("relight S.lmt --env sky.exr --rotate 1 --rotate 2 -o a.exr", "--rotate is given more"),
        ("relight S.lmt --env sky.exr --exposure 1 -o a.exr", "--exposure has no effect"),
        ("relight S.lmt --env sky.exr --view aces -o a.hdr", "--view has no effect"),
        ("relight S.lmt --env sky.exr --half -o a.png", "--half has no effect"),
        ("relight S.lmt --env sky.exr --layer AO -o a.png", "--layer has no effect"),
        ("relight S.lmt --light 0,1,0 --ignore-exif -o a.png", "--ignore-exif has no effect"),
        ("relight S.lmt --env sky.exr --size 16x9 -o a.png", "stretches"),
        ("relight S.lmt --light 0,1,0,1e7,1,1 --half -o a.exr", "clips values above 65504"),
        ("weights sky.exr --exposure 1", "no picture is written"),
        ("render scene.xml --size 4x4 --camera 8x8 -o a.exr", "camera's size has no effect"),
        ("render scene.xml --env sky.exr --projector 8x8 -o a.exr", "projector's size has no"),
    ],
)
def test_an_option_works_or_warns(line, words):
    assert words in lumat(*line.split()).stderr
    assert lumat(*line.split(), "--quiet").stderr == ""


@pytest.mark.parametrize("name", ["take#2/f.####.exr", "take#2/f.%04d.exr"])
def test_numbered_names(name):
    Path("take#2").mkdir()
    turn = ["relight", "S.lmt", "--env", "sky.exr", "--turntable", 2, "-o"]
    lumat(*turn, name)
    assert sorted(os.listdir("take#2")) == ["f.0001.exr", "f.0002.exr"]
    assert "has none" in refusal(*turn, "take#2/f.exr", status=2)


def slurm(task, count, first=1, **others):
    names = {
        "SLURM_ARRAY_TASK_ID": task,
        "SLURM_ARRAY_TASK_COUNT": count,
        "SLURM_ARRAY_TASK_MIN": first,
    }
    return os.environ | {name: str(value) for name, value in (names | others).items()}


def test_a_slurm_array_never_writes_another_shards_file():
    job = ["stage", "scene.xml", "--lights", 12, "--spp", 1, "--shard", "auto", "-o", "p.lmt"]
    for task in 1, 2, 3:
        lumat(*job, env=slurm(task, 3, PMI_RANK=0, PMI_SIZE=1, SLURM_STEP_NUM_TASKS=1))
    before = Path("p.1.lmt").read_bytes()
    several = {"SLURM_STEP_NUM_TASKS": 4, "SLURM_NTASKS": 4, "SLURM_PROCID": 0}
    for env in slurm(3, 1, first=3), slurm(2, 2, first=2), slurm(1, 3, **several):
        assert "--shard K/N" in refusal(*job, env=env, status=2)
    assert Path("p.1.lmt").read_bytes() == before
    lumat("merge", *Path().glob("p.?.lmt"), "-o", "whole.lmt")
    assert Path("whole.lmt").read_bytes() == Path("S.lmt").read_bytes()


def test_a_large_panoramas_background_is_localized_only_where_it_shows():
    sky = soft_sky(1200)
    sky[250:300, 100:160] = sky[250:300, 1000:1060] = 5
    write_scene(camera(size=(300, 200)), ball())
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "--dome-only", "-o", "S.lmt")
    placed = [
        write_exr("sky.exr", sky),
        "--set",
        "box:6,3,8",
        "--from",
        "0,1,0",
        "--at",
        "1,1.5,-1",
    ]
    lumat("localize", *placed, "-o", "there.exr")
    assert read_exr("there.exr").max() > 4
    for rotate in 40, 200:
        shown = ["relight", "S.lmt", "--rotate", rotate, "--background", "--env"]
        assert picture(*shown, *placed) == pytest.approx(
            picture(*shown, "there.exr"), rel=0.02, abs=0.01
        )


def test_patterns_offers_only_the_methods_that_have_slides():
    (line,) = (
        line for line in lumat("patterns", "-h").stdout.splitlines() if line[2:10] == "--method"
    )
    assert ("gray" in line, "trace" in line, "adaptive" in line) == (True, False, False)
