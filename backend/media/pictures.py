"""Reads any photo as upright sRGB pixels and nothing else, and fits it to a frame without stretching."""

import io
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageFilter, ImageOps, UnidentifiedImageError

from backend.errors import Refused

Size = tuple[int, int]
Fit = Literal["crop", "pad"]

MAX_PIXELS = 120_000_000
# Pillow reads more than these, and hands some (EPS) to outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "GIF", "BMP", "TIFF")

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS is the limit


def load(path: Path) -> Image.Image:
    """The picture as people see it: turned once, in RGB, on white, with no metadata."""
    too_large = Refused(f"{path.name} has over {MAX_PIXELS // 10**6} million pixels; use a smaller copy.")
    try:
        with Image.open(path, formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise too_large
            picture = _to_rgb(ImageOps.exif_transpose(opened))
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise Refused(f"Cannot open {path.name} ({error.strerror}); check the path.") from error
    except UnidentifiedImageError as error:
        raise Refused(
            f"{path.name} is not a picture, and sound or video cannot be a reference; "
            "use a JPEG, PNG, WebP or HEIC file."
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:  # each decoder has its own
        raise Refused(f"{path.name} is damaged or cut off; export it again.") from error
    picture.info = {}
    return picture


def measure(path: Path) -> Size:
    """The upright size, once the whole file has decoded. Remembered, as a form asks at every keystroke."""
    return _measure(path, path.stat().st_mtime_ns if path.exists() else None)


def fit(picture: Image.Image, size: Size, how: Fit) -> Image.Image:
    """Crop to the middle, or show all of it over a blurred copy of itself."""
    filled = ImageOps.fit(picture, size, Image.Resampling.LANCZOS)
    if how == "crop":
        return filled
    scale = min(size[0] / picture.width, size[1] / picture.height)
    width, height = (max(1, round(side * scale)) for side in picture.size)
    padded = filled.filter(ImageFilter.GaussianBlur(max(size) / 20))
    whole = picture.resize((width, height), Image.Resampling.LANCZOS)
    padded.paste(whole, ((size[0] - width) // 2, (size[1] - height) // 2))
    return padded


def encode(picture: Image.Image, format: Literal["PNG", "JPEG"] = "PNG") -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, format, compress_level=1, quality=85)
    return encoded.getvalue()


@lru_cache(maxsize=64)
def _measure(path: Path, _modified: int | None) -> Size:
    return load(path).size


def _to_rgb(picture: Image.Image) -> Image.Image:
    profile = picture.info.get("icc_profile")
    if picture.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
        picture = Image.fromarray((np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8))
    if not picture.has_transparency_data:
        return _to_srgb(picture, profile)
    cut_out = picture.convert("RGBA")
    white = Image.new("RGB", picture.size, "white")
    white.paste(_to_srgb(cut_out.convert("RGB"), profile), mask=cut_out.getchannel("A"))
    return white


def _to_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """Phones save Display P3, which looks dull once its profile is dropped."""
    if not profile or picture.mode not in ("RGB", "CMYK"):
        return picture.convert("RGB")
    try:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), picture.mode, "RGB")
    except ImageCms.PyCMSError:  # viewers ignore a broken profile too
        return picture.convert("RGB")
    return transform.apply(picture)
