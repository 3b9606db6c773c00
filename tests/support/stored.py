"""Stored scenes, read and written as docs/internals/stored-scene.md says."""

import json
import struct
import zlib

import numpy as np
import xxhash

BLOCK = 1 << 20
IDENTITY = np.eye(3, 4)


def payload_of(stored):
    version, size = struct.unpack_from("<IQ", stored)
    assert version == 1
    payload, at = b"", 12
    while len(payload) < size:
        (length,) = struct.unpack_from("<I", stored, at)
        block = stored[at + 4 : at + 4 + length]
        payload += block if length == min(BLOCK, size - len(payload)) else zlib.decompress(block)
        at += 4 + length
    return payload


def plainly(payload, version=1):
    """With no block compressed."""
    blocks = [payload[at : at + BLOCK] for at in range(0, len(payload), BLOCK)]
    return struct.pack("<IQ", version, len(payload)) + b"".join(u32(len(b)) + b for b in blocks)


def with_scene(stage, scene, sealed=True):
    """The bytes of a .lmt file, with another scene after its arrays."""
    start = 8 + struct.unpack_from("<Q", stage)[0]
    header, arrays = json.loads(stage[8:start]), stage[start:]
    header["scene"] |= {"shape": [len(scene)], "data_offsets": [len(arrays), len(arrays + scene)]}
    metadata = header["__metadata__"]
    if sealed:
        metadata["xxh3:scene"] = xxhash.xxh3_64_hexdigest(scene)
    del metadata["xxh3"]
    canonical = json.dumps(header, sort_keys=True, separators=(",", ":"))
    metadata["xxh3"] = xxhash.xxh3_64_hexdigest(canonical.encode())
    written = json.dumps(header).encode()
    written += b" " * (-(len(written) + 8) % 64)
    return struct.pack("<Q", len(written)) + written + arrays + scene


def u32(*numbers):
    return np.array(numbers, "<u4").tobytes()


def f32(*numbers):
    return np.array(numbers, "<f4").tobytes()


def f64(numbers):
    return np.array(numbers, "<f8").tobytes()


def text(name):
    return bytes([len(name)]) + name.encode()


def listed(items):
    return u32(len(items)) + b"".join(items)


def grid(words, size=4):
    words = np.atleast_2d(words).astype(np.int64)
    change = np.diff(np.diff(words, axis=0, prepend=0), axis=1, prepend=0)
    signed = change.ravel().astype(f"i{size}").astype(np.int64)
    codes = np.where(signed < 0, -2 * signed - 1, 2 * signed)
    return b"".join((codes >> 8 * k).astype("u1").tobytes() for k in range(size))


def array(items, dtype="<f4"):
    return b"".join(grid(column) for column in np.array(items, dtype).view("<u4").T)


def view(pose=IDENTITY, fov=40, axis=0, near=0, size=(8, 8), radius=0.5, depth=4):
    lens = f64(pose) + f64(fov) + bytes([axis]) + f32(0, 0, 0, 0, near, np.inf) + u32(*size)
    return lens + b"\0" + f32(radius) + struct.pack("<Ii", 0, depth) + f64([0, 0, 0])


def image(palette=(0.25, 0.5), codes=((0, 1), (1, 0)), size=None):
    """A grey one."""
    colours = u32(len(palette)) + array(np.transpose([palette]))
    red, same = colours + grid(codes, 1), colours + grid(np.zeros_like(codes), 1)
    return u32(*(size or np.shape(codes)[::-1])) + b"\3" + red + same + same


def texture(kind=0, colour=0.5, channel=0, wrap=0, name="", image=0, factor=0, pair=(0, 0)):
    numbers = f32(colour, colour, colour, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0)
    choices = bytes([channel, wrap, wrap, 0])
    return bytes([kind]) + numbers + choices + text(name) + u32(image, factor, *pair)


def material(model="diffuse", textures=(1,), numbers=(), nested=()):
    parts = (u32, textures), (f32, numbers), (u32, nested)
    return text(model) + b"".join(bytes([len(items)]) + put(*items) for put, items in parts)


def medium(sigma_t=1, albedo=0.5, g=0):
    return f32(*[sigma_t] * 3, *[albedo] * 3, g)


def mesh(positions=((-9, -9, 3), (0, 9, 3), (9, -9, 3)), corners=((0, 1, 2),), counts=None):
    counts = counts or (len(positions), len(corners))
    return u32(*counts) + b"\0" + array(corners, "<u4") + array(positions) + listed([])


def shape(kind=0, body=None, material=1, interior=0, group=0):
    return bytes([kind, 0]) + u32(material, interior, 0, group) + (body or mesh())


def instance(group=1, to_world=IDENTITY):
    return u32(group) + f64(to_world)


def payload(**parts):
    """By default, a grey triangle that fills the view."""
    lists = {"images": [], "textures": [texture()], "materials": [material()], "media": []}
    return (
        parts.get("view", view())
        + b"".join(listed(parts.get(name, items)) for name, items in lists.items())
        + u32(parts.get("groups", 0))
        + listed(parts.get("shapes", [shape()]))
        + listed(parts.get("instances", []))
    )
