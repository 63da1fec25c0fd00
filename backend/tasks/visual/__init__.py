"""Images and video."""

from backend.jobs.work import Task
from backend.requests.visual.expansion import Expansion
from backend.requests.visual.generation import Generation
from backend.requests.visual.pan_zoom import PanZoom
from backend.tasks.visual.expand import expand
from backend.tasks.visual.generate import generate
from backend.tasks.visual.pan_zoom import pan_and_zoom

TASKS: dict[type, Task] = {Generation: generate, PanZoom: pan_and_zoom, Expansion: expand}
