"""Usage, missing files, progress and interruption."""

import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.program import PROGRAM, as_json, attempt, lumat, refusal


def test_every_command_has_help():
    commands = re.findall(r"^  (\w+) ", lumat("--help").stdout, re.MULTILINE)
    assert {
        "demo",
        "render",
        "capture",
        "dual",
        "stage",
        "weights",
        "relight",
        "info",
        "compare",
    } <= set(commands)
    for command in commands:
        text = lumat(command, "--help").stdout
        assert text.startswith(f"usage: lumat {command} ")
        assert "--threads" in text
    assert attempt().returncode == 2


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("paint", "paint"),
        ("render builtin:room", "-o"),
        ("render -o a.exr", "SCENE"),
        ("render builtin:room extra -o a.exr", "extra"),
        ("render builtin:room -o a.exr --colour", "--colour"),
        ("render builtin:room -o a.exr -x", "-x"),
        ("render builtin:room -o a.exr --spp", "--spp"),
        ("render builtin:room -o a.exr --spp 0", "--spp"),
        ("render builtin:room -o a.exr --spp 4k", "4k"),
        ("render builtin:room -o a.exr --size 512", "512x512"),
        ("render builtin:room -o a.exr --size -4x4", "-4x4"),
        ("render builtin:room -o a.exr --exposure nan", "nan"),
        ("render builtin:room -o a.exr -D fov", "NAME=VALUE"),
        ("render builtin:room -o a.exr --rotate 30", "--env"),
        ("render builtin:room -o a.exr --swap --env a.hdr", "--swap"),
        ("stage a.obj -o a.lmt --eye 1,2", "1,2"),
        ("dual a.lmt -o a.exr --spp 4", "--spp"),
        ("capture builtin:room -o a.lmt --method guess", "guess"),
        ("relight a.lmt -o a.exr --env a.hdr --pattern a.png", "cannot go with"),
        ("relight a.lmt -o a.exr --light 0,1,0,1", "R,G,B"),
        ("relight a.lmt -o a.exr --light 0,1,0,", "R,G,B"),
        ("relight a.lmt -o a.exr --light 0,1,0,1,1,1,5,5", "R,G,B"),
        ("relight a.lmt -o a.exr --light 0,1,0,1,1,1,200", "180"),
        ("relight a.lmt -o a.exr --light 0,1,0 --background", "--env"),
        ("relight a.lmt -o a.exr --weights a.txt --rotate 30", "--light"),
        ("relight a.lmt -o a.exr --pattern a.png --dome-only", "--dome-only"),
        ("relight a.lmt -o a.exr --env a.hdr --scale 2", "--set"),
        ("view a.lmt --scale 2", "--set"),
    ],
)
def test_misuse_exits_with_2(line, word):
    assert word in refusal(*line.split(), status=2)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("render gone.xml -o a.exr", "gone.xml: .*No such file"),
        ("stage gone.glb -o a.lmt", "gone.glb: .*No such file"),
        ("dual gone.lmt -o a.exr", "gone.lmt: .*No such file"),
        ("weights gone.hdr", "gone.hdr: .*No such file"),
        ("render builtin:room --pattern gone.png -o a.exr", "gone.png: .*No such file"),
        ("info .", r"\.: .*folder"),
        ("render builtin:hall -o a.exr", "builtin:hall.*builtin:room"),
        ("render builtin:room --spp 1000000 -o a.gif", r"a.gif: .*\.exr"),
        ("render builtin:room --spp 1000000 -o gone/a.exr", "gone/a.exr: .*No such file"),
        ("capture builtin:room --spp 1000000 -o gone/a.lmt", "gone/a.lmt: .*No such file"),
        ("stage builtin:room --spp 1000000 -o .", r"\.: .*folder"),
        ("stage builtin:room --lights 100 -o a.lmt", "162.* not 100"),
        ("render builtin:room --size 100000x100000 -o a.exr", "limit"),
        ("capture builtin:room --spp 4000000000 -o a.lmt", "limit"),
    ],
)
def test_bad_input_exits_with_1_before_any_work(line, words):
    assert re.search(words, refusal(*line.split(), timeout=20))


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing():
    terminal, its_other_end = pty.openpty()
    with subprocess.Popen(
        [PROGRAM, "stage", "builtin:still-life", "--size", "2000x2000", "-o", "S.lmt"],
        stderr=its_other_end,
    ) as run:
        os.close(its_other_end)
        shown = os.read(terminal, 200).decode()
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == -signal.SIGINT
    assert re.search(r"\d+%, \d+:\d\d left", shown)
    assert list(Path().iterdir()) == []


def test_the_demo_makes_a_sheet_of_six_pictures():
    fewer = ["--spp", 8] if "sanitized" in PROGRAM.parts else []
    assert "sheet.png" in lumat("demo", *fewer, "-o", "out").stdout
    assert as_json("info", "out/room.lmt")["kind"] == "projector"
    assert as_json("info", "out/still-life.lmt")["lights"] == 162
    sheet = np.array(Image.open("out/sheet.png"), dtype=float)
    panels = [panel for row in np.array_split(sheet, 2) for panel in np.array_split(row, 3, axis=1)]
    assert all(panel.std() > 30 for panel in panels)

    caption = sheet[416:444, 12:412, 0]
    assert caption.max() > 200
    assert len(np.unique(caption)) > 50  # It is antialiased.

    def has_red_ink(panel):
        return ((panel[..., 0] > 90) & (panel[..., 1:].max(axis=2) < panel[..., 0] / 4))[
            150:330, 100:300
        ].sum() > 500

    assert has_red_ink(panels[2])
    assert not has_red_ink(panels[0])
