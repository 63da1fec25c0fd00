"""A model that misbehaves to order, in a real child process. For queue and fault tests only.

Its folder is its script: a file `start` says how to start, and `calls` records what reached it.
"""

import os
import signal
import subprocess
import sys
import time

from backend.engine.runner import serve

STUBBORN = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)"


def load(folder, model):
    def record(line):
        with (folder / "calls").open("a") as calls:
            print(line, file=calls)

    start = (folder / "start").read_text() if (folder / "start").exists() else ""
    record("start")
    if start == "die":
        raise RuntimeError("the weights are damaged")
    while start == "hang" and (folder / "start").exists():
        time.sleep(0.01)
    if start == "grandchild":
        (folder / "grandchild").write_text(str(subprocess.Popen([sys.executable, "-c", STUBBORN]).pid))

    def act(call):
        action, _, argument = call.fields["step"].partition(" ")
        record(call.fields["step"])
        match action:
            case "crash":
                os._exit(3)
            case "fail":
                raise ValueError("the model said no")
            case "oom" if not (folder / argument).exists():
                (folder / argument).touch()
                raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
            case "deafen":
                os.kill(os.getpid(), signal.SIGSTOP)  # it now ignores SIGTERM too
            case "sleep":
                time.sleep(float(argument))
            case "until" | "stubbornly-until":
                while not (folder / argument).exists():
                    if action == "until":
                        call.check()
                    time.sleep(0.01)
        return call.fields["step"].encode()

    return {"/act": act}


if __name__ == "__main__":
    serve(load)
