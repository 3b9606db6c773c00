"""The rules that paths, weights and .lp files share."""

from pathlib import Path

import numpy as np
import pytest

from support.images import read_exr, soft_sky, write_exr
from support.program import lumat, refusal

WALK = "localize", "sky.exr", "--set", "box:6,3,8", "--from", "0,1,0", "--path", "path.txt"


@pytest.fixture(autouse=True)
def sky(in_own_folder):
    write_exr("sky.exr", soft_sky(16))


def walked(text):
    Path("path.txt").write_text(text)
    lumat(*WALK, "-o", "a.#.exr")
    return np.stack([read_exr(f"a.{frame}.exr") for frame in (1, 2)])


@pytest.mark.parametrize(
    "text",
    [
        "0,5;1,5;-1\n1,25;1;2\n",
        "0,5 1,5 -1\n1,25 1 2\n",
        "0,5\t1,5\t-1\r\n1,25\t1\t2\r\n",
        '"0,5","1,5","-1"\n"1,25","1","2"\n',
        "frame,x,y,z\n1,0.5,1.5,-1\n2,1.25,1,2\n",
        "z,x,y\n-1,0.5,1.5\n2,1.25,1\n",
        "1001 0.5 1.5 -1 0\n1002 1.25 1 2 0\n",
    ],
)
def test_rows_as_spreadsheets_and_scripts_write_them(text):
    assert np.array_equal(walked(text), walked("0.5 1.5 -1\n1.25 1 2\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0.5,1.5,-1,0\n1.25,,2,1\n", "path.txt:2: a cell is empty"),
        ("0.5,,1,1\n1.25,,2,1\n", "path.txt:1: a cell is empty"),
        ("1 0.5 1.5 -1\n2 1.25 1 2\n", "path.txt:1: the first column may be frame numbers"),
        ("0.5,1.5,-1\n#N/A,1,2\n", "path.txt:2: expected three numbers"),
    ],
)
def test_rows_that_are_ambiguous_are_refused_by_line_and_cause(text, cause):
    Path("path.txt").write_text(text)
    assert cause in refusal(*WALK, "-o", "a.#.exr")
