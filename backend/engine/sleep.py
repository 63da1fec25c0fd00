"""vLLM's level-1 sleep: the weights wait in host memory, and the card is free for another model."""

from backend.engine.server import Server

DEADLINE_SECONDS = 120


async def sleep(server: Server) -> None:
    if server.model.family.is_omni:
        await _omni(server, "sleep", level=1)  # its default, 2, cannot wake
    else:
        await server.post("/sleep", params={"level": 1}, timeout=DEADLINE_SECONDS)
        await _expect(server, asleep=True)


async def wake(server: Server) -> None:
    if server.model.family.is_omni:
        await _omni(server, "wakeup")
        if len(server.model.family.stages) > 1:
            # Waking leaves the language stage paused, and calls would hang.
            await server.post("/resume", timeout=DEADLINE_SECONDS)
    else:
        await server.post("/wake_up", timeout=DEADLINE_SECONDS)
        await _expect(server, asleep=False)


async def _expect(server: Server, asleep: bool) -> None:
    if (await server.get("/is_sleeping", timeout=DEADLINE_SECONDS)).json()["is_sleeping"] != asleep:
        raise server.error("it did not fall asleep" if asleep else "it did not wake")


async def _omni(server: Server, route: str, **fields: int) -> None:
    stages = list(range(len(server.model.family.stages) or 1))
    body = {"stage_ids": stages, **fields}
    reply = (await server.post(f"/v1/omni/{route}", json=body, timeout=DEADLINE_SECONDS)).json()
    # The reply's own status says SUCCESS even when a stage's does not.
    for answer in [reply, *reply.get("acks", [])]:
        if answer.get("status") != "SUCCESS":
            raise server.error(f"{route} answered {answer.get('error_msg') or answer.get('status')}")
