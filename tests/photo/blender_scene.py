"""Run inside Blender: saves scene.blend, lit by sky.exr, and Cycles's picture of it."""

import os

import bpy

scene = bpy.context.scene  # The factory's has a cube, a lamp and a camera.
bpy.data.objects["Cube"].scale = 1.5, 0.6, 0.3
bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 1.1), rotation=(0, 0, 0.6))
bpy.ops.object.shade_smooth()
bpy.context.object.data.materials.append(bpy.data.materials["Material"])
bpy.data.objects["Camera"].data.lens = 90

nodes = scene.world.node_tree.nodes
sky = nodes.new("ShaderNodeTexEnvironment")
sky.image = bpy.data.images.load(os.path.abspath("sky.exr"))
scene.world.node_tree.links.new(sky.outputs["Color"], nodes["Background"].inputs["Color"])

scene.render.resolution_x, scene.render.resolution_y = 96, 72
scene.render.engine, scene.cycles.samples = "CYCLES", 16

# What is saved also glows and writes layers, and the script must undo both.
settings = scene.render.image_settings
sorts_formats = hasattr(settings, "media_type")
if sorts_formats:
    settings.media_type = "MULTI_LAYER_IMAGE"
settings.file_format = "OPEN_EXR_MULTILAYER"
surface = bpy.data.materials["Material"].node_tree.nodes["Principled BSDF"].inputs
(surface.get("Emission Color") or surface["Emission"]).default_value = 1, 0.5, 0, 1
surface["Emission Strength"].default_value = 1
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("scene.blend"))
surface["Emission Strength"].default_value = 0
if sorts_formats:
    settings.media_type = "IMAGE"

bpy.data.objects["Light"].hide_render = True
bpy.ops.export_scene.gltf(filepath=os.path.abspath("scene.glb"), export_cameras=True)
scene.cycles.samples, scene.cycles.use_denoising = 1024, False
scene.cycles.use_adaptive_sampling = False
scene.render.film_transparent = True
scene.render.image_settings.file_format = "OPEN_EXR"
scene.render.image_settings.color_mode = "RGBA"
scene.render.filepath = os.path.abspath("cycles.exr")
bpy.ops.render.render(write_still=True)
