"""The command that the server gives for a picture, run in a shell."""

import json
import os
import shutil
from pathlib import Path

from support.viewer import lamp, lit, request, run_copied, serving, shown


def command_of(port, query):
    status, body = request(port, f"/command?{query}")
    assert status == 200, body
    return json.loads(body)


def assert_the_command_gives_the_picture(port, query, output="relit.png"):
    reply = command_of(port, query)
    assert reply["uploads"] == []
    written, expected = run_copied(reply["command"], output), shown(port, query)
    assert expected.max() > 30
    assert abs(written - expected).max() <= 1, reply["command"]


def test_the_command_gives_the_picture(shot):
    lamps = lamp([1, 2, 3], [1, 0.5, 0]), lamp([-2, 1, 0], [2, 2, 2], 20) | {"fixed": False}
    alone = lit(*lamps, rotate=70, env_off=True)
    with serving(shot, "--frames=1-3", "--env=sky1.exr", "--plate=plate#.exr", "--view=aces") as at:
        for query in (
            f"exposure=-1.5&{lit(*lamps, rotate=70)}",
            alone,
            f"plate=off&{lit(*lamps, rotate=70, background=True, dome_only=True)}",
        ):
            assert_the_command_gives_the_picture(at, f"frame=2&{query}", "relit.0002.png")

    placed = ["--env=sky#.exr", "--from=0,1,0,40", "--env=sky2.exr", "--from=1,1,-1"]
    placed += ["--set=box:6,3,8", "--scale=0.5", "--untagged=acescg", "--plate=plate1.exr"]
    with serving("S.0001.lmt", "--frames=1-3", *placed) as port:
        assert_the_command_gives_the_picture(
            port, f"frame=3&{lit(at=[1, 0.5, -2])}", "relit.0003.png"
        )
        assert_the_command_gives_the_picture(port, f"frame=3&{alone}")


def test_a_projectors_commands(stage, capture):
    with serving(capture, "--pattern", "sky.exr") as port:
        assert_the_command_gives_the_picture(port, "side=camera&exposure=1")
        assert_the_command_gives_the_picture(port, "side=projector", "dual.png")
        assert request(port, "/upload?as=plate&name=a.exr", Path("red.exr").read_bytes())[0] == 400


def test_names_stay_text_in_a_command(stage):
    odd = " a'b\"c $(touch x) `touch y`;*\\!é\n\r\t"
    names = [f"-{odd}.lmt", f"~{odd}.exr", os.fsdecode(b"--caf\xe9.exr")]
    for source, name in zip([stage, "sky.exr", "red.exr"], names, strict=True):
        shutil.copy(source, name)
    with serving("--env", names[1], "--plate", names[2], "--", names[0]) as port:
        assert_the_command_gives_the_picture(port, "")
        assert not {"\r", "\t"} & set(command_of(port, "")["command"])
    assert not Path("x").exists()
    assert not Path("y").exists()


def test_it_says_what_no_command_can_do(stage):
    with serving(stage) as port:
        for query, status, words in [
            ("", 409, b"built-in sunset"),
            (lit(env_off=True), 409, b"no light"),
            (lit(lamp([1, 1, 1]), env_off=True, background=True), 409, b"does not light"),
            (f"{lit(lamp([1, 1, 1]), env_off=True)}&exposure=x", 400, b"exposure"),
            (lit(at=[1, 2]), 400, b'"at" must be three numbers'),
        ]:
            reply = request(port, f"/command?{query}")
            assert reply[0] == status
            assert words in reply[1]
        request(port, "/upload?name=my%20sky.exr", Path("sky.exr").read_bytes())
        assert command_of(port, lit()) == {
            "command": "lumat relight S.lmt --env 'my sky.exr' -o relit.png",
            "uploads": ["my sky.exr"],
        }
        assert command_of(port, lit(lamp([1, 2, 3], [2, 2, 2]), env_off=True)) == {
            "command": "lumat relight S.lmt --light 1,2,3,2,2,2 -o relit.png",
            "uploads": [],
        }
