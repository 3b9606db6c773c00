"""Runs lumat view, and opens it in Chromium."""

import base64
import http.client
import io
import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from support.images import read_exr
from support.program import PROGRAM


@contextmanager
def serving(*args):
    """Gives the port. Ctrl-C must then end the program cleanly."""
    command = [PROGRAM, "view", "--no-open", "--quiet", *map(str, args)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        try:
            yield int(re.fullmatch(r"http://127.0.0.1:(\d+)/\n", run.stdout.readline())[1])
        finally:
            run.send_signal(signal.SIGINT)
        assert run.wait(60) == 0


def request(port, path, body=None, method=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
    response = connection.getresponse()
    return response.status, response.read()


def lit(*lamps, **keys):
    """The part of a query that changes the lighting. It hides the background, unless told."""
    keys = {"background": False} | keys
    return urlencode({"lighting": json.dumps(keys | ({"lamps": lamps} if lamps else {}))})


def lamp(direction, irradiance=(1, 1, 1), degrees=0):
    """As the page sends one."""
    return {"direction": direction, "irradiance": irradiance, "degrees": degrees, "fixed": True}


def lighting_in(url):
    return json.loads(parse_qs(urlsplit(url).query).get("lighting", ["{}"])[0])


def saved(port, query):
    status, body = request(port, f"/frame?save=a.exr&{query}")
    assert status == 200, body
    Path("a.exr").write_bytes(body)
    return read_exr("a.exr")


def shown(port, query):
    """The codes that a frame puts on the screen."""
    status, body = request(port, f"/frame?{query}")
    assert status == 200, body
    width, height = np.frombuffer(body, np.uint32, 2)
    codes = np.frombuffer(body, np.uint8, 4 * width * height, 8)
    return codes.reshape(height, width, 4)[..., :3].astype(int)


def run_copied(command, output):
    """Runs it in a shell, and gives the codes of the picture that it writes."""
    Path(output).unlink(missing_ok=True)
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    subprocess.run(["sh", "-c", command], env=os.environ | {"PATH": path}, check=True, timeout=300)
    return np.array(Image.open(output), dtype=int)[..., :3]


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


def pixels_of(page, selector):
    address = page.eval_on_selector(selector, "canvas => canvas.toDataURL()")
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))), int)[..., :3]
