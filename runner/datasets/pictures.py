"""Image files as Fashion-MNIST would hold them: 28 by 28 bytes, light on black."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from runner.errors import BadInput
from runner.examples import Labels

SIZE = (28, 28)
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")


def is_picture(path: Path) -> bool:
    return Image.registered_extensions().get(path.suffix.lower()) in _FORMATS


def read_picture(path: Path) -> tuple[Labels, list[str]]:
    """The pixels, and what had to be done to them."""
    try:
        with Image.open(path, formats=_FORMATS) as opened:
            image = ImageOps.exif_transpose(opened) or opened
            if image.mode.startswith("I"):  # 16 bits
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            shades = image.convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise BadInput(f"{path} cannot be read as an image ({error}). Save it as PNG.") from None
    grey, opacity = np.asarray(shades.convert("L")), np.asarray(shades.getchannel("A"))
    corners = np.ix_((0, -1), (0, -1))
    is_on_white = (np.where(opacity[corners] > 0, grey[corners], 0) > 127).sum() >= 3
    is_dark_cut_out = not opacity[corners].any() and grey[opacity > 0].mean() < 64
    changes = []
    if is_on_white or is_dark_cut_out:
        grey = 255 - grey
        changes.append("made light on black")
    pixels = (grey * (opacity / 255)).round().astype(np.uint8)
    if pixels.shape != SIZE:
        pixels = np.asarray(ImageOps.pad(Image.fromarray(pixels), SIZE, Image.Resampling.BOX))
        changes.append("fitted into 28 by 28 pixels")
    return pixels.ravel(), changes
