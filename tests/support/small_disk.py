"""A real disk that can be filled: a small tmpfs in a namespace of its own, which needs no root."""

import os
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SmallDisk:
    prefix: list[str]  # before a command, so that it finds the disk at its folder
    path: Path  # where this process finds it

    def fill(self):
        with (self.path / "filler").open("ab", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(2**20))

    def free(self):
        (self.path / "filler").unlink()


@contextmanager
def small_disk(folder, megabytes):
    """None where the system allows no such namespace."""
    folder.mkdir()
    hold = f'unshare -rm sh -c \'mount -t tmpfs -o size={megabytes}m none "$0" && echo $$ && read _\' "$0"'
    pipe = subprocess.PIPE
    with subprocess.Popen(
        ["sh", "-c", hold, folder], stdin=pipe, stdout=pipe, stderr=pipe, text=True
    ) as holder:
        pid = holder.stdout.readline().strip()
        enter = ["nsenter", "-t", pid, "-U", "-m", "--preserve-credentials", f"--wd={folder.parent}"]
        yield SmallDisk(enter, Path(f"/proc/{pid}/root{os.fspath(folder)}")) if pid else None
