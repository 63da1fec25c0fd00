"""Serves the page's ES modules, and writes the calls to what assets/js/main.js exports."""

import hashlib
import json

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ui.assets import ASSETS

_MAIN = "modules/main.js"  # relative, so that it holds behind a proxy's prefix
HEAD = f'<script type="module" src="{_MAIN}"></script>'
# Gradio may run a handler before the head's script. A bare import() would be relative to Gradio's own code.
_IMPORT = f"import(new URL('{_MAIN}', document.baseURI))"


def call(function: str, *first: str) -> str:
    """For an event's `js`. The event's inputs follow `first`."""
    return f"async (...inputs) => (await {_IMPORT}).{function}(...{json.dumps(first)}, ...inputs)"


def on_load(function: str) -> str:
    """For a gr.HTML's `js_on_load`."""
    return f"{_IMPORT}.then(main => main.{function}({{element, props, trigger, watch}}))"


def routes() -> list[Route]:
    def route(name: str, source: bytes) -> Route:
        # By content, since an installer may give a new release's file the old one's date.
        headers = {"ETag": f'"{hashlib.sha256(source).hexdigest()}"', "Cache-Control": "private, no-cache"}

        async def module(request: Request) -> Response:
            if headers["ETag"] in request.headers.get("if-none-match", ""):
                return Response(status_code=304, headers=headers)
            return Response(source, headers=headers, media_type="text/javascript")

        return Route(f"/modules/{name}", module)

    return [route(path.name, path.read_bytes()) for path in (ASSETS / "js").glob("*.js")]
