"""Puts the libraries that a wheel needs inside it, with their licences. scripts/wheel runs this.

auditwheel leaves out those that every Linux has, but an old Linux has them too old for
conda-forge's builds. So they get other names first.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOO_OLD = "libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libexpat.so.1"


def run(*command: object, libraries: Path | None = None) -> str:
    settings = os.environ | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
    return subprocess.check_output([*map(str, command)], text=True, env=settings)


def renamed(name: str) -> str:
    return name.replace(".so", "-lumat.so") if name in TOO_OLD else name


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

        copies = scratch / "libraries"
        copies.mkdir()
        for asked, path in needed.items():
            copy = Path(shutil.copy(path, copies / renamed(asked)))
            copy.chmod(0o755)
            run("strip", "--strip-debug", copy)
            run("patchelf", "--set-soname", copy.name, copy)
            run("patchelf", "--set-rpath", "$ORIGIN", copy)
        for binary in binaries:
            paths = run("patchelf", "--print-rpath", binary).strip().split(":")
            run("patchelf", "--set-rpath", ":".join(p for p in paths if p.startswith("$")), binary)
        for binary in *binaries, *copies.iterdir():
            for old in TOO_OLD:
                run("patchelf", "--replace-needed", old, renamed(old), binary)

        (facts,) = root.glob("*.dist-info")
        fonts = set((prefix / "fonts").rglob("OpenSans-Regular.ttf"))
        copy_licences(prefix, {*needed.values(), *fonts}, facts / "licenses")
        notice = stb_header.read_text(errors="replace").rsplit("/*", 1)[1].rsplit("*/", 1)[0]
        (facts / "licenses/stb").write_text(notice)

        run(sys.executable, "-m", "wheel", "pack", root, "--dest-dir", scratch)
        (packed,) = scratch.glob("*.whl")
        platform = "--plat", "manylinux_2_28_x86_64", "--only-plat"
        run("auditwheel", "repair", *platform, "--wheel-dir", output, packed, libraries=copies)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:5]))
