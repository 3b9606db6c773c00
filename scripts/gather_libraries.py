"""Puts the libraries that a wheel needs inside it, with their licences. scripts/wheel runs this.

auditwheel cannot do this. It leaves out the C++ library, and an old Linux has that too old for
conda-forge's builds.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GLIBC = 2, 28


def run(*command: object, libraries: Path | None = None) -> str:
    settings = os.environ | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
    return subprocess.check_output([*map(str, command)], text=True, env=settings)


def renamed(name: str) -> str:
    """A process may already have another version under the usual name."""
    return name.replace(".so", "-lumat.so")


def use_copies(binary: Path, folder: Path, names: set[str]) -> None:
    paths = run("patchelf", "--print-rpath", binary).strip().split(":")
    own = [path for path in paths if path.startswith("$") and binary.parent != folder]
    own.append(f"$ORIGIN/{os.path.relpath(folder, binary.parent)}")
    for name in names.intersection(run("patchelf", "--print-needed", binary).split()):
        run("patchelf", "--replace-needed", name, renamed(name), binary)
    run("patchelf", "--set-rpath", ":".join(own), binary)


def check_glibc(binary: Path) -> None:
    versions = re.findall(r"GLIBC_(\d+)\.(\d+)", run("objdump", "--private-headers", binary))
    if any((int(major), int(minor)) > GLIBC for major, minor in versions):
        sys.exit(f"{binary.name} needs a glibc that is too new")


def is_binary(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"\x7fELF")


def needed_from(prefix: Path, binaries: list[Path]) -> dict[str, Path]:
    """The prefix's libraries that they load, by the names that they ask for."""
    listing = "".join(run("ldd", binary, libraries=prefix / "lib") for binary in binaries)
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/\S+)", listing)}
    return {name: path for name, path in found.items() if path.is_relative_to(prefix)}


def copy_licences(prefix: Path, files: set[Path], folder: Path) -> None:
    """Of each package that one of the files is from."""
    for record in (prefix / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        if files.isdisjoint(prefix / name for name in package["files"]):
            continue
        own = folder / f"{package['name']}-{package['version']}"
        notices = Path(package["link"]["source"]) / "info/licenses"
        own.mkdir(parents=True)
        if notices.exists():
            shutil.copytree(notices, own, dirs_exist_ok=True)
        (own / "ORIGIN").write_text(
            f"conda-forge's {package['fn']}\nLicence: {package['license']}\n"
        )
        for name in package["files"]:  # GCC's libraries keep theirs among their files.
            if name.startswith("share/licenses/"):
                shutil.copy(prefix / name, own)


def main(wheel: Path, prefix: Path, stb_header: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(sys.executable, "-m", "wheel", "unpack", wheel, "--dest", scratch / "unpacked")
        (root,) = (scratch / "unpacked").iterdir()
        binaries = [*filter(is_binary, root.rglob("*"))]
        needed = needed_from(prefix, binaries)

        copies = root / "lumat.libs"
        copies.mkdir()
        for asked, path in needed.items():
            copy = Path(shutil.copy(path, copies / renamed(asked)))
            copy.chmod(0o755)
            run("strip", "--strip-debug", copy)
            run("patchelf", "--set-soname", copy.name, copy)
        for binary in *binaries, *copies.iterdir():
            check_glibc(binary)
            use_copies(binary, copies, set(needed))

        (facts,) = root.glob("*.dist-info")
        fonts = set((prefix / "fonts").rglob("OpenSans-Regular.ttf"))
        copy_licences(prefix, {*needed.values(), *fonts}, facts / "licenses")
        notice = stb_header.read_text(errors="replace").rsplit("/*", 1)[1].rsplit("*/", 1)[0]
        (facts / "licenses/stb").write_text(notice)

        tag = "manylinux_{}_{}_".format(*GLIBC)
        (facts / "WHEEL").write_text((facts / "WHEEL").read_text().replace("-linux_", f"-{tag}"))
        output.mkdir(exist_ok=True)
        run(sys.executable, "-m", "wheel", "pack", root, "--dest-dir", output)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:5]))
