"""Two rooms with lamps, and variations on projector-box."""

from pathlib import Path

import numpy as np
from scipy.ndimage import zoom

from harness import DATA, PROJECTOR_BOX, write_exr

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


def variation(path: str, old: str, new: str) -> str:
    text = PROJECTOR_BOX.read_text().replace("white.png", str(PROJECTOR_BOX.with_name("white.png")))
    assert old in text
    Path(path).write_text(text.replace(old, new))
    return path


def textured_box() -> str:
    """Its white surfaces have blotches of colour at several scales, crossed by dark lines."""
    random = np.random.default_rng(0)
    layers = [zoom(random.random((n, n, 3)), (256 / n, 256 / n, 1), order=0) for n in (4, 16, 64)]
    paint = 0.1 + 0.8 * np.mean(layers, axis=0)
    paint[::32] = paint[:, ::32] = 0.05
    texture = (
        '<texture type="bitmap" name="reflectance">'
        f'<string name="filename" value="{write_exr("paint.exr", paint)}"/></texture>'
    )
    return variation("textured.xml", '<rgb name="reflectance" value="0.73, 0.73, 0.73"/>', texture)


def box_in_a_lit_room() -> str:
    sky = '<emitter type="constant"><rgb name="radiance" value="0.1, 0.09, 0.07"/></emitter>'
    return variation("lit-room.xml", "</scene>", sky + "</scene>")
