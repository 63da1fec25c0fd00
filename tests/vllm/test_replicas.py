"""Two real servers behind each router of docs/scaling.md, and one of them killed under load."""

import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from backend.jobs.job import State
from backend.settings import Settings
from backend.studio import LOCAL, Studio
from tests.support.app import eventually, free_port
from tests.support.programs import kill, nginx, running, wait_for_port
from tests.support.visual import files_of, submit, watch
from tests.vllm.stock import stock_lingbot


@contextmanager
def behind_nginx(replicas, folder):
    port = free_port()
    ports = {":8000": f":{port}", ":8001": f":{replicas[0].port}", ":8002": f":{replicas[1].port}"}
    with nginx("replicas.conf", folder, port, ports):
        yield port


@contextmanager
def behind_vllm_router(replicas, folder):
    port, log = free_port(), folder / "router.log"
    words = [Path(sys.executable).with_name("vllm-router"), "--host", "127.0.0.1", "--port", port]
    words += ["--prometheus-host", "127.0.0.1", "--prometheus-port", free_port(), "--policy", "round_robin"]
    words += ["--health-check-interval-secs", "2", "--health-failure-threshold", "1"]
    words += ["--worker-startup-check-interval", "1", "--worker-urls", *(one.url for one in replicas)]
    with running(words, log) as process:
        wait_for_port(process, port, log)
        yield port


def is_making_a_clip(replica):
    clips = httpx.get(f"{replica.url}/v1/videos").json()["data"]
    return any(clip["status"] != "completed" for clip in clips)


def test_no_job_is_lost_when_a_replica_is_killed(checkpoints, tmp_path_factory):
    folder = tmp_path_factory.mktemp
    with ExitStack() as stack:
        replicas = [stack.enter_context(stock_lingbot(checkpoints, folder("replica"))) for _ in range(2)]
        for replica in replicas:
            replica.wait_until_up()

        def studio_at(router):
            port = stack.enter_context(router(replicas, folder("router")))
            video = {"url": f"http://127.0.0.1:{port}", "slots": 3}
            return stack.enter_context(Studio(Settings(data_dir=folder("data"), video=video)))

        # vllm-router passes on only JSON, and a clip is asked for in a multipart form.
        filming, painting = studio_at(behind_nginx), studio_at(behind_vllm_router)
        clips = [submit(filming, size="96x64", num_frames=9, steps=6, seed=seed) for seed in range(14)]
        images = [submit(painting, "image", size="64x64", steps=6, seed=seed) for seed in range(14)]
        filming.wait(clips[0].id, LOCAL)
        doomed = eventually(lambda: next(filter(is_making_a_clip, replicas), None))
        kill(doomed.process)
        assert painting.job(images[-1].id, LOCAL).state is not State.DONE, "the load ended too soon"

        assert {len(watch(files_of(filming, job)[0]).frames) for job in clips} == {9}
        assert {files_of(painting, job)[0].suffix for job in images} == {".png"}
