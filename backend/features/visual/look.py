"""The few controls that shape a caption, and the words that each one adds to it."""

from typing import Literal, NamedTuple

Style = Literal[
    "photo", "cinematic", "cartoon", "anime", "watercolor", "oil painting", "sketch", "3d render", "pixel art"
]
Shot = Literal[
    "extreme wide", "wide", "medium wide", "medium", "medium close up", "close up", "extreme close up"
]
Angle = Literal["eye level", "high angle", "low angle", "overhead", "aerial"]
Light = Literal["daylight", "golden hour", "midday sun", "backlit", "studio", "night"]
Camera = Literal[
    "static", "push in", "pull out", "pan left", "pan right", "tilt up", "orbit", "follow", "handheld"
]


class Lighting(NamedTuple):
    phrase: str
    # The rest are values of LingBot's `camera_info`.
    color: str
    quality: str
    source: str


STYLES: dict[Style, str] = {
    "photo": "Photorealistic, with natural color and fine detail",
    "cinematic": "Cinematic, with shallow depth of field and rich contrast",
    "cartoon": "A cartoon, with bold outlines and flat, bright colors",
    "anime": "Anime, with clean line art and cel shading",
    "watercolor": "A watercolor painting, with soft washes on textured paper",
    "oil painting": "An oil painting, with thick, visible brush strokes",
    "sketch": "A pencil sketch, with loose lines and hatched shading",
    "3d render": "A 3D render, with smooth stylized shapes and soft shadows",
    "pixel art": "Pixel art, with crisp square pixels and a small palette",
}

LENSES: dict[Shot, str] = {
    "extreme wide": "Wide",
    "wide": "Wide",
    "medium wide": "Medium",
    "medium": "Medium",
    "medium close up": "Medium",
    "close up": "Long Lens",
    "extreme close up": "Telephoto",
}

LIGHTS: dict[Light, Lighting] = {
    "daylight": Lighting("Soft, even daylight", "Mixed", "Soft light", "Daylight"),
    "golden hour": Lighting("Low golden sunlight with long shadows", "Warm", "Soft light", "Daylight"),
    "midday sun": Lighting("Bright midday sun with crisp shadows", "Saturated", "Hard light", "Daylight"),
    "backlit": Lighting("Light from behind outlines the subject", "Warm", "Backlight", "Daylight"),
    "studio": Lighting("Soft studio lighting", "Mixed", "Soft light", "Artificial light"),
    "night": Lighting("Night, lit by lamps and signs", "Cool", "Hard light", "Artificial light"),
}

CAMERAS: dict[Camera, str] = {
    "static": "The camera stays still throughout.",
    "push in": "The camera pushes in slowly and steadily toward the subject.",
    "pull out": "The camera pulls back slowly, revealing the surroundings.",
    "pan left": "The camera pans smoothly to the left.",
    "pan right": "The camera pans smoothly to the right.",
    "tilt up": "The camera tilts slowly upward.",
    "orbit": "The camera circles the subject in a smooth arc.",
    "follow": "The camera tracks the subject, keeping it in the middle of the frame.",
    "handheld": "The camera is handheld, with a slight natural sway.",
}
