"""How a line is said: ordinary English choices, and Ming's form of them."""

import json
import re
from dataclasses import asdict, dataclass

from backend.catalog import ming
from backend.errors import Refused
from backend.requests.speech.sentences import clean

_PACES = {"slow": 0.85, "medium": 1.0, "fast": 1.2}
_SLOWEST, _FASTEST = 0.25, 4.0


@dataclass(frozen=True)
class Style:
    """An empty field leaves the choice to the voice."""

    emotion: str = ""
    speed: str = ""  # a word, or a factor such as "1.25"
    pitch: str = ""
    dialect: str = ""
    description: str = ""

    @property
    def chosen(self) -> dict[str, str]:
        return {control: value for control, value in asdict(self).items() if value}

    @property
    def pace(self) -> float:
        """The speed as a factor."""
        return _PACES.get(self.speed) or float(self.speed or 1)

    @property
    def instructions(self) -> str:
        chosen = self.chosen
        if self.speed:
            chosen["speed"] = min(_PACES, key=lambda word: abs(_PACES[word] - self.pace))
        fields = {
            ming.KEYS[control]: ming.CHOICES.get(control, {}).get(value, value)
            for control, value in chosen.items()
        }
        return json.dumps(fields, ensure_ascii=False)


def make_style(description: str = "", **choices: str | None) -> Style:
    chosen = {control: (value or "").strip().lower() for control, value in choices.items()}
    for control, value in chosen.items():
        if control == "speed" and re.fullmatch(r"[0-9]*\.?[0-9]+", value):
            chosen[control] = _factor(float(value))
        elif value and value not in ming.CHOICES[control]:
            raise Refused(f"There is no {control} {value!r}; choose from {', '.join(ming.CHOICES[control])}.")
    style = Style(description=clean(description), **chosen)
    excess = len(style.instructions) - ming.MAX_INSTRUCTIONS
    if excess > 0:
        raise Refused(f"The described style is too long; shorten it by {excess} characters.")
    return style


def _factor(pace: float) -> str:
    if not _SLOWEST <= pace <= _FASTEST:
        raise Refused(f"A speed of {pace:g} is out of range; choose from {_SLOWEST:g} to {_FASTEST:g}.")
    return "" if pace == 1 else f"{pace:g}"
