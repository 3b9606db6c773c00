"""Products with PyTorch's tensors. Debian's build is used, since PyPI's brings all of CUDA."""

import os
import subprocess
from pathlib import Path

import pytest

from support.program import PROGRAM, ROOT, lumat
from support.rigs import small_scene


@pytest.mark.long
@pytest.mark.parametrize("path", ["true.lmt", "S.lmt"])
def test_gradients_pass_through_both_products(path):
    small_scene((21, 17), "9x7")
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "-o", "S.lmt")
    places = {"PYTHONPATH": ROOT / "python", "LUMAT_LIBRARY": PROGRAM.with_name("liblumat.so")}
    command = "/usr/bin/python3", Path(__file__).with_name("torch_user.py"), path
    loss = subprocess.check_output(command, env=os.environ | places, timeout=300)
    assert float(loss) < 1e-3
