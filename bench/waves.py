"""The method waves: its quality by the number of photographs, its depth, and its speed."""

import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import OpenEXR
from rigs import SCENES, SOFT, judge, sizes

from harness import PROGRAM, PROJECTOR_BOX, Pixels, lumat, released_program, row, seconds_of, table


def by_count() -> None:
    counts = 16, 24, 32, 48, 64
    table("Scene", *map(str, counts), "32, no blur", "32, flicker and S-curve")
    for name, scene in SCENES.items():
        lumat("capture", scene, *sizes(512), "--spp", 64, "-o", "rig.lmt")
        cases = [[*SOFT, "--photographs", str(count)] for count in counts]
        cases += [[], [*SOFT, "--flicker", "0.02", "--tone"]]
        row(name, *(judge(512, "waves", flags) for flags in cases))


def depth_of(path: str) -> Pixels:
    lumat("separate", path, "-o", "layers.exr")
    with OpenEXR.File("layers.exr", separate_channels=True) as file:
        return np.array(file.channels()["depth.Z"].pixels, np.float32)


def photograph(program: Path, method: str, size: str) -> list[str]:
    """Fills a folder from rig.lmt, and gives the command that decodes it."""
    for folder in "slides", method:
        shutil.rmtree(folder, ignore_errors=True)
    Path(method).mkdir()
    seconds_of(program, "patterns", "--projector", size, "--method", method, "-o", "slides")
    for slide in Path("slides").iterdir():
        lumat(
            "relight", "rig.lmt", "--pattern", slide, "--half", "-o", f"{method}/{slide.stem}.exr"
        )
    return ["capture", "--photos", method, "--projector", size, "--method", method]


def depth() -> None:
    """The photographs come from a folder, so that the projector's pose has to be found."""
    lumat("capture", PROJECTOR_BOX, *sizes(512), "--spp", 64, "-o", "rig.lmt")
    fields = [f"--{name}-fov={field}" for name, field in fields_of_view().items()]
    lumat(*photograph(PROGRAM, "waves", "512x512"), *fields, "--no-strict", "-o", "found.lmt")
    found, truth = depth_of("found.lmt"), depth_of("rig.lmt")
    ratios = found[(found > 0) & (truth > 0)] / truth[(found > 0) & (truth > 0)]
    table("Depth on projector-box", "Pixels that have one")
    error = np.median(np.abs(ratios / np.median(ratios) - 1))
    row(f"median error {error:.3%}", f"{len(ratios) / (truth > 0).sum():.1%}")


def fields_of_view() -> dict[str, str]:
    root = ElementTree.parse(PROJECTOR_BOX).getroot()
    devices = {"camera": "sensor", "projector": "emitter[@type='projector']"}
    return {
        name: root.findall(f"{device}/float[@name='fov']")[0].attrib["value"]
        for name, device in devices.items()
    }


def speed() -> None:
    size = "1920x1080"
    devices = "--camera", size, "--projector", size
    lumat("capture", PROJECTOR_BOX, *devices, "--spp", 4, "-o", "rig.lmt")
    table("Decoding 1920x1080 photographs", "Time")
    for program, method, flags in (
        (PROGRAM, "waves", ["--no-strict"]),
        (released_program(), "robust", []),
    ):
        command = photograph(program, method, size)
        row(method, f"{seconds_of(program, *command, *flags, '-o', 'found.lmt'):.1f} s")
        shutil.rmtree(method)


for part in by_count, depth, speed:
    if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        part()
