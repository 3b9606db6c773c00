"""The head relit from a panorama shot two metres away, against one rendered at its own place."""

import json
from pathlib import Path

from harness import DATA, HEAD, compare, lumat, row, table

SIZE = ["--size", "192x192"]
LIVING_ROOM = DATA / "sets/living-room/living_room.obj"
MATTE = """<bsdf type="twosided"><bsdf type="diffuse">
           <rgb name="reflectance" value="0.6, 0.55, 0.5"/></bsdf></bsdf>"""


def lamp(half_side: float, turn: str, at: str, radiance: str) -> str:
    return f"""<shape type="rectangle"><transform name="to_world"><scale value="{half_side}"/>
        <rotate {turn}/><translate value="{at}"/></transform>
        <emitter type="area"><rgb name="radiance" value="{radiance}"/></emitter></shape>"""


EMPTY = f"""<shape type="cube"><transform name="to_world"><scale value="3, 1.5, 4"/>
    <translate y="1.5"/></transform>{MATTE}</shape>
    {lamp(0.15, 'x="1" angle="90"', "-1.2, 2.999, 1", "120, 100, 80")}
    {lamp(0.15, 'x="1" angle="90"', "1.5, 2.999, -2", "120, 100, 80")}
    {lamp(0.3, 'y="1" angle="-90"', "2.999, 1.8, 0.5", "10, 14, 20")}"""
FURNISHED = f"""<shape type="obj"><string name="filename" value="{LIVING_ROOM}"/>
    <boolean name="face_normals" value="true"/>{MATTE}</shape>
    {lamp(0.15, 'x="1" angle="90"', "-3.5, 2.69, -1.2", "120, 100, 80")}
    {lamp(0.15, 'x="1" angle="90"', "-1.5, 2.69, -4.5", "120, 100, 80")}
    <emitter type="constant"><rgb name="radiance" value="0.8, 1, 1.4"/></emitter>"""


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
