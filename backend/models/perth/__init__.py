"""Resemble's Perth (MIT): an inaudible watermark, always on the CPU."""

from backend.engine.model import Family

FAMILY = Family(
    label="Perth",
    roles=("watermark",),
    default="resemble-perth==1.0.1",
    download_gb=(("", 0.034),),
    is_generic=True,
    wheel="65e9c37531b1a128a4a56226b75dece4521683cf3611b0b2a5ffe234f00c9342",
    files=("perth/perth_net/pretrained/implicit/perth_net_250000.pth.tar",),
    memory_gib=0.3,
    runner=f"{__name__}.runner",
    converts=True,
    slots=2,
    turn_seconds=0.2,
)
FAMILIES = (FAMILY,)
