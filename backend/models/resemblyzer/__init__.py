"""Resemblyzer's speaker encoder (Apache-2.0): small, always on the CPU, and behind no login."""

from backend.engine.model import Family

FAMILY = Family(
    label="Resemblyzer",
    roles=("speakers",),
    default="Resemblyzer==0.1.4",
    download_gb=(("", 0.016),),
    is_generic=True,
    wheel="8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f",
    files=("resemblyzer/pretrained.pt",),
    memory_gib=0.2,
    runner=f"{__name__}.runner",
    converts=True,
    slots=2,
    turn_seconds=0.3,
)
FAMILIES = (FAMILY,)
