"""A few-step diffusers model: images on a machine without a GPU."""

from backend.catalog.model import Family

DEFAULT = "SimianLuo/LCM_Dreamshaper_v7"

FAMILY = Family(label="Diffusers", memory_gib=7, runner="backend.engine.runners.diffusers")
