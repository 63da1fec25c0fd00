"""Each job as a program asks for it: one JSON object, such as {"job": "speak", "text": "Hello."}.

Commands, /v1/jobs, batches, `gradio_client`, MCP's tools and /openapi.json all use these definitions.
"""

import reprlib
from collections.abc import Mapping
from typing import Any

from backend.errors import Refused
from backend.features.specs.base import Spec
from backend.features.specs.clip import BrandSpec, ClipSpec
from backend.features.specs.speech import DescribeSpec, DubSpec, InspectSpec, SpeakSpec, VoiceSpec
from backend.features.specs.transcription import CutSpec, TranscribeSpec
from backend.features.specs.visual import ImageSpec, VideoSpec

SPECS: dict[str, type[Spec]] = {
    spec.job: spec
    for spec in (
        ImageSpec,
        VideoSpec,
        ClipSpec,
        BrandSpec,
        SpeakSpec,
        DubSpec,
        VoiceSpec,
        DescribeSpec,
        TranscribeSpec,
        CutSpec,
        InspectSpec,
    )
}


def read(given: Mapping[str, Any]) -> Spec:
    if not (isinstance(job := given.get("job"), str) and job in SPECS):
        raise Refused(f"job cannot be {reprlib.repr(job)}; choose from {', '.join(SPECS)}.")
    return SPECS[job].read({name: value for name, value in given.items() if name != "job"})
