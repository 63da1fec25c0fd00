"""The command line and environment of each kind of child process."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from backend.engine.flags import serve_flags
from backend.engine.model import Family, Model
from backend.engine.plan import Plan
from backend.network import TELEMETRY_OFF
from backend.settings import Settings

ROOT = Path(__file__).parents[2]
ENTRY_POINTS = Path(__file__).with_name("entry_points")  # vLLM finds plugins.py here, with no install.
MODEL_JSON = TypeAdapter(Model[Family])

_QUIET = TELEMETRY_OFF | {"PYTHONUNBUFFERED": "1"}


@dataclass(frozen=True)
class Command:
    words: list[str]
    environment: dict[str, str]


def own_module(module: str, *arguments: object, **variables: str) -> Command:
    # Without -P, a `backend` in the caller's folder would shadow ours.
    words = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    return Command(words, {**os.environ, **_QUIET, "PYTHONPATH": str(ROOT), **variables})


def runner(model: Model, folder: Path, port: int, key: str) -> Command:
    described = MODEL_JSON.dump_json(model).decode()
    card = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"} | (
        {"CUDA_VISIBLE_DEVICES": model.cards} if model.cards else {}
    )
    # Each step of a decoder reads all of its weights, which huge pages make a tenth faster.
    tunables = os.environ.get("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
    variables = {"QUARTET_RUNNER_KEY": key, "GLIBC_TUNABLES": tunables, **card}
    return own_module(str(model.family.runner), folder, port, described, **variables)


def vllm_serve(
    model: Model, folder: Path, port: int, key: str, plan: Plan, settings: Settings, eager: bool = False
) -> Command:
    scratch, compiled = settings.data_dir / "vllm", settings.cache_dir / "compiled"
    words = [sys.executable, "-P", "-m", _cli(model), "serve", str(folder)]
    words += ["--host", "127.0.0.1", "--port", str(port), "--served-model-name", model.name]
    words += ["--disable-uvicorn-access-log", *serve_flags(model, plan), *["--enforce-eager"] * eager]
    environment = {
        "VLLM_USE_FLASHINFER_SAMPLER": "0",  # it would need a CUDA toolkit to compile itself
        # They sit beside the converted models, which a container's volume keeps.
        "VLLM_CACHE_ROOT": str(compiled / "vllm"),
        "TRITON_CACHE_DIR": str(compiled / "triton"),
        "TORCHINDUCTOR_CACHE_DIR": str(compiled / "inductor"),
        **os.environ,
        **_QUIET,
        "PYTHONPATH": os.pathsep.join([str(ENTRY_POINTS), str(ROOT)]),
        f"QUARTET_PLUGIN_{'PIPELINE' if model.family.is_omni else 'MODEL'}": " ".join(
            model.family.plugin or ()
        ),
        "QUARTET_PLUGIN_PATCH": model.family.patch,
        # Its kernels are built by tools that sit beside the interpreter, even in an inactive environment.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # count cards as the driver does, so this is the one we measured
        "VLLM_API_KEY": key,
        "VLLM_HOST_IP": "127.0.0.1",  # otherwise it looks for an outward address
        "GLOO_SOCKET_IFNAME": "lo",
        "VLLM_OMNI_SERVER_STORAGE__PATH": str(scratch / "videos"),
        "SPEAKER_SAMPLES_DIR": str(scratch / "speakers"),
    }
    if eager:
        environment["TORCHDYNAMO_DISABLE"] = "1"  # some models compile parts of their own
    if model.cards:
        environment["CUDA_VISIBLE_DEVICES"] = model.cards
    if model in plan.sleepers:
        environment["VLLM_SERVER_DEV_MODE"] = "1"  # the sleep routes
        # transformers would load a text encoder on other threads, whose memory does not go to sleep.
        environment["HF_DEACTIVATE_ASYNC_LOAD"] = "1"
    return Command(words, environment)


def log_name(model: Model) -> str:
    where = "vllm" if not model.family.runner else "gpu" if model.family.on_card else "cpu"
    words = f"{model.family.label} {Path(model.name).name} {where}"
    return re.sub(r"[^\w.]+", "-", words).lower() + ".log"


def _cli(model: Model) -> str:
    # Both packages install a script called `vllm`, and whichever came last wins. Modules are certain.
    return f"{'vllm_omni' if model.family.is_omni else 'vllm'}.entrypoints.cli.main"
