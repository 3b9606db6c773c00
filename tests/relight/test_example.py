"""The C manual's lighting example."""

from pathlib import Path

import numpy as np
from PIL import Image

from support.manual import blocks, shell
from support.program import PROGRAM, ROOT, SANITIZED_PYTHON


def test_it_lights_the_still_life_with_a_warm_lamp():
    Path("turn.c").write_text(blocks("docs/c-api.md", "c")[1])
    folder = PROGRAM.parent
    flags = "-fsanitize=address,undefined" if SANITIZED_PYTHON else ""
    shell(f"cc {flags} turn.c -I'{ROOT}/include' -L'{folder}' -Wl,-rpath,'{folder}' -llumat")
    shell("LSAN_OPTIONS=detect_leaks=0 ./a.out")  # The example leaves its freeing to the exit.
    red, green, blue, _ = np.array(Image.open("turned.png")).mean(axis=(0, 1))
    assert red > green > blue > 10
