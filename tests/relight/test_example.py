"""The C manual's lighting example."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.manual import blocks, shell
from support.program import PROGRAM, ROOT

pytestmark = pytest.mark.plain_build


def test_it_lights_the_still_life_with_a_warm_lamp():
    Path("turn.c").write_text(blocks("docs/c-api.md", "c")[1])
    folder = PROGRAM.parent
    shell(f"cc turn.c -I'{ROOT}/include' -L'{folder}' -Wl,-rpath,'{folder}' -llumat && ./a.out")
    red, green, blue, _ = np.array(Image.open("turned.png")).mean(axis=(0, 1))
    assert red > green > blue > 10
