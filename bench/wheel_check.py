"""What bench/wheel runs inside its chroot."""

import ctypes
import importlib
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

os.chdir("/work")
(wheel,) = Path().glob("*.whl")
start = time.perf_counter()
subprocess.run(
    [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-index",
        "--root-user-action=ignore",
        wheel,
    ],
    check=True,
)
took = time.perf_counter() - start
megabytes, glibc = wheel.stat().st_size / 1e6, platform.libc_ver()[1]
print(f"{wheel}, {megabytes:.0f} MB, installs in {took:.1f} s on glibc {glibc}")
importlib.invalidate_caches()


def program(*arguments: str) -> str:
    """What it says on stderr."""
    command = [str(Path(sys.executable).with_name("lumat")), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stderr


assert "caption" not in program("demo", "--spp", "8"), "the font is missing"
lumat = importlib.import_module("lumat")
relight = "relight", "lumat-demo/still-life.lmt", "--light", "1,2,2,3,3,3", "-o", "a.png"
program(*relight)
plain = lumat.read_image("a.png")
for config, view in (
    ("ocio://default", "sRGB - Display/Un-tone-mapped"),
    (
        "ocio://studio-config-v4.0.0_aces-v2.0_ocio-v2.5",
        "sRGB - Display/ACES 2.0 - SDR 100 nits (Rec.709)",
    ),
    ("blender/config.ocio", "sRGB/AgX"),
):
    os.environ["OCIO"] = config
    program(*relight, "--view", view)
    score = lumat.compare(lumat.read_image("a.png"), plain)[0]
    print(f"{config}, {view}: {score:.1f} dB from plain sRGB")
    assert score > 50 if "Un-tone" in view else 5 < score < 35

assert lumat.open("lumat-demo/room.lmt").dual().mean() > 0.01
package = Path(str(lumat.__file__)).parent
(node,) = package.glob("OFX/Plugins/*/Contents/*/lumat.ofx")
assert ctypes.CDLL(str(node)).OfxGetNumberOfPlugins() == 1
loader = "/lib64/ld-linux-x86-64.so.2"
subprocess.run([loader, "--list", node.with_name("lumat-worker")], check=True, capture_output=True)
print(
    f"{len([*package.parent.glob('lumat-*.dist-info/licenses/*')])} licence notices. All is well."
)
