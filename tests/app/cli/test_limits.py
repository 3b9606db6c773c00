"""Past a limit, or past what the machine has, a job is refused before it takes much memory."""

import re
import resource
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

from support.images import write_exr
from support.program import PROGRAM, refusal


def scene(body):
    Path("big.xml").write_text(f'<scene version="3.0.0">{body}</scene>')
    return "render big.xml -o a.exr"


def includes():
    for level in range(8):
        Path(f"{level}.xml").write_text(
            "<scene>" + f'<include filename="{level + 1}.xml"/>' * 9 + "</scene>"
        )
    Path("8.xml").write_text("<scene/>")
    return scene('<include filename="0.xml"/>')


def sparse(name, command):
    with open(name, "wb") as file:
        file.truncate(3 * 10**9)
    return f"{command} {name} -o a.exr"


def triangles():
    Path("big.ply").write_text(
        "ply\nformat ascii 1.0\nelement face 100000001\nend_header\n3 0 1 2\n"
    )
    return "stage big.ply -o S.lmt"


def lights():
    write_exr("a.exr", np.ones((1, 1)))
    Path("big.lp").write_text("".join(f"a.exr {k} 1 1000\n" for k in range(20000)))
    return "import big.lp -o S.lmt"


def pixels():
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 30000, 30000, 8, 2, 0, 0, 0))
    Path("big.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    return "weights big.png"


CASES = {
    "side": lambda: "stage builtin:room --size 40000x4 -o S.lmt",
    "pixels": pixels,
    "lights": lights,
    "triangles": triangles,
    "mesh bytes": lambda: sparse("big.obj", "render"),
    "XML bytes": lambda: sparse("big.xml", "render"),
    "depth": lambda: scene('<bsdf type="twosided">' * 10**5 + "</bsdf>" * 10**5),
    "elements": lambda: scene('<float name="a" value="1"/>' * 500_000),
    "parameters": lambda: scene("".join(f'<default name="p{k}" value=""/>' for k in range(5000))),
    "values": lambda: scene(f'<default name="a" value="{"x" * 60000}"/>' + '<ref id="$a"/>' * 9000),
    "includes": includes,
    "a loop of includes": lambda: scene('<include filename="big.xml"/>'),
}


@pytest.mark.parametrize("case", CASES)
def test_a_limit_is_named(case):
    assert re.search(r"(limit of|more than) \d", refusal(*CASES[case]().split(), timeout=60))


@pytest.mark.measures_memory
@pytest.mark.parametrize("case", CASES)
def test_a_limit_is_refused_within_200_mb(case):
    command = ["time", "--format=%M", "--quiet", PROGRAM, *CASES[case]().split()]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    _, kilobytes = result.stderr.splitlines()
    assert result.returncode == 1
    assert int(kilobytes) < 200_000


@pytest.mark.measures_memory
@pytest.mark.parametrize(
    "job",
    [
        "capture builtin:room --camera 4000x4000 --spp 100000 -o T.lmt",
        "render builtin:room --size 8000x8000 --spp 100000 -o a.exr",
    ],
)
def test_a_job_that_cannot_fit_in_memory_says_so_first(job):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))

    assert "MB of memory, and there are 1000 MB" in refusal(
        *job.split(), preexec_fn=limit_memory, timeout=60
    )


@pytest.mark.measures_memory
def test_a_sound_panorama_that_does_not_fit_in_memory_is_not_called_damaged():
    width, runs = 8128, b"\xff\x80" * 64  # Each channel of a row is 64 runs of 127 pixels.
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (width // 2, width)
    row = struct.pack(">BBH", 2, 2, width) + 4 * runs
    Path("big.hdr").write_bytes(header + row * (width // 2))

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (3 * 10**8, 3 * 10**8))  # It takes 400 MB.

    said = refusal("weights", "big.hdr", preexec_fn=limit_memory, timeout=60)
    assert ("memory" in said, "damaged" in said) == (True, False)
