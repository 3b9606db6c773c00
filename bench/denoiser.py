"""Open Image Denoise, from conda-forge, as a peer. It needs micromamba."""

import ctypes
import subprocess
import time
from ctypes import c_size_t, c_void_p
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from harness import Pixels

PREFIX = Path("oidn").resolve()
CPU, FLOAT3 = 1, 3
QUALITIES = {"fast": 4, "high": 6}

if not PREFIX.exists():
    options = ["--yes", "--quiet", "--prefix", str(PREFIX), "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", *options, "openimagedenoise"], check=True)
oidn = ctypes.CDLL(str(PREFIX / "lib/libOpenImageDenoise.so"))
oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = c_void_p


class Denoiser:
    """It is set up once, with clean guides, as for a sequence."""

    def __init__(self, albedo: ArrayLike, normal: ArrayLike, quality: str) -> None:
        self.device = c_void_p(oidn.oidnNewDevice(CPU))
        oidn.oidnCommitDevice(self.device)
        self.filter = c_void_p(oidn.oidnNewFilter(self.device, b"RT"))
        given = {"albedo": albedo, "normal": normal, "color": albedo, "output": albedo}
        self.images = {
            name: np.array(image, np.float32, order="C") for name, image in given.items()
        }
        for name, image in self.images.items():
            sizes = map(c_size_t, (image.shape[1], image.shape[0], 0, 0, 0))
            address = c_void_p(image.ctypes.data)
            oidn.oidnSetSharedFilterImage(self.filter, name.encode(), address, FLOAT3, *sizes)
        for flag in b"hdr", b"cleanAux":
            oidn.oidnSetFilterBool(self.filter, flag, True)
        oidn.oidnSetFilterInt(self.filter, b"quality", QUALITIES[quality])
        oidn.oidnCommitFilter(self.filter)
        self(self.images["albedo"])

    def __call__(self, noisy: ArrayLike) -> tuple[Pixels, float]:
        """The clean picture, and the seconds that it took."""
        self.images["color"][:] = np.asarray(noisy)[..., :3]
        start = time.perf_counter()
        oidn.oidnExecuteFilter(self.filter)
        took = time.perf_counter() - start
        if oidn.oidnGetDeviceError(self.device, None):
            raise RuntimeError("Open Image Denoise has failed")
        return self.images["output"].astype(np.float64), took
