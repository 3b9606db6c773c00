"""Run in Blender: test_edits.py's ball under baked.exr, to cycles.exr."""

import math
import os

import bpy

bpy.ops.wm.read_homefile(use_empty=True)
scene = bpy.context.scene
bpy.ops.mesh.primitive_uv_sphere_add(segments=256, ring_count=128)
bpy.ops.object.shade_smooth()
grey = bpy.data.materials.new("grey")
grey.use_nodes = True
diffuse = grey.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
diffuse.inputs["Color"].default_value = 0.5, 0.5, 0.5, 1
grey.node_tree.links.new(diffuse.outputs[0], grey.node_tree.nodes["Material Output"].inputs[0])
bpy.context.object.data.materials.append(grey)

bpy.ops.object.camera_add(location=(0, -5, 0), rotation=(math.pi / 2, 0, 0))
scene.camera = bpy.context.object
scene.camera.data.angle = math.radians(25)

scene.world = bpy.data.worlds.new("baked")
scene.world.use_nodes = True
nodes, links = scene.world.node_tree.nodes, scene.world.node_tree.links
place, turn, sky = map(
    nodes.new, ["ShaderNodeTexCoord", "ShaderNodeMapping", "ShaderNodeTexEnvironment"]
)
turn.inputs["Rotation"].default_value[2] = math.pi / 2
sky.image = bpy.data.images.load(os.path.abspath("baked.exr"))
links.new(place.outputs["Generated"], turn.inputs["Vector"])
links.new(turn.outputs[0], sky.inputs["Vector"])
links.new(sky.outputs[0], nodes["Background"].inputs["Color"])

scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.pixel_filter_type = 512, "BOX"
scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
scene.render.resolution_x = scene.render.resolution_y = 48
scene.render.image_settings.file_format = "OPEN_EXR"
scene.render.filepath = os.path.abspath("cycles.exr")
bpy.ops.render.render(write_still=True)
