"""An OpenAI-compatible chat server that gives a set answer, and notes what it was asked."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support.vllm_stand_in import CAPTION


@contextmanager
def chat_server(answer=None):
    """`answer` may be a function of the prompt. Yields its URL, and each call's headers and body."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(200 if self.path == "/v1/chat/completions" else 404)
            self.end_headers()
            prompt = calls[-1][1]["messages"][0]["content"]
            message = {"content": answer(prompt) if callable(answer) else answer or json.dumps(CAPTION)}
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", calls
        finally:
            server.shutdown()
