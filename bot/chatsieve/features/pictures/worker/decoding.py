"""From a stranger's bytes to upright pixels of a bounded size."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageStat

from chatsieve.features.pictures.reading import MOST_PIXELS, Unreadable

Pixels = NDArray[np.uint8]

# Pillow knows dozens more, and hands some of them to other programs.
FORMATS = tuple(MOST_PIXELS)
LONGEST_SIDE = 2048


def decode(data: bytes) -> Pixels:
    """The first frame in RGB. Raises `Unreadable`."""
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            # Phones write MPO, which is a JPEG with more frames.
            most = MOST_PIXELS["JPEG" if image.format == "MPO" else image.format]
            if image.width * image.height > most:
                raise Image.DecompressionBombError
            return np.asarray(_flattened(_upright(_shrunk(image))))
    except (Image.DecompressionBombError, MemoryError):
        raise Unreadable("too large") from None
    except Exception:  # Pillow has no one error for a damaged file.
        raise Unreadable("not a picture") from None


def _shrunk(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        image = image.point(lambda value: value / 256).convert("L")
    # These would be shrunk by dropping pixels, or lose their transparent colour.
    if image.mode in ("1", "P") or "transparency" in image.info:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), reducing_gap=1)
    return image


def _upright(image: Image.Image) -> Image.Image:
    image.load()
    try:
        return ImageOps.exif_transpose(image)
    except Exception:  # Damaged EXIF data must not hide a picture that viewers show.
        return image


def _flattened(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    # A sticker's letters may be all that is opaque, so the ground must differ from them.
    brightness = ImageStat.Stat(image.convert("L"), alpha)
    is_light = brightness.sum[0] > 160 * brightness.count[0]
    ground = Image.new("RGB", image.size, "black" if is_light else "white")
    ground.paste(image, mask=alpha)
    return ground
