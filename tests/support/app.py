"""Runs the real app as a user does: in a process of its own."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support.forked import Fork, start

ROOT = Path(__file__).parents[2]
APP = [sys.executable, str(ROOT / "app.py")]
TLS = httpx.create_ssl_context()  # or every client would load the certificates again


def eventually(condition, seconds=60):
    """Polls until `condition()` is true, and returns it. The limit only keeps a failure from hanging."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "it never came true"
        time.sleep(min(0.01 + waited / 10, 0.1))  # eager polling would take a core from what it waits for
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(data_dir, **variables):
    """With nothing on PATH that could stand in for the bundled ffmpeg."""
    folders = os.environ["PATH"].split(os.pathsep)
    bare = [
        folder for folder in folders if not any(Path(folder, tool).exists() for tool in ("ffmpeg", "ffprobe"))
    ]
    return {**os.environ, "PATH": os.pathsep.join(bare), "QUARTET_DATA_DIR": str(data_dir), **variables}


@dataclass
class App:
    url: str
    data_dir: Path
    process: subprocess.Popen | Fork
    log: Path

    def is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        return "Quartet is at" in self.log.read_text()

    def client(self):
        return httpx.Client(base_url=self.url, timeout=60, verify=TLS)


@contextmanager
def serving(data_dir, *flags, command=APP, port=None, cwd=None, **variables):
    """Give a `main` function as the command for a quicker start."""
    port = port or free_port()
    log = data_dir.with_suffix(".log")
    log.write_text("")
    env = environment(data_dir, PYTHONFAULTHANDLER="1", **variables)
    process = start(command, ["--port", port, *flags], env, cwd or data_dir.parent, log, log)
    try:
        app = App(f"http://127.0.0.1:{port}", data_dir, process, log)
        eventually(app.is_up, 180)
        yield app
    finally:
        process.terminate()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            os.kill(process.pid, signal.SIGABRT)  # so that each of its threads says where it is
            process.wait(120)
            raise AssertionError(f"It did not stop.\n{log.read_text()}") from None
        finally:
            process.kill()
