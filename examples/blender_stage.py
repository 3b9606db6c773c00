"""Renders a Blender scene's subject under each light of a dome, for lumat import.

blender -b FILE.blend -P blender_stage.py -- DIR [--lights N]
lumat import DIR/dome.lp -o stage.lmt

It needs lumat on the path, and saves nothing in the .blend file.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import bpy
from mathutils import Vector


def in_blender(x: float, y: float, z: float) -> Vector:
    """Blender's Z is up, and lumat's Y. These are the axes of Blender's glTF export."""
    return Vector((x, -z, y))


def in_lumat(vector: Vector) -> list[float]:
    return [vector.x, vector.z, -vector.y]


def camera_of(scene: bpy.types.Scene) -> dict[str, object]:
    """As a .lmt file has it. The frame's corners are on a plane in front of the camera."""
    render, camera = scene.render, scene.camera
    sides = render.resolution_x, render.resolution_y
    size = [side * render.resolution_percentage // 100 for side in sides]
    is_orthographic = camera.data.type == "ORTHO"
    frame = [c / (1 if is_orthographic else -c.z) for c in camera.data.view_frame(scene=scene)]
    left, right, top = min(c.x for c in frame), max(c.x for c in frame), max(c.y for c in frame)
    pitch, axes = (right - left) / size[0], camera.matrix_world.to_3x3().normalized().col
    return {
        "size": size,
        "pitch": pitch,
        "centre": [-left / pitch, top / pitch],
        "position": in_lumat(camera.matrix_world.translation),
        "left": in_lumat(-axes[0]),
        "up": in_lumat(axes[1]),
        "forward": in_lumat(-axes[2]),
        "orthographic": is_orthographic,
    }


def put_out_the_lights(scene: bpy.types.Scene) -> None:
    scene.world = None
    for light in bpy.data.lights:
        light.animation_data_clear()
        light.energy = 0
    for tree in [*bpy.data.node_groups, *(material.node_tree for material in bpy.data.materials)]:
        if tree:
            tree.animation_data_clear()  # Its values stay as they are in this frame.
            for node in tree.nodes:
                stop_glowing(tree, node)


def stop_glowing(tree: bpy.types.NodeTree, node: bpy.types.Node) -> None:
    """Light of the subject's own would be in every picture, and so be counted once for each."""
    names = {
        "EMISSION": ["Strength"],
        "BSDF_PRINCIPLED": ["Emission Strength"],
        "PRINCIPLED_VOLUME": ["Emission Strength", "Blackbody Intensity"],
    }
    for strength in (node.inputs[name] for name in names.get(node.type, [])):
        for link in strength.links:
            tree.links.remove(link)
        strength.default_value = 0


def render_linear_light(scene: bpy.types.Scene) -> None:
    """Clamps, denoising and grading would stop the pictures from adding up."""
    render, cycles = scene.render, scene.cycles
    render.engine = "CYCLES"
    render.film_transparent = render.use_persistent_data = True
    render.use_compositing = render.use_sequencer = render.use_stamp = False
    render.use_file_extension = render.use_crop_to_border = False
    if hasattr(render.image_settings, "media_type"):  # Blender 5 sorts its formats by this.
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format = "OPEN_EXR"
    render.image_settings.color_mode = "RGBA"
    render.image_settings.color_depth = "32"
    render.image_settings.exr_codec = "ZIP"
    cycles.use_denoising = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="blender_stage.py", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lights", default="162", help="12, 42, 162, 642 or 2562")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    scene, folder = bpy.context.scene, args.folder.resolve()
    if scene.camera is None:
        sys.exit("the scene has no camera")

    folder.mkdir(parents=True, exist_ok=True)
    dome = folder / "dome.lp"
    if subprocess.run(["lumat", "dome", "--lights", args.lights, "-o", dome]).returncode != 0:
        sys.exit(1)
    (folder / "lumat-camera.json").write_text(json.dumps(camera_of(scene)))
    put_out_the_lights(scene)
    render_linear_light(scene)
    sun = bpy.data.objects.new("lumat", bpy.data.lights.new("lumat", "SUN"))
    sun.data.energy, sun.data.angle = 1, 0
    scene.collection.objects.link(sun)

    for index, line in enumerate(dome.read_text().splitlines()[1:]):
        name, *direction = line.split()
        towards = in_blender(*map(float, direction))
        sun.rotation_euler = towards.to_track_quat("Z", "Y").to_euler()
        scene.cycles.seed = 7919 * index  # So that the pictures' noise averages out.
        scene.update_tag()
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(folder / name))


try:
    main()
except Exception as error:  # Blender would exit with 0.
    sys.exit(f"blender_stage.py: {error}")
