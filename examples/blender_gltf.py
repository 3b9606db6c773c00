"""Turns a USD, Alembic or .blend file into glTF, with its camera and its animation.

blender -b -P blender_gltf.py -- FILE shot.glb [--fps N]
lumat stage shot.glb --frames 1-48 -o shot.####.lmt

It needs Blender 4.2 or later, and saves nothing in FILE.
"""

import argparse
import sys
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray


def load(path: Path, fps: int) -> None:
    if path.suffix.lower() == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
        return
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = fps
    is_alembic = path.suffix.lower() == ".abc"
    importer = bpy.ops.wm.alembic_import if is_alembic else bpy.ops.wm.usd_import
    importer(filepath=str(path), set_frame_range=True)
    for camera in bpy.data.cameras[:1]:  # These formats give the picture's shape by the sensor's.
        render = bpy.context.scene.render
        render.resolution_y = round(
            render.resolution_x * camera.sensor_height / camera.sensor_width
        )


def needs_baking(thing: bpy.types.Object) -> bool:
    """glTF moves a mesh's vertices by bones and by shape keys, and in no other way."""
    still = {"ARMATURE", "BEVEL", "EDGE_SPLIT", "MIRROR", "SOLIDIFY", "SUBSURF", "TRIANGULATE"}
    kinds = {modifier.type for modifier in thing.modifiers if modifier.show_render}
    return bool(kinds - ({"ARMATURE"} if thing.data.shape_keys else still))


def bake(scene: bpy.types.Scene, things: list[bpy.types.Object]) -> None:
    """Each frame in which a mesh has moved becomes a shape key."""
    frames = range(scene.frame_start, scene.frame_end + 1)
    meshes: dict[bpy.types.Object, bpy.types.Mesh] = {}
    poses: dict[bpy.types.Object, list[NDArray[np.float32]]] = {thing: [] for thing in things}
    for frame in frames:
        scene.frame_set(frame)
        for thing in things:
            posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
            if thing not in meshes:
                meshes[thing] = bpy.data.meshes.new_from_object(posed)
            if len(posed.data.vertices) != len(meshes[thing].vertices):
                raise ValueError(f"{thing.name} gains or loses vertices at frame {frame}")
            poses[thing].append(np.empty(3 * len(posed.data.vertices), np.float32))
            posed.data.vertices.foreach_get("co", poses[thing][-1])
    for thing in things:
        thing.modifiers.clear()
        thing.data = meshes[thing]
        thing.shape_key_clear()
        thing.shape_key_add(name="Basis")
        for frame, pose in zip(frames, poses[thing], strict=True):
            if np.array_equal(pose, poses[thing][0]):
                continue
            key = thing.shape_key_add(name=str(frame), from_mix=False)
            key.data.foreach_set("co", pose)
            for step in -1, 0, 1:
                key.value = step == 0
                key.keyframe_insert("value", frame=frame + step)


def main() -> None:
    parser = argparse.ArgumentParser(prog="blender_gltf.py", description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--fps", type=int, default=24, help="of a file that does not say")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    load(args.source.resolve(), args.fps)
    scene = bpy.context.scene
    bake(scene, [thing for thing in scene.objects if thing.type == "MESH" and needs_baking(thing)])
    scene.frame_set(scene.frame_start)
    bpy.ops.export_scene.gltf(
        filepath=str(args.output.resolve()),
        use_active_scene=True,
        use_renderable=True,
        export_apply=True,
        export_cameras=True,
        export_lights=True,
        export_all_influences=True,
        export_animation_mode="SCENE",
        export_anim_scene_split_object=False,
        export_pointer_animation=True,
    )
    words = f"--frames {scene.frame_start}-{scene.frame_end}"
    words += f" --fps {scene.render.fps / scene.render.fps_base:g}"
    words += f' --shot-camera "{scene.camera.name}"' if scene.camera else ""
    print(f"Give lumat {words}")


try:
    main()
except Exception as error:  # Blender would exit with 0.
    sys.exit(f"blender_gltf.py: {error}")
