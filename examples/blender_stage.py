"""Renders a Blender scene's subject under each light of a dome, for lumat import.

blender -b FILE.blend -P blender_stage.py -- DIR [--lights N]
lumat import DIR/dome.lp -o stage.lmt

It needs lumat on the path, and saves nothing in the .blend file.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import bpy
from mathutils import Vector


def in_blender(x: float, y: float, z: float) -> Vector:
    """Z is up, and the middle of a panorama is along +X. lumat's is along its +Z."""
    return Vector((z, x, y))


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
    render.use_file_extension = False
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
