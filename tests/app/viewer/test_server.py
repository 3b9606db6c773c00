"""The viewer's server, without a browser."""

import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from support.images import read_exr, write_exr
from support.program import PROGRAM, picture, refusal
from support.viewer import lamp, lit, request, saved, serving


def test_its_pictures_are_those_of_the_commands(stage, capture):
    moved = ["--env", "sky.exr", "--set", "box:6,3,8", "--from", "0,1,0"]
    with serving(stage, *moved) as port:
        assert np.array_equal(
            saved(port, lit(rotate=70, at=[1, 2, -3])),
            picture("relight", stage, *moved, "--at", "1,2,-3", "--rotate", 70),
        )
        assert np.array_equal(
            saved(port, lit(lamp([1, 2, 3]), env_off=True)),
            picture("relight", stage, "--light", "1,2,3"),
        )
    with serving(capture, "--pattern", "sky.exr") as port:
        assert np.array_equal(saved(port, "side=projector"), picture("dual", capture))
        assert np.array_equal(
            saved(port, "side=camera"), picture("relight", capture, "--pattern", "sky.exr")
        )


def test_it_listens_on_loopback_only(stage):
    with serving(stage) as port:
        tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
        rows = [row.split() for row in tables.splitlines()]
        assert [row[1] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"] == [
            f"0100007F:{port:04X}"
        ]


def test_other_hosts_and_origins_are_turned_away(stage):
    with serving(stage) as port:
        assert request(port, "/file", Host=f"localhost:{port}")[0] == 200
        assert request(port, "/file", Origin=f"http://127.0.0.1:{port}")[0] == 200
        for headers in [
            {"Host": f"other.example:{port}"},
            {"Host": f"127.0.0.1.other.example:{port}"},
            {"Origin": "http://other.example"},
            {"Origin": f"http://127.0.0.1:{port + 1}"},
            {"Origin": "null"},
            {"Sec_Fetch_Site": "cross-site"},
        ]:
            assert request(port, "/file", **headers)[0] == 403
            assert request(port, "/command", **headers)[0] == 403
            assert request(port, "/upload?name=a", b"a", **headers)[0] == 403


def test_it_serves_no_file_from_disk(stage):
    with serving(stage, "--env", "sky.exr") as port:
        assert b"<title>" in request(port, "/")[1]
        for path in "/S.lmt", "/sky.exr", "/../scene.xml", f"/{Path.cwd()}/scene.xml", "/probe":
            assert request(port, path)[0] == 404
        assert request(port, "/upload?name=red.exr", b"")[0] == 400


def test_a_page_cannot_name_a_file_to_read(stage):
    with serving(stage, "--env", "sky.exr") as port:
        before = saved(port, lit())
        for key in "env", "plate", "weights", "set":
            assert np.array_equal(saved(port, lit(**{key: "red.exr"})), before)


def test_bad_requests_name_their_cause_and_change_nothing(stage, capture):
    with serving(stage, "--env", "sky.exr") as port:
        before = saved(port, "")
        assert request(port, "/upload", method="POST", Content_Length=str(2**28 + 1))[0] == 413
        assert request(port, "/upload", method="POST", Transfer_Encoding="chunked")[0] == 411
        status, cause = request(port, "/upload?name=cut.exr", Path("red.exr").read_bytes()[:-20])
        assert (status, cause) == (400, b"cut.exr: the EXR image is cut off")
        for query, words in (
            (lit(rotate="left"), b"rotate"),
            (lit(lamp([0, 0, 0])), b"lamp"),
            ("save=a.gif", b"a.gif"),
            ("exposure=nan", b"exposure"),
        ):
            status, cause = request(port, f"/frame?{query}")
            assert status == 400
            assert words in cause
        assert np.array_equal(saved(port, ""), before)
    with serving(capture) as port:
        for pixel in "32,0", "-1,0", "1", "a,b":
            assert request(port, f"/probe?side=camera&pixel={pixel}")[0] == 400


