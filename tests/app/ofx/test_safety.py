"""Whatever goes wrong in lumat, the node's host goes on."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from support import ofx_rules
from support.images import read_exr, write_exr
from support.ofx_host import GUARD, Host, RenderError, plugin_file, workers
from support.program import PROGRAM, ROOT, SANITIZED_PYTHON, lumat


@pytest.fixture
def node(host):
    return host.node(stage="S.lmt", Source=read_exr("sun.exr"))


@pytest.mark.parametrize("host", [{}, {"is_old": True}], indirect=True)
def test_a_bad_file_or_value_is_a_message_on_the_node(node):
    good, whole = node.render(), Path("S.lmt").read_bytes()
    Path("short.lmt").write_bytes(whole[: len(whole) // 2])
    Path("spoilt.lmt").write_bytes(whole[:8192] + bytes(len(whole) - 8192))
    Path("bad.json").write_text('{"rotat": 1}')
    lumat(
        "capture",
        "builtin:room",
        "--camera",
        "4x4",
        "--projector",
        "4x4",
        "--spp",
        1,
        "-o",
        "T.lmt",
    )
    lumat("compress", "S.lmt", "--dome-only", "-o", "bare.lmt")
    sound = {
        "stage": "S.lmt",
        "lighting": "",
        "set_mesh": "",
        "exposure": 0,
        "pass": 0,
        "lamp1_on": 0,
    }
    for wrong, cause in [
        ({"stage": ""}, "choose a stage"),
        ({"stage": "100%s%n.lmt"}, "100%s%n.lmt"),
        ({"stage": "x" * 5000}, "longer than"),
        ({"stage": "short.lmt"}, "short.lmt"),
        ({"stage": "spoilt.lmt"}, "spoilt.lmt"),
        ({"stage": "T.lmt"}, "projector"),
        ({"stage": "S.####.lmt"}, "S.0001.lmt"),
        ({"lighting": "bad.json"}, "rotat"),
        ({"set_mesh": "gone.obj"}, "gone.obj"),
        ({"exposure": np.nan}, "exposure"),
        ({"pass": 99}, "no such pass"),
        ({"stage": "bare.lmt", "pass": "normal"}, "holds its scene"),
        ({"lamp1_on": 1, "lamp1_direction": (0, 0, 0)}, "direction"),
    ]:
        with pytest.raises(RenderError, match=cause):
            node.set(**wrong).render()
        assert np.array_equal(node.set(**sound).render(), good)
        assert node.host.is_old or node.note == ""
    with pytest.raises(RenderError, match="there is no light"):
        node.set(Source=None).render()


def test_a_file_that_is_made_again_is_read_again(host):
    Path("light.json").write_text('{"env": "sun.exr"}')
    node = host.node(stage="S.lmt", lighting="light.json")
    before = node.render()
    write_exr("sun.exr", 2 * read_exr("sun.exr"))
    assert node.set(reload=0).render()[..., :3] == pytest.approx(2 * before[..., :3], rel=1e-4)
    lumat("stage", "scene.xml", "--size", "20x10", "--spp", 1, "--lights", 12, "-o", "S.lmt")
    assert node.render().shape == (10, 20, 4)


def stop_the_worker_then(node, act):
    """Once the request is with it, so that the frame cannot finish first."""
    (worker,) = workers()
    calls = []

    def should_abort():
        calls.append(1)
        if len(calls) == 1:
            os.kill(worker, signal.SIGSTOP)
        return len(calls) >= 3 and act(worker)

    node.should_abort = should_abort
    return worker


def test_killing_the_worker_in_mid_frame_gives_an_error_and_the_next_frame_works(node):
    good = node.render()
    stop_the_worker_then(node, lambda worker: bool(os.kill(worker, signal.SIGKILL)))
    with pytest.raises(RenderError, match="ended in mid-frame, with signal 9"):
        node.render()
    node.should_abort = lambda: False
    assert np.array_equal(node.render(), good)

    (idle,) = workers()
    os.kill(idle, signal.SIGKILL)
    os.waitpid(idle, 0)  # As a host that reaps all its children would.
    assert np.array_equal(node.render(), good)


def test_an_abort_returns_without_the_worker(node):
    good = node.set(rotation=lambda t: 90 * t).render(1)
    worker = stop_the_worker_then(node, lambda _: True)
    assert (node.render(2) == GUARD).all()
    node.should_abort = lambda: False
    os.kill(worker, signal.SIGCONT)
    assert np.array_equal(node.render(1), good)
    assert workers() == [worker]


def test_several_nodes_render_at_once_and_each_can_be_purged(host):
    sun = read_exr("sun.exr")
    nodes = [
        host.node(stage="S.lmt", Source=sun, rotation=lambda t, k=k: 100 * k + t) for k in range(3)
    ]
    alone = [[node.render(t) for t in range(4)] for node in nodes]
    assert not np.array_equal(alone[0], alone[1])
    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(
            list(pool.map(lambda x: [x.render(t) for t in range(4)], nodes)), alone
        )
    host.act(ofx_rules.PURGE, nodes[0])
    assert len(workers()) == 2
    assert np.array_equal(nodes[0].render(0), alone[0][0])


def test_a_bundle_without_its_worker_says_so():
    bundle = shutil.copytree(plugin_file().parents[2], "lumat.ofx.bundle")
    plugin_file(bundle).with_name("lumat-worker").unlink()
    host = Host(bundle=Path(bundle).resolve())
    with pytest.raises(RenderError, match="lumat-worker: No such file"):
        host.node(stage="S.lmt").render()
    host.close()


def host_process(script):
    start = "from support.ofx_host import *; from support.images import *\n"
    whole = (
        os.environ
        | SANITIZED_PYTHON
        | {"PYTHONPATH": str(ROOT / "tests"), "LUMAT_PROGRAM": str(PROGRAM)}
    )
    return subprocess.Popen(
        [sys.executable, "-c", start + script], env=whole, stdout=subprocess.PIPE, text=True
    )


def is_running(process):
    try:
        return "\tZ" not in Path(f"/proc/{process}/status").read_text().split("State:")[1][:2]
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_the_worker_ends_with_its_host_though_a_fork_holds_the_socket():
    script = """import os, time
