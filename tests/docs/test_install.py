"""Installs lumat as docs/install.md says, and uses it from outside the checkout."""

import os
from pathlib import Path

import pytest
from PIL import Image

from support.manual import blocks, shell, write_program
from support.ofx_host import Host
from support.program import ROOT, lumat

pytestmark = pytest.mark.installs
FROM_SOURCE, AS_DEB, WITH_PIP = blocks("docs/install.md", "sh")


@pytest.fixture
def user():
    """A new user's environment. Root needs no sudo."""
    if os.getuid() == 0:
        write_program("bin/sudo", '#!/bin/sh\nexec "$@"\n')
    plain = {name: value for name, value in os.environ.items() if not name.startswith("LUMAT_")}
    home, pip_settings = Path.cwd(), Path.home() / ".config"
    return plain | {
        "HOME": str(home),
        "PATH": f"{home}/bin:{home}/.local/bin:{os.environ['PATH']}",
        "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(pip_settings)),
    }


def assert_the_c_example_works(environment):
    Path("dual.c").write_text(blocks("docs/c-api.md", "c")[0])
    Path("CMakeLists.txt").write_text(blocks("docs/c-api.md", "cmake")[0])
    for commands in blocks("docs/c-api.md", "sh"):
        shell(commands, env=environment)
        assert Image.open("dual.png").getextrema()[0][1] > 100
        Path("dual.png").unlink()


def assert_the_node_works(bundle):
    lumat(
        "stage", "builtin:still-life", "--size", "16x16", "--lights", 12, "--spp", 1, "-o", "S.lmt"
    )
    host = Host(bundle=Path(bundle).resolve())
    assert host.node(stage="S.lmt", lamp1_on=1).render()[..., :3].max() > 0.1
    host.close()


def test_under_a_prefix(user):
    shell(FROM_SOURCE, cwd=ROOT, env=user)
    assert_the_c_example_works(user)

    assert_the_node_works(".local/OFX/Plugins/lumat.ofx.bundle")

    exported = shell("nm -D --defined-only --format=just-symbols .local/lib/liblumat.so.1").split()
    assert "lumat_dual@@LUMAT_0" in exported
    assert all(name.lower().startswith("lumat_") for name in exported)
    assert "[liblumat.so.1]" in shell("readelf -d .local/lib/liblumat.so")
    assert Path(".local/share/lumat/nuke/lumat_nuke.py").exists()
    manual = shell("man --warnings -l .local/share/man/man1/lumat.1 2>&1", env=user)
    assert "--rig-command" in manual
    assert "warning:" not in manual

    for line, expected in (
        ("re", "render relight"),
        ("stage --light", "--lights --light-shape"),
        ("export --to n", "nuke normals"),
    ):
        script = f"""source .local/share/bash-completion/completions/lumat
            COMP_WORDS=(lumat {line}) COMP_CWORD={len(line.split())}
            _lumat; echo ${{COMPREPLY[*]}}"""
        assert shell(script, env=user) == f"{expected}\n"


def test_as_a_deb(user):
    shell(AS_DEB, cwd=ROOT, env=user)
    try:
        assert shell("command -v lumat", env=user) == "/usr/bin/lumat\n"
        shell("lumat demo --spp 2", env=user)
        assert Image.open("lumat-demo/sheet.png").width > 1000
        assert_the_c_example_works(user)
        assert_the_node_works("/usr/OFX/Plugins/lumat.ofx.bundle")
    finally:
        shell("sudo dpkg --remove lumat", env=user)


def test_with_pip_from_git(user):
    shell(WITH_PIP, cwd=ROOT, env=user)
    shell("lumat-env/bin/lumat demo --spp 1", env=user)
    assert_the_node_works(*Path("lumat-env").rglob("lumat.ofx.bundle"))
    script = """import lumat, pathlib
T = lumat.open("lumat-demo/room.lmt")
typed = pathlib.Path(lumat.__file__).with_name("py.typed").exists()
print(T.dual().shape, T.as_operator(0).shape, typed)"""
    assert (
        shell(f"lumat-env/bin/python -c '{script}'", env=user)
        == "(400, 400, 3) (160000, 160000) True\n"
    )


def test_the_readmes_first_commands(user):
    quick = f"scripts/demo --spp 1 -o {Path.cwd()}/lumat-demo"
    shell(blocks("README.md", "sh")[0].replace("scripts/demo", quick), cwd=ROOT, env=user)
    assert Path("lumat-demo/sheet.png").exists()
