"""The fuzz targets, on their seeds and on each input that once broke a reader."""

import subprocess
from pathlib import Path

import pytest

from support.corpus import furnish
from support.program import PROGRAM


@pytest.mark.parametrize("reader", ["lmt", "stored", "scene", "lp"])
def test_the_reader_survives(reader):
    furnish()
    inputs = [*Path("corpus", reader).iterdir(), *Path(__file__).parent.glob(f"found/{reader}-*")]
    target = PROGRAM.parent / f"tests/{reader}_fuzz"
    assert subprocess.run([target, *inputs], timeout=300).returncode == 0
