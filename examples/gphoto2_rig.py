"""A camera under gphoto2 as lumat's rig, with feh to show the slides.

lumat capture --rig-command "python examples/gphoto2_rig.py --shutter 1/8" \\
    --projector 1280x720 --method robust --bin 4 -o T.lmt

Set the camera to manual exposure, focus and white balance, and to one file for each shot. Make the
projector the only screen. This follows gphoto2's manual, and has not met a real camera.
"""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path


def gphoto2(*words: str, folder: str | None = None) -> str:
    english = os.environ | {"LC_ALL": "C"}
    result = subprocess.run(
        ["gphoto2", *words], cwd=folder, env=english, stdout=subprocess.PIPE, text=True
    )
    if result.returncode != 0:
        sys.exit(f"gphoto2 {' '.join(words)} failed")
    return result.stdout


def nearest_speed(seconds: float) -> str:
    """Cameras spell their speeds as 1/30, 0.5 or 0.0333s."""
    listing = gphoto2("--get-config", "shutterspeed")
    choices = re.findall(r"^Choice: \d+ (([\d.]+|\d+/[1-9]\d*)s?)$", listing, re.MULTILINE)
    speeds = {str(name): Fraction(number) for name, number in choices if Fraction(number) > 0}
    if not speeds:
        sys.exit("the camera lists no shutter speeds; set it to manual exposure")
    return min(speeds, key=lambda name: abs(math.log(speeds[name] / seconds)))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--shutter", type=Fraction, help="in seconds; --brackets needs it")
parser.add_argument("--wait", type=float, default=1, help="seconds for the slide to appear")
parser.add_argument("pattern", help="the slide, from lumat")
parser.add_argument("photograph", help="where lumat expects the picture")
args = parser.parse_args()

stops = int(os.environ.get("LUMAT_EXPOSURE", "0"))
if stops and not args.shutter:
    sys.exit("--brackets needs --shutter, the middle exposure")
if args.shutter:
    gphoto2("--set-config-value", f"shutterspeed={nearest_speed(args.shutter * 2.0**stops)}")

viewer = ["feh", "--fullscreen", "--hide-pointer", "--image-bg", "black", args.pattern]
with subprocess.Popen(viewer) as slide, tempfile.TemporaryDirectory() as folder:
    try:
        time.sleep(args.wait)
        if slide.poll() is not None:
            sys.exit("feh could not show the slide")
        gphoto2("--capture-image-and-download", "--filename", "photograph.%C", folder=folder)
    finally:
        slide.terminate()
    files = list(Path(folder).iterdir())
    if len(files) != 1:
        sys.exit(f"the camera gave {len(files)} files; set it to raw or to JPEG, but not both")
    shutil.move(files[0], args.photograph)
