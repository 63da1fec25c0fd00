"""`launcher.py COMMAND...` becomes the command, and kills its whole process group when standard input closes.

The app holds the other end of that pipe, so not even `kill -9` of the app leaves a model on the GPU.
"""

import os
import signal
import sys


def guard() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a polite stop is meant for the command
    os.close(1)
    os.close(2)
    while os.read(0, 1):
        pass
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    if os.fork() == 0:
        guard()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.execvp(sys.argv[1], sys.argv[1:])
