"""Tagged files, written by Pillow, tifffile and OpenEXR, with values from OpenColorIO."""

import struct

import numpy as np
import OpenEXR
import PyOpenColorIO as OCIO
import tifffile

STUDIO = "ocio://studio-config-v2.2.0_aces-v1.3_ocio-v2.4"
REC709 = "Linear Rec.709 (sRGB)"
AP0 = 0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, 0.32168, 0.33767
AP1 = 0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767
SRGB_CURVE = 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045

# The XYZ of red, green and blue under D50, as the published profiles have them.
COLORANTS = {
    "srgb": [(0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.7141)],
    "adobe": [
        (0.60974, 0.31111, 0.01947),
        (0.20528, 0.62567, 0.06087),
        (0.14919, 0.06322, 0.74457),
    ],
    "p3": [(0.51512, 0.2412, -0.00105), (0.29198, 0.69225, 0.04189), (0.1571, 0.06657, 0.78407)],
    "prophoto": [(0.79767, 0.28804, 0), (0.13519, 0.71188, 0), (0.03134, 0.00009, 0.82491)],
}


def processed(processor, pixels):
    result = np.array(pixels, np.float32, order="C")
    processor.getDefaultCPUProcessor().applyRGB(result)
    return result


def converted(pixels, to, source=REC709):
    return processed(OCIO.Config.CreateFromFile(STUDIO).getProcessor(source, to), pixels)


def icc_profile(name, curve):
    """`curve` is a gamma, or the five numbers of an sRGB-like one."""

    def fixed(*values):
        return b"".join(struct.pack(">i", round(65536 * value)) for value in values)

    white = 0.9642, 1, 0.8249
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(*white)}
    for letter, xyz in zip((b"r", b"g", b"b"), COLORANTS[name], strict=True):
        tags[letter + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(*xyz)
        tags[letter + b"TRC"] = struct.pack(">4s4xH2x", b"para", 3 * (len(curve) > 1)) + fixed(
            *curve
        )
    table, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for tag, data in tags.items():
        table, body = table + struct.pack(">4sII", tag, start + len(body), len(data)), body + data
    header = struct.pack(
        ">I4xI12s12x4s28x", start + len(body), 0x04300000, b"mntrRGB XYZ ", b"acsp"
    )
    return (header + fixed(*white)).ljust(128, b"\0") + table + body


def write_tagged_exr(path, pixels, **header):
    OpenEXR.File(header, {"RGB": np.ascontiguousarray(pixels, np.float32)}).write(path)
    return path


def write_dng(path, light, neutral_error=(1, 1, 1), stops=0, orientation=1, **faults):
    """A Bayer sensor's view of Rec.709 light, behind a black thumbnail. It may clip at a share of
    its white, state a shutter time, and have more tags."""
    from_xyz = np.array([[0.67, -0.06, -0.1], [-0.43, 1.25, 0.2], [-0.09, 0.22, 0.57]])
    to_xyz = np.array(
        [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
    )
    matrix = from_xyz @ to_xyz
    matrix /= matrix.sum(axis=1).max()
    y, x = np.indices(light.shape[:2])
    mosaic = (light @ matrix.T / 2**stops)[y, x, y % 2 + x % 2]

    def ratios(values):
        return [part for value in np.ravel(values) for part in (round(value * 10000), 10000)]

    main = [
        (271, "s", 0, "Test"), (272, "s", 0, "Chart"), (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)), (50721, "2i", 9, ratios(from_xyz)), (50778, "H", 1, 21),
        (50728, "2I", 3, ratios(matrix.sum(axis=1) * neutral_error)),
        (50730, "2i", 1, ratios(stops)),
    ]  # fmt: skip
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50714, "H", 1, 512)]
    sensor += [(50717, "H", 1, 16383), *faults.get("tags", ())]
    if "seconds" in faults:
        main += [(33434, "2I", 1, ratios(faults["seconds"]))]
    mosaic = mosaic.clip(max=faults.get("clips_at", np.inf))
    with tifffile.TiffWriter(path) as file:
        thumbnail = np.zeros((8, 8, 3), np.uint8)
        file.write(
            thumbnail, photometric="rgb", subfiletype=1, subifds=1, extratags=main, metadata=None
        )
        codes = np.round(512 + (16383 - 512) * mosaic).astype(np.uint16)
        file.write(codes, photometric=32803, extratags=sensor, metadata=None)
    return path
