"""Describes routes as OpenAPI 3.1, from the same definitions that read their calls."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from starlette.requests import Request

from backend.features.specs import SPECS
from backend.settings import VERSION
from ui.status import Problem, Status

Schema = dict[str, Any]
JSON, FORM = "application/json", "multipart/form-data"
JOB: Schema = {"$ref": "#/components/schemas/Status"}
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {"error": {"$ref": "#/components/schemas/Problem"}},
}
_ERRORS = {
    "400": "The input cannot be used",
    "401": "No key, or a wrong one",
    "404": "No such thing, or another visitor's",
    "429": "A limit is reached for now",
    "default": "A model failed, or the disk is full",
}


@dataclass(frozen=True)
class Operation:
    verb: str
    path: str
    handler: Callable[[Request], Any] | None  # None: it is routed elsewhere
    summary: str
    body: Callable[[], Schema] | None = None
    sent_as: str = JSON
    query: type[BaseModel] | None = None
    reply: Schema | str | None = None  # or a media type; None is an object that the summary names


def document(operations: Iterable[Operation]) -> Schema:
    paths: dict[str, Schema] = {}
    for operation in operations:
        paths.setdefault(operation.path.replace(":path", ""), {})[operation.verb.lower()] = _described(
            operation
        )
    status = Status.model_json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
    schemas = status.pop("$defs") | {"Status": status, Problem.__name__: Problem.model_json_schema()}
    for job, spec in SPECS.items():
        schema = spec.described()
        schemas[job] = schema | {
            "properties": {"job": {"const": job}} | schema["properties"],
            "required": ["job", *schema.get("required", ())],
            "examples": [{"job": job} | spec.example],
        }
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Quartet",
            "version": VERSION,
            "description": "/page/ is the page's own, and /gradio_api/info describes Gradio's routes.",
        },
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        "security": [{"key": []}],
    }


def any_job() -> Schema:
    prompt = {
        "description": "A prompt as vLLM takes it",
        "type": ["string", "object"],
        "not": {"type": "object", "required": ["job"]},
    }
    one = {"oneOf": [*({"$ref": f"#/components/schemas/{job}"} for job in SPECS), prompt]}
    return {
        "oneOf": [
            *one["oneOf"],
            {"type": "array", "description": "Several of those, or one prompt's token ids"},
        ]
    }


def fields(**types: str) -> Callable[[], Schema]:
    return lambda: {"type": "object", "properties": {name: {"type": kind} for name, kind in types.items()}}


def _described(operation: Operation) -> Schema:
    names = re.findall(r"{(\w+)", operation.path)
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in names
    ]
    asked = operation.query.model_json_schema()["properties"] if operation.query else {}
    parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in asked.items()]
    reply = operation.reply or {"type": "object"}
    content = {reply: {}} if isinstance(reply, str) else {JSON: {"schema": reply}}
    errors = {
        status: {"description": words, "content": {JSON: {"schema": _ERROR}}}
        for status, words in _ERRORS.items()
    }
    described: Schema = {
        "operationId": "_".join(
            [operation.verb.lower(), *re.findall(r"[a-z0-9]+", operation.path.replace(":path", ""))]
        ),
        "summary": operation.summary,
        "parameters": parameters,
        "responses": {"200": {"description": "Done", "content": content}} | errors,
    }
    if operation.body:
        schema = operation.body()
        if operation.sent_as == FORM:
            for field in schema["properties"].values():
                if (file := field.get("items", field)).get("format") == "file":
                    file.update(format="binary", description="An upload")
        described["requestBody"] = {"required": True, "content": {operation.sent_as: {"schema": schema}}}
    return described