def test_a_frame_that_was_overtaken_is_not_made(stage):
    """The viewer is held at a pipe that has taken its panorama's place."""
    with serving(stage, "--env", "sky.exr") as port, ThreadPoolExecutor(9) as pool:
        Path("sky.exr").unlink()
        os.mkfifo("sky.exr")
        pool.submit(request, port, "/changes")
        frames = []
        for degrees in range(8):
            time.sleep(0.3 if degrees in (0, 7) else 0)
            frames.append(pool.submit(request, port, f"/frame?{lit(rotate=degrees)}"))
        time.sleep(0.5)
        Path("sky.exr").write_bytes(b"")
        statuses = [frame.result()[0] for frame in frames]
    assert sorted(statuses) == [200] + 7 * [204]
    assert statuses[-1] == 200


def held_statuses(port, *requests):
    """Each request comes while the viewer is held, as above."""
    Path("sky.exr").unlink()
    os.mkfifo("sky.exr")
    with ThreadPoolExecutor(len(requests) + 1) as pool:
        replies = []
        for words in ["/changes"], *requests:
            replies.append(pool.submit(request, port, *words))
            time.sleep(0.3)
        Path("sky.exr").write_bytes(b"")
        return [reply.result()[0] for reply in replies[1:]]


def test_an_exact_frame_gives_way(stage):
    """An upload does not overtake a frame, so only the progress callback can stop that."""
    upload = "/upload?name=red.exr", Path("red.exr").read_bytes()
    with serving(stage, "--env", "sky.exr") as port:
        patient = [f"/frame?{lit(lamp([1, 2, 3]))}"], [f"/frame?{lit(lamp([3, 2, 1]))}&patient=on"]
        assert held_statuses(port, *patient) == [200, 200]
        assert held_statuses(port, [f"/frame?{lit(lamp([1, 1, 1]))}"], upload) == [204, 200]
        assert np.array_equal(
            saved(port, lit(lamp([1, 1, 1]))),
            picture("relight", stage, "--env", "red.exr", "--light", "1,1,1"),
        )


def test_frames_are_exact_unless_they_move(stage):
    command, wide = ["relight", stage, "--light", "1,2,3,1,1,1,20"], lamp([1, 2, 3], degrees=20)
    query = lit(wide, env_off=True, dome_only=False)
    sharp, plain = picture(*command), picture(*command, "--dome-only")
    assert not np.array_equal(sharp, plain)
    with serving(stage, "--dome-only") as port:
        assert np.array_equal(saved(port, lit(wide, env_off=True)), plain)
        moving = f"/frame?{query}&moving=on&step=2"
        draft = request(port, moving)[1]
        assert np.array_equal(saved(port, f"{query}&moving=on"), sharp)
        exact = request(port, f"/frame?{query}")[1]
        assert len(draft) < len(exact)
        assert request(port, moving)[1] == exact  # Nothing has moved.


def test_a_half_written_panorama_keeps_the_old_one(stage):
    with serving(stage, "--env", "sky.exr") as port:
        before = saved(port, "")
        Path("sky.exr").write_bytes(Path("red.exr").read_bytes()[:-20])
        assert "cut off" in json.loads(request(port, "/changes")[1])["problem"]
        assert np.array_equal(saved(port, ""), before)
        write_exr("sky.exr", read_exr("red.exr"))
        assert json.loads(request(port, "/changes")[1])["problem"] == ""
        assert np.array_equal(saved(port, lit()), picture("relight", stage, "--env", "red.exr"))


def test_it_opens_the_page(stage):
    Path("xdg-open").write_text('#!/bin/sh\necho "$1" >&2\n')
    Path("xdg-open").chmod(0o755)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": {"PATH": str(Path.cwd())}}
    with subprocess.Popen([PROGRAM, "view", stage, "--quiet"], **pipes) as run:
        printed, opened = run.stdout.readline(), run.stderr.readline()
        run.terminate()
    assert printed == opened != b""


@pytest.mark.parametrize(
    ("options", "words"),
    [("--env gone.exr", "gone.exr"), ("--pattern sky.exr", "projector's"), ("--port {}", "in use")],
)
def test_refusals(stage, options, words):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = options.format(taken.getsockname()[1]).split()
        assert words in refusal("view", stage, "--no-open", *options, timeout=60)
