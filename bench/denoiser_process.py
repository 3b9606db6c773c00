"""Denoises a shared file's picture for each line that it reads, and prints the seconds.

It is a process of its own because NumPy loads an older libstdc++ than the denoiser needs."""

import ctypes
import mmap
import sys
import time
from ctypes import c_size_t, c_void_p

CPU, FLOAT3 = 1, 3
QUALITIES = {"fast": 4, "high": 6}

prefix, quality, shared, width, height = sys.argv[1:]
oidn = ctypes.CDLL(f"{prefix}/lib/libOpenImageDenoise.so")
oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = c_void_p
device = c_void_p(oidn.oidnNewDevice(CPU))
oidn.oidnCommitDevice(device)
network = c_void_p(oidn.oidnNewFilter(device, b"RT"))
with open(shared, "r+b") as file:
    images = mmap.mmap(file.fileno(), 0)
for k, name in enumerate([b"albedo", b"normal", b"color", b"output"]):
    address = ctypes.byref(ctypes.c_char.from_buffer(images, k * len(images) // 4))
    sizes = map(c_size_t, (int(width), int(height), 0, 0, 0))
    oidn.oidnSetSharedFilterImage(network, name, address, FLOAT3, *sizes)
for flag in b"hdr", b"cleanAux":
    oidn.oidnSetFilterBool(network, flag, True)
oidn.oidnSetFilterInt(network, b"quality", QUALITIES[quality])
oidn.oidnCommitFilter(network)

for _ in sys.stdin:
    start = time.perf_counter()
    oidn.oidnExecuteFilter(network)
    if oidn.oidnGetDeviceError(device, None):
        sys.exit("Open Image Denoise has failed")
    print(time.perf_counter() - start, flush=True)
