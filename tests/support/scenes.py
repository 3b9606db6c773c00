"""Pieces of Mitsuba XML, for tests to build scenes from."""

from pathlib import Path


def plugin(tag, kind, *children, name=None, **properties):
    """Python values become properties. A tuple is a colour."""
    tags = {bool: "boolean", int: "integer", float: "float", str: "string", tuple: "rgb"}
    lines = [f'<{tag} type="{kind}"' + (f' name="{name}">' if name else ">")]
    for key, value in properties.items():
        text = str(value).strip("()") if not isinstance(value, bool) else str(value).lower()
        lines.append(f'<{tags[type(value)]} name="{key}" value="{text}"/>')
    return "\n".join([*lines, *children, f"</{tag}>"])


def shape(kind, *children, **properties):
    return plugin("shape", kind, *children, **properties)


def cylinder(p0, p1, *children, **properties):
    ends = [f'<point name="p{k}" value="{triple(p)}"/>' for k, p in enumerate([p0, p1])]
    return shape("cylinder", *ends, *children, **properties)


def group(name, *shapes):
    return "\n".join([f'<shape type="shapegroup" id="{name}">', *shapes, "</shape>"])


def instance(name, *children):
    return shape("instance", f'<ref id="{name}"/>', *children)


def bsdf(kind, *children, **properties):
    return plugin("bsdf", kind, *children, **properties)


def emitter(kind, *children, **properties):
    return plugin("emitter", kind, *children, **properties)


def bitmap(name, path, *children, **properties):
    return plugin("texture", "bitmap", *children, name=name, filename=str(path), **properties)


def spectrum(name, value):
    return f'<spectrum name="{name}" value="{value}"/>'


def triple(values):
    return ", ".join(map(str, values))


def place(scale=(1, 1, 1), turn_x=0, turn_y=0, at=(0, 0, 0)):
    return (
        f'<transform name="to_world"><scale value="{triple(scale)}"/>'
        f'<rotate x="1" angle="{turn_x}"/><rotate y="1" angle="{turn_y}"/>'
        f'<translate value="{triple(at)}"/></transform>'
    )


def look(origin, target=(0, 0, 0), up=(0, 1, 0)):
    return (
        f'<transform name="to_world"><lookat origin="{triple(origin)}" '
        f'target="{triple(target)}" up="{triple(up)}"/></transform>'
    )


def camera(pose=None, size=(40, 30), rfilter="box", crop=(), kind="perspective", **properties):
    """`crop` is a window's left, top, width and height."""
    names = ["crop_offset_x", "crop_offset_y", "crop_width", "crop_height"]
    sizes = {"width": size[0], "height": size[1], **dict(zip(names, crop, strict=False))}
    film = plugin("film", "hdrfilm", plugin("rfilter", rfilter), **sizes)
    pose = pose or look((0.6, 1.8, 4), (0, 0.6, 0))
    usual = {} if kind == "orthographic" else {"fov": 40.0}
    return plugin("sensor", kind, pose, film, **(properties or usual))


def projector(pose=None, slide="", **properties):
    pose = pose or look((-2.5, 2.5, 3), (0, 0.5, 0))
    return emitter("projector", pose, slide, **{"fov": 45.0, "scale": 8.0, **properties})


def floor(*children):
    return shape("rectangle", place((3, 3, 1), turn_x=-90), *children)


def wall(*children):
    return shape("rectangle", place((3, 1.5, 1), at=(0, 1.5, -1.5)), *children)


def ball(*children, **properties):
    return shape("sphere", place((0.8,) * 3, -60, 20, (0, 0.8, 0)), *children, **properties)


def medium(*children, name="interior", **properties):
    return plugin("medium", "homogeneous", *children, name=name, **properties)


def write_scene(*parts, depth=5, path="scene.xml", integrator="path", **options):
    integrator = plugin("integrator", integrator, max_depth=depth, **options)
    Path(path).write_text("\n".join(['<scene version="3.0.0">', integrator, *parts, "</scene>"]))
    return path
