"""The head relit from a panorama shot two metres away, against one rendered at its own place."""

import json
from pathlib import Path

from harness import HEAD, compare, lumat, row, table
from scenes import EMPTY, FURNISHED, LIVING_ROOM

SIZE = ["--size", "192x192"]


def shoot(shapes: str, place: str) -> str:
    sensor = '<sensor type="perspective"/>'
    Path("room.xml").write_text(f'<scene version="3.0.0">{sensor}{shapes}</scene>')
    sampling = ["--spp", 16, "--max-depth", 5, "--seed", sum(place.encode())]
    lumat("render", "room.xml", "--latlong", "--at", place, *sampling, "-o", f"at{place}.exr")
    return f"at{place}.exr"


def quality(*lighting: object) -> str:
    lumat("relight", "head.lmt", *lighting, "--quiet", "-o", "relit.exr")
    psnr, energy = compare("relit.exr", "truth.exr", "--covered")
    return f"{psnr:.1f} dB, energy {energy:.3f}"


lumat("stage", HEAD, *SIZE, "--spp", 16, "-o", "head.lmt")
table("Set", "As shot", "Localized", "Unseen")
for name, shapes, mesh, shot, subject in [
    ("Empty room", EMPTY, "box:6,3,8", "0.6,1.5,1.2", "-1,1.5,0"),
    ("Living room", FURNISHED, LIVING_ROOM, "-1.7,1.5,-3.4", "-3.3,1.5,-2.2"),
]:
    lumat("relight", "head.lmt", "--env", shoot(shapes, subject), "-o", "truth.exr")
    panorama, moved = shoot(shapes, shot), ["--set", mesh, "--from", shot, "--at", subject]
    unseen = json.loads(lumat("weights", panorama, *moved, "--json"))["unseen"]
    row(name, quality("--env", panorama), quality("--env", panorama, *moved), f"{unseen:.1%}")
