"""Images and measures that owe nothing to lumat."""

import subprocess

import numpy as np
import OpenEXR
from PIL import Image


def read_exr(path):
    with OpenEXR.File(str(path)) as file:
        channels = file.channels()
        return (channels.get("RGBA") or channels["RGB"]).pixels.astype(np.float64)


def as_rgb(pixels):
    pixels = np.asarray(pixels)
    return np.stack([pixels] * 3, axis=-1) if pixels.ndim == 2 else pixels


def write_exr(path, pixels):
    pixels = np.ascontiguousarray(as_rgb(pixels), dtype=np.float32)
    OpenEXR.File({}, {"RGBA"[: pixels.shape[2]]: pixels}).write(str(path))
    return path


def write_png(path, codes):
    Image.fromarray(np.asarray(codes, dtype=np.uint8)).save(path)
    return path


def read_data_png(path):
    """The codes of a 16-bit RGB file, which Pillow would cut to 8 bits."""
    with Image.open(path) as png:
        width, height = png.size
    command = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb48le", "-"]
    return np.frombuffer(subprocess.check_output(command), "<u2").reshape(height, width, 3)


def from_srgb(unit):
    unit = np.asarray(unit, dtype=np.float64)
    return np.where(unit <= 0.04045, unit / 12.92, ((unit + 0.055) / 1.055) ** 2.4)


def psnr(image, reference):
    image, reference = image[..., :3], reference[..., :3]
    white = np.percentile(reference, 99)
    error = np.clip(image / white, 0, 1) - np.clip(reference / white, 0, 1)
    return -10 * np.log10(np.mean(error**2) + 1e-30)


def energy(image, reference):
    return image[..., :3].sum() / reference[..., :3].sum()


def checker(width, height, squares=8):
    y, x = np.indices((height, width))
    return ((x * squares // width + y * squares // height) % 2).astype(float)


def latlong_directions(width, height):
    """The direction of each texel's centre."""
    v, u = np.indices((height, width)) + 0.5
    theta, phi = np.pi * v / height, 2 * np.pi * u / width
    return np.stack([np.sin(theta) * np.sin(phi), np.cos(theta), -np.sin(theta) * np.cos(phi)], -1)


def texel_solid_angles(width, height):
    edges = np.cos(np.linspace(0, np.pi, height + 1))
    return np.tile((-np.diff(edges) * 2 * np.pi / width)[:, None], (1, width))


def soft_sky(width=512):
    """A panorama with no symmetry and no sharp edge."""
    d = latlong_directions(width, width // 2)
    lobes = np.array([[0.8, 0.6, 0], [-0.6, 0.48, 0.64], [0, 0.6, -0.8]])
    return 0.1 + 3 * np.exp(4 * (d @ lobes.T - 1))


def read_layers(path):
    """By name, with the picture's own channels under ""."""
    layers = {}
    with OpenEXR.File(str(path), separate_channels=True) as file:
        for name in sorted(file.channels(), key=lambda name: "RGBAXYZ".index(name[-1])):
            layers.setdefault(name.rpartition(".")[0], []).append(file.channels()[name].pixels)
        return {name: np.dstack(planes).astype(np.float64) for name, planes in layers.items()}
