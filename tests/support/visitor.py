"""A visitor to the scripted app who makes the same calls as its page does, without a browser."""

import json
import re
import secrets
from contextlib import contextmanager

import httpx


class Visitor:
    def __init__(self, url, login=None):
        self.http = httpx.Client(base_url=url, timeout=60, verify=False)  # plain HTTP needs no certificates
        if login:
            self.http.post("/login", data={"username": login[0], "password": login[1]}).raise_for_status()
        self.session, self.job_id, self.project = secrets.token_hex(6), "", "new"
        self.project = self.read()["id"]

    @property
    def path(self):
        return f"/page/scripted/{self.project}"

    def read(self):
        return self.http.get(self.path).raise_for_status().json()

    def save(self, **changes):
        revision = self.http.get(self.path).json().get("revision")
        return self.http.patch(self.path, json={"revision": revision, "changes": changes})

    def add_file(self, text, name="note.txt"):
        sent = self.http.put(f"{self.path}/files", params={"name": name}, content=text)
        return sent.raise_for_status().json()["file"]

    def act(self, action, **press):
        return self.http.post(f"{self.path}/actions/{action}", json=press)

    def submit(self, steps, file=""):
        """Returns the refusal, if there is one."""
        reply = self.save(steps=steps, file=file)
        if not (reply := self.act("make") if reply.is_success else reply).is_success:
            return reply.json()["error"]["message"]
        _, self.project = reply.json()["opens"]
        self.job_id = self.read()["job"]["id"]
        return ""

    def state(self):
        return self.read()["job"]["state"]

    def cancel(self):
        self.http.post(f"/page/jobs/{self.job_id}/cancel").raise_for_status()

    def history(self, **query):
        return self.http.get("/page/library", params=query).raise_for_status().json()["html"]

    def job_ids(self):
        projects = re.findall(r'class="card" data-key="(\w+)"', self.history())
        return re.findall(r'<li data-key="(\w+)"', self.history(unfolded=projects))

    def titles(self, **query):
        return re.findall(r'data-title="(.*?)"', self.history(**query))

    @contextmanager
    def events(self):
        """Each one's kind and data, from after the first."""

        def read(lines):
            for line in lines:
                if line.startswith("event: "):
                    yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))

        with self.http.stream("GET", "/page/events") as stream:
            next(events := read(stream.iter_lines()))
            yield events

    # As gradio_client does it.

    def upload(self, text):
        return self.http.post("/gradio_api/upload", files={"files": ("note.txt", text.encode())}).json()[0]

    def call(self, name, *data):
        endpoints = self.http.get("/config").json()["dependencies"]
        (index,) = (endpoint["id"] for endpoint in endpoints if endpoint["api_name"] == name)
        body = {"fn_index": index, "data": data, "session_hash": self.session}
        return self.http.post("/gradio_api/queue/join", json=body)

    def transcribe(self, path):
        return self.call("transcribe", {"path": path, "meta": {"_type": "gradio.FileData"}}, None, None)
