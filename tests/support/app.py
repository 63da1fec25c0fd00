"""Runs the real app as a user does: in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
APP = [sys.executable, str(ROOT / "app.py")]


def eventually(condition, seconds=60):
    """Polls until `condition()` is true, and returns it. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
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
    process: subprocess.Popen
    log: Path

    def is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        return "Quartet is at" in self.log.read_text()

    def client(self):
        return httpx.Client(base_url=self.url, timeout=60)


@contextmanager
def serving(data_dir, *flags, command=APP, port=None, cwd=None, **variables):
    port = port or free_port()
    log = data_dir.with_suffix(".log")
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--port", str(port), *flags],
            env=environment(data_dir, **variables),
            cwd=cwd or data_dir.parent,
            stdout=output,
            stderr=output,
        )
    try:
        app = App(f"http://127.0.0.1:{port}", data_dir, process, log)
        eventually(app.is_up, 180)
        yield app
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()
