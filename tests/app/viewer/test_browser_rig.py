"""capture --rig browser: its routes, and its page in Chromium with a simulated webcam."""

import json
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from support.images import from_srgb
from support.program import PROGRAM, lumat, refusal
from support.rigs import opened, small_scene, worst_dual
from support.viewer import chromium, pixels_of, request

SIZE = "32x24"


@contextmanager
def capturing(*flags):
    command = [PROGRAM, "capture", "--rig", "browser", "--projector", SIZE, "--no-open", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "-o", "T.lmt"], **pipes) as run:
        try:
            yield int(re.fullmatch(r"http://127.0.0.1:(\d+)/\n", run.stdout.readline())[1]), run
        finally:
            run.send_signal(signal.SIGINT)
            run.wait(60)


def state_of(port):
    while (state := json.loads(request(port, "/capture")[1]))["state"] == "working":
        pass
    return state


def send(port, index, photograph, **headers):
    height, width, _ = photograph.shape
    path = f"/photograph?index={index}&size={width},{height}"
    return request(port, path, photograph.astype(np.float32).tobytes(), **headers)[0]


def photograph_all(port, camera):
    while (state := state_of(port))["state"] == "waiting":
        codes = np.frombuffer(request(port, f"/slide?index={state['taken']}")[1][8:], np.uint8)
        assert send(port, state["taken"], camera(from_srgb(codes.reshape(24, 32, 4) / 255))) == 200
    return state


def test_a_client_of_the_routes_measures_t_and_ends_in_the_viewer():
    truth = opened(small_scene((40, 30), SIZE))
    with capturing() as (port, run):
        assert b"capture.js" in request(port, "/")[1]
        assert photograph_all(port, lambda slide: truth @ slide[..., :3])["state"] == "done"
        assert b"main.js" in request(port, "/")[1]
        assert request(port, "/frame?side=projector")[0] == 200
        run.send_signal(signal.SIGINT)
        assert "check:" in run.stdout.read()
        assert run.wait(60) == 0
    assert opened("T.lmt").method == "robust"
    assert worst_dual(opened("T.lmt"), truth) > 36


def test_the_page_can_choose_the_quick_method_before_the_first_photograph():
    truth = opened(small_scene((80, 60), SIZE))
    with capturing() as (port, _):
        assert (state_of(port)["method"], state_of(port)["has_choice"]) == ("robust", True)
        assert request(port, "/setup", b'{"quick": true}')[0] == 200
        assert state_of(port)["method"] == "waves"
        state = photograph_all(port, lambda slide: truth @ slide[..., :3])
    assert (state["state"], state["has_choice"]) == ("done", False)
    assert opened("T.lmt").method == "waves" or "going on to robust" in state["message"]
    with capturing("--method", "gray") as (port, _):
        assert request(port, "/setup", b'{"quick": true}')[0] == 200
        assert (state_of(port)["method"], state_of(port)["has_choice"]) == ("gray", False)


def test_bad_requests_lose_nothing_and_ctrl_c_stops_it():
    dark = np.zeros((3, 4, 3))
    with capturing() as (port, run):
        state_of(port)
        assert send(port, 0, dark, Origin="http://example.invalid") == 403
        assert request(port, "/capture", Host="example.invalid")[0] == 403
        assert send(port, 0, dark * np.nan) == 400
        assert request(port, "/photograph?index=0&size=4,3", b"short")[0] == 400
        assert send(port, 1, dark) == request(port, "/slide?index=1")[0] == 409
        assert send(port, 0, dark) == 200
        state_of(port)
        assert (send(port, 0, dark), send(port, 1, dark[1:])) == (409, 400)
        assert state_of(port)["taken"] == 1
    assert run.returncode == -signal.SIGINT
    assert [path.parent.name for path in Path().rglob("*.*") if path.is_file()] == ["T.lmt.photos"]


def test_the_same_command_resumes_and_a_repeated_frame_is_taken_again():
    truth, shown = opened(small_scene((40, 30), SIZE)), []

    def camera(slide):
        shown.append(slide[..., :3])
        if len(shown) == 20:
            raise InterruptedError
        return truth @ shown[-2 if len(shown) == 4 else -1]

    with capturing("--method", "gray", "--keep-photos", "kept") as (port, run):
        state_of(port)
        assert request(port, "/setup", b'{"frames": 3}')[0] == 200
        with pytest.raises(InterruptedError):
            photograph_all(port, camera)
        waiting = state_of(port)["taken"]
        run.send_signal(signal.SIGINT)
        assert re.search("again, because.*\n.*the same command resumes", run.stderr.read())
    assert len(list(Path("kept").glob("*.exr"))) == waiting < 19

    with capturing("--method", "gray", "--keep-photos", "kept") as (port, _):
        assert (state_of(port)["taken"], state_of(port)["setup"]) == (waiting, {"frames": 3})
        assert photograph_all(port, camera)["state"] == "done"
    lumat("capture", truth.path, "--method", "gray", "-o", "clean.lmt")
    assert len(list(Path("kept").glob("*.exr"))) == opened("clean.lmt").patterns
    assert worst_dual(opened("T.lmt"), opened("clean.lmt"), any_gain=True) > 45


