"""A speech server that answers as it is told, for faults that no real model makes on demand."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def scripted_speaker(answer):
    """Yields its URL. `answer(body)` returns a WAV file, or None for a failure."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(200, b"{}")

        def do_POST(self):
            wav = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.reply(200 if wav else 500, wav or b'{"error": {"message": "the script says so"}}')

        def reply(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            with suppress(ConnectionError):  # the job was cancelled
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
