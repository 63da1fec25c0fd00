"""Sums of money in the order that English says them. Left alone, Piper reads "$12" as "dollar twelve"."""

import re

_UNITS = {"$": ("dollar", "cent", "cents"), "£": ("pound", "penny", "pence"), "€": ("euro", "cent", "cents")}
_AMOUNT = re.compile(
    r"([$£€]) ?(\d+(?:,\d{3})*)(?:\.(\d+))?( (?:thousand|[mb]illion|trillion)\b)?(?![.,]?\w)"
)


def spell_amounts(text: str) -> str:
    return _AMOUNT.sub(_spelled, text)


def _spelled(match: re.Match[str]) -> str:
    sign, whole, decimals, scale = match.groups(default="")
    unit, hundredth, hundredths = _UNITS[sign]
    if scale or len(decimals) not in (0, 2):
        return f"{match[0][1:].strip()} {unit}s"
    small = int(decimals or 0)
    parts = [f"{whole} {unit}{'s' * (whole != '1')}"] if whole != "0" or not small else []
    parts += [f"{small} {hundredth if small == 1 else hundredths}"] if small else []
    return " and ".join(parts)
