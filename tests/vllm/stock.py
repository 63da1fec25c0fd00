"""A LingBot server as someone else would run it: without our engine or our extension."""

import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

from backend.models import lingbot
from tests.support.app import eventually, free_port
from tests.support.programs import running


@dataclass
class Stock:
    port: int
    log: Path
    process: Popen

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def wait_until_up(self):
        def is_up():
            assert self.process.poll() is None, self.log.read_text()
            return "Application startup complete" in self.log.read_text()

        eventually(is_up, 550)


@contextmanager
def stock_lingbot(checkpoints, folder, *flags):
    """Yields at once, so that several can start together."""
    port, log = free_port(), folder / "log"
    words = [sys.executable, "-m", "vllm_omni.entrypoints.cli.main", "serve", checkpoints / "lingbot"]
    words += [*lingbot.FAMILY.flags, "--enforce-eager", "--dtype", "float32"]
    words += ["--host", "127.0.0.1", "--port", port, *flags]
    local = {"VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo"}
    with running(words, log, **local, VLLM_OMNI_SERVER_STORAGE__PATH=str(folder)) as process:
        yield Stock(port, log, process)