host = Host()
host.node(stage="S.lmt", lamp1_on=1).render()
fork = os.fork()
if fork: print(workers()[0], fork, flush=True)
time.sleep(600)"""
    with host_process(script) as host:
        worker, fork = map(int, host.stdout.readline().split())
        assert is_running(worker)
        host.kill()
    deadline = time.monotonic() + 60
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.05)
    os.kill(fork, signal.SIGKILL)
    assert not is_running(worker)


@pytest.mark.long
def test_it_brings_only_libc_into_a_host_that_has_libraries_of_its_own():
    def listed(*command):
        return subprocess.check_output([*command, plugin_file()], text=True)

    needed = [line.split()[1] for line in listed("objdump", "-p").splitlines() if "NEEDED" in line]
    assert needed == ["libc.so.6"]
    exported = listed("nm", "-D", "--defined-only", "--format=just-symbols").split()
    assert exported == ["OfxGetNumberOfPlugins", "OfxGetPlugin"]

    # The host's path has, under each of the worker's names, a library that lacks all its functions.
    Path("own").mkdir()
    wanted = subprocess.check_output(
        ["ldd", plugin_file().with_name("lumat-worker")], text=True
    ).split()
    names = [x for x in wanted if x.startswith(("libstdc++", "libtbb", "libOpenEXR-"))]
    assert len(names) >= 3
    for name in names:
        subprocess.run(
            ["cc", "-shared", "-xc", "/dev/null", f"-Wl,-soname,{name}", "-o", f"own/{name}"],
            check=True,
        )
    script = f"""import os, ctypes
os.environ["LD_LIBRARY_PATH"] = os.path.abspath("own")
held = [ctypes.CDLL(os.path.abspath("own/" + name), os.RTLD_GLOBAL) for name in {names}]
words = lambda: open("/proc/self/maps").read().split()
mapped = lambda: {{x for x in words() if ".so" in x or x.endswith(".ofx")}}
sun, before = read_exr("sun.exr"), mapped()
host = Host()
picture = host.node(stage="S.lmt", Source=sun).render()
print(*mapped() - before, picture[..., :3].max() > 0.1)"""
    with host_process(script) as host:
        assert host.stdout.read().split() == [str(plugin_file()), "True"]


@pytest.mark.measures_memory
def test_a_thousand_frames_leak_nothing(host):
    def held(process):
        status = Path(f"/proc/{process}/status").read_text()
        kilobytes = int(status.split("RssAnon:")[1].split()[0])
        return np.array([kilobytes, len(os.listdir(f"/proc/{process}/fd"))])

    sun, plate = read_exr("sun.exr"), read_exr("plate.exr")
    Path("light.json").write_text('{"tint": [1, 1, 2]}')
    node = host.node(stage="S.lmt", lighting="light.json", rotation=lambda t: t)
    node.set(Source=lambda t: sun * (1 + t), Plate=lambda t: plate * (1 + t), lamp1_on=1)
    for frame in range(1100):
        if frame == 100:
            before = [held(process) for process in ("self", *workers())]
        node.render(frame)
    for process, earlier in zip(("self", *workers()), before, strict=True):
        assert (held(process) - earlier <= [300, 0]).all()


def test_the_host_refuses_what_the_specification_forbids(node):
    calls = dict(zip(ofx_rules.SUITES["OfxPropertySuite"], node.host.suites.kept, strict=False))
    suites, own = node.host.suites, node.properties.number
    suites.now.action = ofx_rules.RENDER
    for name, *args in [
        ("propSetDouble", own, b"OfxImageEffectPropProjectSize", 0, 1.0),
        ("propSetInt", own, b"OfxPropInstanceData", 0, 1),
        ("propSetPointer", own, b"OfxPropInstanceData", 1, None),
        ("propSetInt", own, b"OfxPropMisspelt", 0, 1),
        ("propSetPointer", node.number, b"OfxPropInstanceData", 0, None),
    ]:
        assert calls[name](*args) != 0
        assert suites.faults.pop()
    suites.now.action = None
