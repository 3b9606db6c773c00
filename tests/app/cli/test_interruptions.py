"""Real signals and real write failures lose nothing."""

import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support.images import write_exr
from support.program import PROGRAM, attempt, lumat, refusal
from support.scenes import ball, camera, emitter, floor, projector, wall, write_scene

JOBS = {
    "stage": "stage scene.xml --size 160x160 --lights 42 --spp 48",
    "capture": "capture scene.xml --camera 40x40 --projector 40x40 --spp 768",
    "matrix rig": "capture scene.xml --projector 40x40 --spp 768 --method gray --rig matrix",
    "render rig": "capture scene.xml --projector 16x16 --spp 96 --method gray --rig render",
}


@pytest.fixture(autouse=True)
def scene():
    return write_scene(
        camera(), projector(), emitter("constant", radiance=(0.1,) * 3), floor(), wall(), ball()
    )


def start(job):
    return subprocess.Popen(
        [PROGRAM, *job.split(), "--threads", "1", "-o", "T.lmt"], stderr=subprocess.PIPE, text=True
    )


def crawl(run, until):
    """Lets it run for a fiftieth of the time, so that a small job is a long one."""
    deadline = time.monotonic() + 120
    while True:
        time.sleep(0.002)
        run.send_signal(signal.SIGSTOP)
        assert run.poll() is None, run.stderr.read()
        assert time.monotonic() < deadline
        if until():
            return
        has_begun = "matrix" in run.args or Path("T.lmt.unfinished").exists()
        time.sleep(0.1 if has_begun else 0)
        run.send_signal(signal.SIGCONT)


def saved_work():
    """Nothing, while a record is half written. Each has its size, a checksum, and its bytes.
    A capture's checkpoint is a .lmt file instead, which appears whole."""
    path = Path("T.lmt.resume")
    work, end = path.read_bytes() if path.exists() else b"", 0
    while end < len(work):
        end += 16 + int.from_bytes(work[end : end + 8], "little")
    return work if end == len(work) or work[8:10] == b'{"' else b""


def interrupt(job, how):
    """Stops the job once it has saved more than was there."""
    before = saved_work()
    with start(job) as run:
        crawl(run, lambda: saved_work() not in (before, b""))
        run.send_signal(how)
        run.send_signal(signal.SIGCONT)
        assert run.wait(60) == -how


def finish(job):
    said = lumat(*job.split(), "-o", "T.lmt").stderr
    lumat(*job.split(), "-o", "whole.lmt")
    assert Path("T.lmt").read_bytes() == Path("whole.lmt").read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["T.lmt", "scene.xml", "whole.lmt"]
    return said


@pytest.mark.parametrize("job", JOBS)
def test_a_long_job_resumes_to_the_same_bytes(job):
    Path("T.lmt").write_text("old")
    for how in (signal.SIGKILL, signal.SIGINT) if job in ("stage", "capture") else [signal.SIGKILL]:
        interrupt(JOBS[job], how)
        assert Path("T.lmt").read_text() == "old"
    assert "resuming" in finish(JOBS[job])


@pytest.mark.parametrize("job", ["stage", "capture"])
def test_damaged_work_or_another_scenes_is_not_used(job):
    interrupt(JOBS[job], signal.SIGKILL)
    kept = {path: path.read_bytes() for path in Path().glob("T.lmt.*")}
    largest = max(kept, key=lambda path: len(kept[path]))
    damaged = bytearray(kept[largest])
    damaged[16400] ^= 4
    largest.write_bytes(damaged)
    assert "resuming" not in finish(JOBS[job])

    for path, content in kept.items():
        path.write_bytes(content)
    Path("scene.xml").write_text(
        Path("scene.xml").read_text().replace("0.8, 0.8, 0.8", "0.7, 0.7, 0.7")
    )
    assert "starts again" in finish(JOBS[job])


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_work_outlasts_a_write_failure_and_two_jobs_cannot_share_a_file():
    with start(JOBS["stage"]) as run:
        crawl(run, saved_work)
        assert "another job" in refusal(*JOBS["stage"].split(), "-o", "T.lmt")
        run.kill()
    size = Path("T.lmt.unfinished").stat().st_size + 300_000
    failed = attempt(*JOBS["stage"].split(), "-o", "T.lmt", preexec_fn=limit_files(size))
    assert (failed.returncode, "File too large" in failed.stderr) == (1, True)
    assert not Path("T.lmt").exists()
    assert "resuming" in finish(JOBS["stage"])


WRITES = [
    "relight S.lmt --env sky.exr --size 400x300 -o old.exr",
    "relight S.lmt --env sky.exr -o old.png",
    "relight S.lmt --env sky.exr -o old.jpg",
    "relight S.lmt --env sky.exr -o old.hdr",
    "compress S.lmt -o old.lmt",
    "capture scene.xml --projector 8x8 --spp 1 -o old.lmt",
    "import basis -o old.lmt",
    "dome -o old.lp",
]


@pytest.fixture
def stage(scene):
    write_exr("sky.exr", np.ones((4, 8)))
    lumat("stage", scene, "--lights", 12, "--spp", 1, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "exr", "-o", "basis")


@pytest.mark.parametrize("line", WRITES)
def test_a_write_that_fails_at_any_point_keeps_the_old_file(stage, line):
    output = Path(line.split()[-1])
    lumat(*line.split())
    size = output.stat().st_size
    output.write_text("old")
    for room in 0, size // 2, size - 1:
        assert f"{output}: " in refusal(*line.split(), preexec_fn=limit_files(room))
        assert output.read_text() == "old"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_in_the_middle_of_a_picture_leaves_a_whole_file(stage, how):
    Path("a.exr").write_text("old")
    command = [PROGRAM, "relight", "S.lmt", "--env", "sky.exr", "--size", "700x700", "-o", "a.exr"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as run:
        crawl(run, lambda: any(path.stat().st_size for path in Path().glob(".lumat-*")))
        run.send_signal(how)
        run.send_signal(signal.SIGCONT)
    if how == signal.SIGKILL:
        assert Path("a.exr").read_text() == "old"
    else:
        assert "inf" in lumat("compare", "a.exr", "a.exr").stdout
        assert not list(Path().glob(".lumat-*"))


def on_a_small_disk(script):
    """A small file system in a namespace of the test's own."""
    os.mkdir("disk")
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=64k none disk"
    if (
        not shutil.which("unshare")
        or subprocess.run([*mounted, mount], capture_output=True).returncode
    ):
        pytest.skip("this user cannot mount a file system")
    command = [*mounted, f"{mount} && {script}", PROGRAM]
    return subprocess.run(command, capture_output=True, text=True, timeout=100)


def test_a_page_that_fills_the_disk_says_so():
    lumat("stage", "builtin:room", "--size", "128x128", "--spp", 1, "-o", "S.lmt")
    result = on_a_small_disk('"$0" export S.lmt --to web -o disk/page')
    assert (result.returncode, "No space left" in result.stderr) == (1, True)


def test_on_a_full_disk(stage):
    result = on_a_small_disk("""echo old > disk/a.exr
        "$0" render scene.xml --size 200x200 --spp 1 -o disk/a.exr
        "$0" stage scene.xml --spp 100000 -o disk/S.lmt
        ls -A disk && cat disk/a.exr""")
    assert result.stdout == "a.exr\nold\n"
    during, before = result.stderr.splitlines()
    assert "No space left" in during
    assert "MB of disk" in before
