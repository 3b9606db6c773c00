"""Run inside Blender: makes a shot of the head, saves it in five formats, and renders it and the
Fox with Cycles. Its arguments are the data's folder, the pictures' side and some frames."""

import math
import os
import sys
from typing import Any

import bpy
from mathutils import Vector

DATA, SIDE, *FRAMES = sys.argv[sys.argv.index("--") + 1 :]
METRES, HEIGHT = 0.03, 1.55  # Of one unit of the head, and of its middle.


def image_node(tree: Any, name: str, kind: str = "ShaderNodeTexImage") -> Any:
    node = tree.nodes.new(kind)
    node.image = bpy.data.images.load(f"{DATA}/{name}")
    return node


def add_mesh(name: str, rig: Any) -> tuple[Any, Any]:
    """It follows the neck from the shoulders up. This gives it, and its material's tree."""
    bpy.ops.wm.obj_import(filepath=f"{DATA}/head/{name}.obj")
    thing = bpy.context.selected_objects[0]
    thing.scale, thing.location = [METRES] * 3, (0, 0, HEIGHT)
    bpy.ops.object.transform_apply()
    bpy.ops.object.shade_smooth()
    spine, neck = (thing.vertex_groups.new(name=bone) for bone in ("spine", "neck"))
    for vertex in thing.data.vertices:
        share = min(max((vertex.co.z - HEIGHT + 0.08) / 0.05, 0), 1)
        neck.add([vertex.index], share, "REPLACE")
        spine.add([vertex.index], 1 - share, "REPLACE")
    thing.parent = thing.modifiers.new("rig", "ARMATURE").object = rig
    material = bpy.data.materials.new({"head": "face"}.get(name, name))
    thing.data.materials.clear()
    thing.data.materials.append(material)
    return thing, material.node_tree


def add_rig() -> Any:
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    spine, neck = rig.data.edit_bones[0], rig.data.edit_bones.new("neck")
    spine.name, spine.tail = "spine", (0, 0, HEIGHT - 0.06)
    neck.parent, neck.head, neck.tail = spine, spine.tail, (0, 0, HEIGHT + 0.1)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def key(owner: Any, name: str, first: object, last: object) -> None:
    for frame, value in (1, first), (48, last):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def add_camera(first: Vector, last: Vector, target: Vector) -> None:
    bpy.ops.object.camera_add()
    camera = bpy.context.scene.camera = bpy.context.object
    camera.data.sensor_height = camera.data.sensor_width
    key(camera, "location", first, last)
    turns = [(target - eye).to_track_quat("-Z", "Y").to_euler() for eye in (first, last)]
    key(camera, "rotation_euler", *turns)


def new_scene() -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, 48
    render, cycles = scene.render, scene.cycles
    render.resolution_x = render.resolution_y = int(SIDE)
    render.engine, render.film_transparent, render.use_persistent_data = "CYCLES", True, True
    render.image_settings.file_format, render.image_settings.color_mode = "OPEN_EXR", "RGBA"
    cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = 512, False, False
    cycles.pixel_filter_type, cycles.transparent_max_bounces = "BOX", 256
    cycles.sample_clamp_indirect = 0
    return scene


def render_frames(scene: Any, name: str) -> None:
    for frame in map(int, FRAMES):
        scene.frame_set(frame)
        scene.render.filepath = os.path.abspath(f"cycles-{name}.{frame}.exr")
        bpy.ops.render.render(write_still=True)


def make_shot() -> Any:
    scene, rig = new_scene(), add_rig()
    head, tree = add_mesh("head", rig)
    surface = tree.nodes["Principled BSDF"].inputs
    tree.links.new(image_node(tree, "head/Map-COL.jpg").outputs["Color"], surface["Base Color"])
    tree = add_mesh("hair", rig)[1]
    surface, strands = tree.nodes["Principled BSDF"].inputs, image_node(tree, "head/hair.png")
    strands.image.colorspace_settings.name = "Non-Color"
    tree.links.new(strands.outputs["Color"], surface["Alpha"])
    surface["Base Color"].default_value = 0.2, 0.09, 0.035, 1

    head.shape_key_add(name="Basis")
    cheeks = head.shape_key_add(name="cheeks")
    for point in cheeks.data:
        point.co.x *= 1 + 0.4 * math.exp(-(((point.co.z - HEIGHT) / 0.025) ** 2))
    key(cheeks, "value", 0, 1)
    rig.pose.bones["neck"].rotation_mode = "XYZ"
    key(rig.pose.bones["neck"], "rotation_euler", (0.1, -0.6, 0), (-0.15, 0.6, 0.1))
    add_camera(Vector((0.2, -0.5, 1.6)), Vector((-0.15, -0.42, 1.5)), Vector((0, 0, 1.56)))
    return scene


def render_lit(scene: Any) -> None:
    scene.world = bpy.data.worlds.new("sky")
    tree = scene.world.node_tree
    sky = image_node(tree, "panoramas/lebombo_1k.hdr", "ShaderNodeTexEnvironment")
    tree.links.new(sky.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    render_frames(scene, "sky")
    scene.world = None
    bpy.ops.object.light_add(type="SUN")
    sun = bpy.context.object
    sun.data.energy, sun.data.angle = 3, math.radians(0.5)
    sun.rotation_euler = Vector((1, -1, 1)).to_track_quat("Z", "Y").to_euler()
    render_frames(scene, "sun")


scene = make_shot()
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("shot.blend"))
bpy.ops.export_scene.gltf(filepath="shot.glb", export_cameras=True)
bpy.ops.export_scene.fbx(
    filepath="shot.fbx", bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False
)
bpy.ops.wm.usd_export(filepath=os.path.abspath("shot.usdc"), export_animation=True)
bpy.ops.wm.alembic_export(filepath=os.path.abspath("shot.abc"))
render_lit(scene)
scene.cycles.samples = 16
bpy.data.materials["hair"].node_tree.links.remove(
    bpy.data.materials["hair"].node_tree.nodes["Principled BSDF"].inputs["Alpha"].links[0]
)
render_frames(scene, "cards")

scene = new_scene()
scene.cycles.samples = 16
bpy.ops.import_scene.gltf(filepath=f"{DATA}/gltf-shots/Fox.glb", disable_bone_shape=True)
add_camera(Vector((220, -120, 90)), Vector((220, -120, 90)), Vector((0, 0, 40)))
render_frames(scene, "fox")
