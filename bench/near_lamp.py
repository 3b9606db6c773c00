"""The head in a dark room, half a metre from a lamp 4 cm wide, against a render of that room."""

from pathlib import Path

import numpy as np

from harness import HEAD, Pixels, lumat, read_exr, row, table
from references import score

METRES = 0.05  # In one unit of the head's scene.
SIZE = ["--size", "256x256"]
SUBJECT = np.array([0.4, 1.5, -0.5])
LAMP = SUBJECT + 0.5 * np.array([0.64, 0.48, 0.6])


def write_obj(path: str, corners: list[Pixels], quads: list[tuple[int, ...]]) -> str:
    lines = [f"v {x} {y} {z}" for x, y, z in corners]
    lines += [f"f {' '.join(str(k + 1) for k in quad)}" for quad in quads]
    Path(path).write_text("\n".join(lines) + "\n")
    return path


def write_set() -> None:
    """The lamp is a card that faces the subject. In the set, its card may be larger."""
    walls = [np.array([x, y, z]) for x in (-3, 3) for y in (0, 3) for z in (-4, 4)]
    sides: list[tuple[int, ...]] = [
        *[(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1)],
        *[(2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)],
    ]
    normal = (SUBJECT - LAMP) / 0.5
    across = np.cross([0, 1, 0], normal) / np.hypot(normal[0], normal[2])
    up = np.cross(normal, across)
    corners = [u * across + v * up for u, v in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    write_obj("walls.obj", walls, sides)
    write_obj("card.obj", [LAMP + 0.02 * corner for corner in corners], [(0, 1, 2, 3)])
    for width in 4, 6:
        card = [LAMP + width / 200 * corner for corner in corners]
        write_obj(f"set-{width}.obj", walls + card, [*sides, (8, 9, 10, 11)])


def room(transform: str) -> str:
    placed = f'<transform name="to_world">{transform}</transform>'
    return f"""<shape type="obj"><string name="filename" value="walls.obj"/>{placed}
        <boolean name="face_normals" value="true"/><bsdf type="twosided"><bsdf type="diffuse">
        <rgb name="reflectance" value="0.1"/></bsdf></bsdf></shape>
        <shape type="obj"><string name="filename" value="card.obj"/>{placed}
        <emitter type="area"><rgb name="radiance" value="500, 450, 400"/></emitter></shape>"""


def commas(point: Pixels) -> str:
    return ",".join(map(str, point))


def render_truth(seed: int) -> Pixels:
    head = HEAD.read_text().replace('"filename" value="', f'"filename" value="{HEAD.parent}/')
    around = room(f'<translate value="{commas(-SUBJECT)}"/><scale value="{1 / METRES}"/>')
    Path("in-room.xml").write_text(head.replace("</scene>", around + "</scene>"))
    lumat("render", "in-room.xml", *SIZE, "--spp", 512, "--seed", seed, "-o", "truth.exr")
    return read_exr("truth.exr")[..., :3]


def shoot(place: Pixels) -> str:
    sensor = '<sensor type="perspective"/>'
    Path("room.xml").write_text(f'<scene version="3.0.0">{sensor}{room("")}</scene>')
    lumat("render", "room.xml", "--latlong", "--at", commas(place), "--spp", 64, "-o", "room.exr")
    return "room.exr"


def relit(*flags: object) -> Pixels:
    lumat("relight", "head.lmt", *flags, "--quiet", "-o", "relit.exr")
    return read_exr("relit.exr")


write_set()
lumat("stage", HEAD, *SIZE, "-o", "head.lmt")
alpha = relit("--light", "0,0,1")[..., 3]
first, second = (np.dstack([render_truth(seed), alpha]) for seed in (1, 2))
truth = (first + second) / 2

table("Panorama shot", "The set's card", "With `--scale`", "Without", "`--dome-only`")
AWAY = SUBJECT + np.array([-0.6, 0, -0.36])
for name, shot, width in ("At the head", SUBJECT, 4), ("0.7 m away", AWAY, 6), ("", AWAY, 4):
    moved = ["--env", shoot(shot), "--set", f"set-{width}.obj", "--from", commas(shot)]
    results = [
        score(relit(*moved, "--at", commas(SUBJECT), "--background", *flags), truth)
        for flags in (["--scale", str(METRES)], [], ["--dome-only"])
    ]
    row(
        name,
        f"{width} cm",
        *(f"{decibels:.1f} dB, energy {energy:.3f}" for decibels, energy in results),
    )
print(f"\nThe reference's own noise is {score(first, second)[0] + 6:.1f} dB.")
