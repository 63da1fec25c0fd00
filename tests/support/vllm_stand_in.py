"""Answers each of vLLM's routes in the right shape, for tests of what is sent and where."""

import base64
import io
import json
import threading
import wave
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
from PIL import Image

CAPTION = {
    "comprehensive_description": {
        "scene_content_description": "A red fox crosses fresh snow.",
        "camera_movement_description": "The camera follows it.",
    },
    "prominent_elements": [],
    "camera_info": {
        "color": "Cool",
        "frame_size": "Wide",
        "shot_type_angle": "Eye level",
        "lens_size": "Wide",
        "composition": "Center",
        "lighting": "Soft light",
        "lighting_type": "Daylight",
    },
}
PICTURE = Image.new("RGB", (64, 32), "red")


def png():
    PICTURE.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def mp4():
    with av.open(file := io.BytesIO(), "w", "mp4") as container:
        stream = container.add_stream("h264", 8, width=64, height=32)
        for frame in [*(av.VideoFrame.from_image(PICTURE) for _ in range(5)), None]:
            container.mux(stream.encode(frame))
    return file.getvalue()


def wav():
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes((np.sin(np.arange(800) / 3) * 9000).astype("<i2").tobytes())
    return file.getvalue()


def answer(path):
    def choice(**said):
        return {"choices": [{**said, "finish_reason": "stop"}]}

    return {
        "/v1/images/generations": lambda: {"data": [{"b64_json": base64.b64encode(png()).decode()}]},
        "/v1/videos": lambda: {"id": "clip"},
        "/v1/videos/clip": lambda: {"status": "completed"},
        "/v1/videos/clip/content": mp4,
        "/v1/audio/speech": wav,
        "/v1/audio/transcriptions": lambda: {"text": "Hi there."},
        "/v1/models": lambda: {"data": [{"max_model_len": 8192}]},
        "/detokenize": lambda: {"prompt": "Hi."},
        "/v1/completions": lambda: choice(text="Words."),
        "/v1/chat/completions": lambda: choice(message={"content": json.dumps(CAPTION)}),
    }.get(path, lambda: None)()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append((self.path, body))
        if b"later" in body:
            self.server.go.wait()
        reply = None if b"broken" in body else answer(self.path)
        self.send_response(404 if reply is None else 200)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    """`.asked` lists paths and bodies. The word "broken" fails, and "later" is held until `.go` is set."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked, server.go = f"http://127.0.0.1:{server.server_port}", [], threading.Event()
        server.handle_error = lambda *_: None  # a caller that was cancelled has hung up
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.go.set()
            server.shutdown()