def test_a_failure_reaches_the_page_and_bad_options_start_no_server():
    with capturing() as (port, run):
        state = photograph_all(port, lambda _: np.zeros((8, 8, 3)))
        assert (state["state"], run.wait(60)) == ("failed", 1)
        assert "projector is off" in state["message"]
    command = "capture", "--rig", "browser", "--projector", SIZE, "--no-open"
    assert "window" in refusal(*command, "--window", "30,0,9,9", "-o", "T.lmt")
    assert "nowhere" in refusal(*command, "-o", "nowhere/T.lmt")


def webcam_for(truth):
    channels = np.dstack([truth.to_sparse(c).toarray() for c in range(3)])
    channels /= np.percentile(channels.sum(axis=1), 99)
    places = zip(*channels.any(axis=2).nonzero(), strict=True)
    entries = [[int(j), int(i), *channels[j, i].tolist()] for j, i in places]
    rig = {"camera": truth.camera, "projector": truth.projector, "entries": entries}
    rig |= {"late": 3, "ghost": 0.2, "flicker": 0.01, "room": 0.03}
    script = Path(__file__).with_name("simulated_camera.js").read_text()
    return f"const RIG = {json.dumps(rig)};\n{script}"


def open_camera(page):
    page.click("h2")  # Filming the tab needs a gesture.
    expect(page.locator("#start")).to_be_enabled(timeout=60_000)


@pytest.mark.long
@pytest.mark.parametrize("method", ["robust", "adaptive"])
def test_the_page_measures_t_with_a_late_and_faulty_webcam(method):
    truth = opened(small_scene((40, 30), SIZE, depth=2))
    with (
        capturing("--method", method) as (port, _),
        chromium("--auto-accept-this-tab-capture") as browser,
    ):
        page = browser.new_page(viewport={"width": 640, "height": 480})
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(webcam_for(truth))
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator("#plan-facts")).to_contain_text(method)
        open_camera(page)
        expect(page.locator("#camera")).to_have_text("<b>Simulated</b>")
        expect(page.locator("#saturation")).to_have_text(re.compile("^[1-9]"))
        assert (pixels_of(page, "#live") == [255, 0, 0]).all(axis=2).any()

        page.fill("#frames", "2")
        page.click("#start")
        expect(page).to_have_title(re.compile(r"^[1-9]\d% photographing"), timeout=200_000)
        assert page.evaluate("!!document.fullscreenElement")
        page.reload()
        expect(page.locator("#start")).to_have_text("Resume")
        open_camera(page)
        page.click("#start")
        expect(page.locator("#file-name")).to_have_text("T.lmt", timeout=600_000)
        expect(page.locator("#message")).to_have_text(
            "This camera's white balance could not be locked."
        )
        assert errors == []
    assert worst_dual(opened("T.lmt"), truth, any_gain=True) > 33


@pytest.mark.long
def test_ticking_quick_in_the_page_measures_t_by_waves():
    truth = opened(small_scene((80, 60), SIZE, depth=2))
    with capturing() as (port, _), chromium("--auto-accept-this-tab-capture") as browser:
        page = browser.new_page(viewport={"width": 640, "height": 480})
        page.add_init_script(webcam_for(truth))
        page.goto(f"http://127.0.0.1:{port}/")
        open_camera(page)
        page.check("#quick")
        page.click("#start")
        expect(page.locator("#file-name")).to_have_text("T.lmt", timeout=600_000)
    found = opened("T.lmt")
    assert (found.method, found.patterns) == ("waves", 32)
    assert worst_dual(found, truth, any_gain=True) > 30


def test_a_browser_that_can_lock_nothing_says_so():
    with capturing() as (port, _), chromium("--use-fake-device-for-media-stream") as browser:
        page = browser.new_context(permissions=["camera"]).new_page()
        page.add_init_script("navigator.mediaDevices.getSupportedConstraints = () => ({width: 1})")
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator("#message")).to_contain_text("cannot lock", timeout=60_000)
