"""Runs lumat view, and opens it in Chromium."""

import http.client
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import sync_playwright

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


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


def pixels_of(page, selector):
    width, *codes = page.eval_on_selector(
        selector,
        """c => [c.width, ...c.getContext("2d").getImageData(0, 0, c.width, c.height).data]""",
    )
    return np.reshape(codes, (-1, width, 4))[..., :3]
