"""Other people's programs that tests put beside ours."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.support.app import ROOT, eventually


def missing(what):
    """A laptop may lack it; CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@contextmanager
def running(words, log, **variables):
    """In a process group of its own, which is killed at the end."""
    with log.open("w") as output:
        process = subprocess.Popen(
            map(str, words), env=os.environ | variables, stdout=output, stderr=output, start_new_session=True
        )
    try:
        yield process
    finally:
        kill(process)


def kill(process):
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for_port(process, port, log, seconds=60):
    def listens():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(listens, seconds)


@contextmanager
def nginx(recipe, folder, port, replacements):
    """Runs one of the recipes in deploy/, with its addresses and paths replaced."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or missing("nginx")
    text = (ROOT / "deploy" / recipe).read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    buffers = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    alone = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {buffers}\n{text} }}")
    log = folder / "nginx.log"
    with running([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], log) as process:
        wait_for_port(process, port, log)
        yield
