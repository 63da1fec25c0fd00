"""A visitor to the scripted app who makes the same calls as its page does, without a browser."""

import re
import secrets

import httpx


class Visitor:
    def __init__(self, url, login=None, config=None):
        self.http = httpx.Client(
            base_url=url, timeout=60, verify=False
        )  # plain HTTP: skip loading certificates
        if login:
            self.http.post("/login", data={"username": login[0], "password": login[1]}).raise_for_status()
        self.config = config or self.http.get("/config").raise_for_status().json()
        self.http.get("/gradio_api/app_id")  # for the cookie
        self.session, self.job_id = secrets.token_hex(6), ""

    def call(self, name, *data, **fields):
        (index,) = (event["id"] for event in self.config["dependencies"] if event["api_name"] == name)
        body = {"fn_index": index, "data": data, "session_hash": self.session} | fields
        return self.http.post("/gradio_api/run/predict", json=body)

    def upload(self, text):
        return self.http.post("/gradio_api/upload", files={"files": ("note.txt", text.encode())}).json()[0]

    def try_submit(self, steps, path=None):
        return self.call("submit", steps, path and {"path": path, "meta": {"_type": "gradio.FileData"}}, None)

    def submit(self, steps, path=None):
        """Returns the refusal, if there is one."""
        refusal, shown = self.try_submit(steps, path).raise_for_status().json()["data"]
        self.job_id = self.job_id if refusal else shown
        return refusal

    def status(self):
        status, _, _, timer, *_ = self.call("_refresh", self.job_id, None).raise_for_status().json()["data"]
        self.poll_seconds = timer["value"]
        return status

    def state(self):
        return re.search(r'data-state="(\w+)"', self.status())[1]

    def cancel(self):
        self.call("_stop", self.job_id).raise_for_status()

    def history(self):
        return self.call("show", None).raise_for_status().json()["data"][0]

    def job_ids(self):
        return re.findall(r'data-action="delete" data-job="(\w+)"', self.history())

    def act(self, action, job_id):
        return self.call("act", None, None, event_data={"action": action, "job": job_id})
