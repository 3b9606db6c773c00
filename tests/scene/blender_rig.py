"""Run inside Blender: a bent bar with a shape key and a moving camera, from frame 1001, as FBX, and
Cycles's outline of it at three frames."""

import os

import bpy

scene, bar, camera = bpy.context.scene, bpy.data.objects["Cube"], bpy.data.objects["Camera"]
scene.frame_start, scene.frame_end = 1001, 1011
bpy.ops.object.armature_add(location=(0, 0.3, 0))
rig = bpy.context.object
holder = bpy.data.objects.new("holder", None)  # Assimp 5.4 takes a mesh's parent for the mesh.
scene.collection.objects.link(holder)
holder.location, holder.rotation_euler, rig.parent = (0.2, 0, 0.1), (0, 0, 0.3), holder
top = [vertex.index for vertex in bar.data.vertices if vertex.co.z > 0]
bar.vertex_groups.new(name="Bone").add(top, 1, "REPLACE")
bar.parent = bar.modifiers.new("rig", "ARMATURE").object = rig
bar.shape_key_add(name="Basis")
wide = bar.shape_key_add(name="wide")
for point in wide.data:
    point.co.x *= 2 if point.co.z < 0 else 0.3

for owner, name, first, last in [
    (rig.pose.bones["Bone"], "rotation_quaternion", (1, 0, 0, 0), (0.9, 0.3, 0.3, 0.1)),
    (wide, "value", 0, 1),
    (camera, "location", (7, -7, 5), (6, -7.5, 4)),
]:
    for frame, value in (1001, first), (1011, last):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)

scene.render.resolution_x, scene.render.resolution_y = 96, 54
scene.frame_set(1001)
bpy.ops.export_scene.fbx(
    filepath="rig.fbx", bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False
)
scene.render.engine, scene.render.film_transparent = "CYCLES", True
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.pixel_filter_type = 16, False, "BOX"
scene.render.image_settings.file_format = "OPEN_EXR"
for frame in 1001, 1005, 1011:
    scene.frame_set(frame)
    scene.render.filepath = os.path.abspath(f"cycles.{frame}.exr")
    bpy.ops.render.render(write_still=True)
