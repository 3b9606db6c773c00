"""Headless Chromium, through its debugging pipe. Playwright copies every response for its
inspector, which would count against the page."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def page_at(address: str) -> Iterator[Callable[[str], Any]]:
    """Gives a function that evaluates JavaScript in the page."""
    pipes = 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1'
    flags = [
        "--headless",
        "--no-sandbox",
        "--remote-debugging-pipe",
        "--disable-background-networking",
        "--window-size=1280,800",
    ]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        subprocess.Popen(
            ["sh", "-c", pipes, "sh", *flags, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as run,
    ):

        def send(method: str, session: str = "", **parameters: object) -> Any:
            assert run.stdin
            assert run.stdout
            message = {"id": 1, "method": method, "params": parameters} | (
                {"sessionId": session} if session else {}
            )
            os.write(run.stdin.fileno(), json.dumps(message).encode() + b"\0")
            while True:
                reply = json.loads(
                    b"".join(iter(lambda: (run.stdout and run.stdout.read(1)) or b"\0", b"\0"))
                )
                if "id" in reply:
                    return reply["result"]

        target = send("Target.createTarget", url="about:blank")["targetId"]
        session = send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        send("Page.navigate", session, url=address)
        try:
            yield lambda script: send(
                "Runtime.evaluate",
                session,
                expression=script,
                awaitPromise=True,
                returnByValue=True,
            )["result"].get("value")
        finally:
            run.terminate()
