"""Builds small glTF files."""

import base64
import io
import json
import struct
from pathlib import Path

import numpy as np
from PIL import Image

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)  # They show an image upright.
NORMALS = np.array([(0, 0, 1)] * 4, float)


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


class Gltf:
    def __init__(self, **top):
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}], **top}
        self.buffer = b""

    def add(self, kind, item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, content, **more):
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(content), **more}
        self.buffer += content + b"\0" * (-len(content) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, dtype="f4", **more):
        """Vectors are padded to four bytes, as vertex attributes must be."""
        values = np.asarray(values).astype(dtype)
        if values.ndim == 1:
            kind, view = "SCALAR", self.view(values.tobytes())
        else:
            padded = np.pad(values, ((0, 0), (0, -values[0].nbytes % 4 // values.itemsize)))
            kind = f"VEC{values.shape[1]}"
            view = self.view(padded.tobytes(), byteStride=padded[0].nbytes)
        layout = {"componentType": COMPONENT_TYPES[dtype], "count": len(values), "type": kind}
        return self.add("accessors", {"bufferView": view, **layout, **more})

    def texture(self, codes, sampler=None, **info):
        """A reference to a new texture, of a PNG's codes or of a URI."""
        if isinstance(codes, str):
            image = {"uri": codes}
        else:
            png = io.BytesIO()
            Image.fromarray(np.asarray(codes, np.uint8)).save(png, "PNG")
            image = {"bufferView": self.view(png.getvalue()), "mimeType": "image/png"}
        sampler = self.add("samplers", sampler or {})
        texture = {"source": self.add("images", image), "sampler": sampler}
        return {"index": self.add("textures", texture), **info}

    def mesh(self, material=None, indices=(0, 1, 2, 0, 2, 3), mode=4, **attributes):
        """A square that faces +Z. An attribute is an array, an accessor, or None to have none."""
        given = {"POSITION": CORNERS, "NORMAL": NORMALS, "TEXCOORD_0": UVS} | attributes
        primitive = {"mode": mode, "attributes": {}}
        for name, values in given.items():
            if values is not None:
                index = values if isinstance(values, int) else self.accessor(values)
                primitive["attributes"][name] = index
        if indices is not None:
            primitive["indices"] = self.accessor(np.ravel(indices), "u4")
        if material is not None:
            primitive["material"] = self.add("materials", material)
        return self.add("meshes", {"primitives": [primitive]})

    def node(self, **node):
        self.json["scenes"][0]["nodes"].append(self.add("nodes", node))
        return self

    def square(self, material=None, **attributes):
        return self.node(mesh=self.mesh(material, **attributes))

    def animate(self, *channels, name=None):
        """A channel is a node or a pointer, a path, times, values, and perhaps an interpolation."""
        animation = {"channels": [], "samplers": []} | ({"name": name} if name else {})
        for k, (node, path, times, values, *kind) in enumerate(channels):
            target = {"node": node, "path": path}
            if path == "pointer":
                target = {"path": path, "extensions": {"KHR_animation_pointer": {"pointer": node}}}
            sampler = {"input": self.accessor(times), "output": self.accessor(values)}
            animation["samplers"].append(sampler | {"interpolation": (kind or ["LINEAR"])[0]})
            animation["channels"].append({"sampler": k, "target": target})
        self.add("animations", animation)
        return self

    def camera(self, name="", optics=None, **node):
        """By default it sees from -4 to 4 of the plane z = 0, along parallel rays."""
        kind = "perspective" if optics and "yfov" in optics else "orthographic"
        optics = optics or {"xmag": 4, "ymag": 4, "znear": 0, "zfar": 99}
        number = self.add("cameras", {"type": kind, kind: optics})
        return self.node(camera=number, name=name, **({"translation": [0, 0, 9]} | node))

    def write(self, path="model.gltf"):
        buffer = {"byteLength": len(self.buffer)}
        if path.endswith(".gltf"):
            buffers = [buffer | {"uri": data_uri(self.buffer)}]
            Path(path).write_text(json.dumps(self.json | {"buffers": buffers}))
            return path
        text = json.dumps(self.json | {"buffers": [buffer]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        Path(path).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path


def paint(colour=(1, 1, 1, 1), texture=None, metallic=0, roughness=0.5, **material):
    pbr = {"baseColorFactor": [*colour, 1][:4], "metallicFactor": metallic}
    pbr |= {"roughnessFactor": roughness} | ({"baseColorTexture": texture} if texture else {})
    return {"pbrMetallicRoughness": pbr, **material}


def unlit(*args, **material):
    """Under the white sky, a square of this shows its base colour exactly."""
    return paint(*args, extensions={"KHR_materials_unlit": {}}, **material)
