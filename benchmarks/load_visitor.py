"""A visitor for the load benchmark: it makes the page's calls, and follows its event stream."""

import asyncio
import json
import random
import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import httpx

from tests.support.app import TLS

_RETRY_SECONDS = 5  # after a refusal


@dataclass
class Tally:
    delays: list[float] = field(default_factory=list)  # from each change to its arrival
    refusals: Counter[str] = field(default_factory=Counter)
    endings: dict[str, str] = field(default_factory=dict)  # as each job's visitor saw it
    megabytes: list[tuple[int, float]] = field(default_factory=list)  # after so many endings
    log: str = ""


class Visitor:
    def __init__(self, url: str, tally: Tally) -> None:
        self._http, self._tally = httpx.AsyncClient(base_url=url, timeout=60, verify=TLS), tally
        self._news = asyncio.Event()  # a job has ended, or the stream may have missed that
        self._path = "/page/scripted/new"

    async def visit(self, steps: list[str]) -> None:
        async with self._http:
            self._path = f"/page/scripted/{(await self._call('GET'))['id']}"
            listening = asyncio.create_task(self._listen())
            for step in steps:
                await self._run(step)
            listening.cancel()

    async def _run(self, step: str) -> None:
        while refusal := await self._make("until never" if step == "cancel" else step):
            self._tally.refusals[re.search("busy|disk is full|already have", refusal)[0]] += 1
            await asyncio.sleep(_RETRY_SECONDS)
        self._news.clear()
        job = (await self._call("GET"))["job"]
        if step == "cancel":
            await self._call("POST", f"/page/jobs/{job['id']}/cancel")
        while not job["hasEnded"]:
            await self._news.wait()
            self._news.clear()
            job = (await self._call("GET"))["job"]
        self._tally.endings[job["id"]] = job["state"]
        await self._call("GET", "/page/library")

    async def _make(self, steps: str) -> str:
        """Returns the refusal, if there is one."""
        state = await self._call("GET")
        if state["fields"]["steps"] != steps:
            saved = await self._call("PATCH", revision=state["revision"], changes={"steps": steps})
            if "error" in saved:  # a conflict is its own save, whose reply a kill had cut off
                message = saved["error"]["message"]
                return await self._make(steps) if "another window" in message else message
        if "error" in (reply := await self._call("POST", f"{self._path}/actions/make")):
            return reply["error"]["message"]
        self._path = f"/page/scripted/{reply['opens'][1]}"
        return ""

    async def _call(self, verb: str, path: str = "", **body: object) -> Any:
        """As patient as a person while the server is away."""
        for _ in range(600):
            with suppress(httpx.TransportError):
                sent = None if verb == "GET" else body
                return (await self._http.request(verb, path or self._path, json=sent)).json()
            await asyncio.sleep(1 + random.random())
        raise TimeoutError("the server never came back")

    async def _listen(self) -> None:
        """On a bare socket, so that the delays are the server's and not this process's."""
        url, cookie = self._http.base_url, "; ".join(map("=".join, self._http.cookies.items()))
        while True:
            with suppress(OSError):
                reader, writer = await asyncio.open_connection(url.host, url.port)
                try:
                    head = f"GET /page/events HTTP/1.0\r\nHost: {url.host}\r\nCookie: {cookie}\r\n\r\n"
                    writer.write(head.encode())
                    await self._read(reader)
                finally:
                    writer.close()
            await asyncio.sleep(1 + random.random())

    async def _read(self, reader: asyncio.StreamReader) -> None:
        async for line in reader:
            if line.startswith(b"retry:"):
                self._news.set()
            elif line.startswith(b"data: ") and line.endswith(b"\n"):
                event = json.loads(line[6:])
                self._tally.delays.append(time.time() - event["at"])
                if event.get("hasEnded"):
                    self._news.set()
